// Package stagger orders the columns of batches that are worked on at the same time. Neighbouring batches share
// segments and dictionaries, so in one order their workers would wait on each other at every column.
package stagger

import "math/bits"

// Column returns which of n columns a batch takes at a step. The batch of turn 0 starts at the first.
func Column(turn, step, n int) int {
	const golden = 0x9e3779b97f4a7c15
	first, _ := bits.Mul64(uint64(turn)*golden, uint64(n))
	return (int(first) + step) % n
}
