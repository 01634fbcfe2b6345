// Package quirk lists what old releases of Rust Vortex get wrong, although their edition
// has the IDs. Schemes keep away from those forms, and inspect reports them.
package quirk

import (
	"cmp"
	"slices"
	"strings"
)

// Quirk is a form that needs a later release than its IDs do. Its value is the first
// of 0.36, 0.40, 0.42, 0.54 and 0.64 that was seen to read the form.
type Quirk string

// The forms.
const (
	// Codec is any pco or zstd node.
	Codec Quirk = "0.42"
	// NullableSequence is a sequence of a nullable dtype, as the codes of a nullable dictionary are taken to be.
	NullableSequence Quirk = "0.42"
	// CodecWithNulls is a pco or zstd node with a validity.
	CodecWithNulls Quirk = "0.54"
	// NegativeSeconds is date-time parts with seconds below zero, which are read as unsigned.
	NegativeSeconds Quirk = "0.54"
	// SparseText is a sparse array of text or binary.
	SparseText Quirk = "0.54"
	// EncodedValidity is a run-end or sparse validity under the values of a dictionary.
	EncodedValidity Quirk = "0.54"
	// SignedPatchesUnderBase is patches in a frame of reference of signed integers.
	SignedPatchesUnderBase Quirk = "0.54"
	// FSSTWithThreeBuffers is FSST that holds its codes itself.
	FSSTWithThreeBuffers Quirk = "0.64"
	// StructLayoutValidity is a struct layout with nulls of its own.
	StructLayoutValidity Quirk = "0.64"
	// UnusedID is an ID that the footer lists, no node uses, and the release does not know.
	UnusedID Quirk = "0.64"
)

// FixedIn returns the first release that reads the form.
func (q Quirk) FixedIn() string { return string(q) }

// Affects reports whether a release fails on the form. The empty release stands for no promise.
func (q Quirk) Affects(release string) bool {
	return release != "" && Compare(release, q.FixedIn()) < 0
}

// Compare orders releases, putting "0.84" before "0.100". An empty one is the earliest.
func Compare(a, b string) int {
	for a != b {
		var first, second string
		first, a, _ = strings.Cut(a, ".")
		second, b, _ = strings.Cut(b, ".")
		if first != second {
			return cmp.Or(len(first)-len(second), strings.Compare(first, second))
		}
	}
	return 0
}

// Later returns the later of two releases.
func Later(a, b string) string { return slices.MaxFunc([]string{a, b}, Compare) }
