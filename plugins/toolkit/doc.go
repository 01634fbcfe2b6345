// Package toolkit holds what the built-in encodings share, for yours to use too.
//
//   - [Patches] stores the few values that an encoding cannot hold, and finds those of chosen rows.
//   - [StatsOf] describes an input of numbers, in one pass that all schemes share.
//   - [PackedSize], [IndexSize] and [ValiditySize] estimate sizes on the scale that the built-in schemes use.
//   - [TextDictionary] and [WordDictionary] find distinct values, and a code for each row.
package toolkit
