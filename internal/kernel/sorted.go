package kernel

import "slices"

// Sorted reports whether v never decreases.
func Sorted[T Integer](v []T) bool {
	return slices.IsSorted(v[sortedVector(v):])
}
