//go:build !amd64 || purego

package kernel

import "math"

// Without assembly the vector routines do nothing, and the plain twins do it all.

func fillVector(_, _ []byte) int                                 { return 0 }
func addVector(_, _ []byte, _ int, _ uint64) int                 { return 0 }
func rampVector(_ []byte, _ int, _, _ uint64) int                { return 0 }
func zigZagDecodeVector(_, _ []byte, _ int) int                  { return 0 }
func zigZagEncodeVector(_, _ []byte, _ int) int                  { return 0 }
func alpDecode32Vector(_ []float32, _ []int32, _, _ float32) int { return 0 }
func alpDecode64Vector(_ []float64, _ []int64, _, _ float64) int { return 0 }

func widenVector(_ []byte, _ int, _ []byte, _ int, _ bool) int          { return 0 }
func narrowVector(_ []byte, _ int, _ []byte, _ int) int                 { return 0 }
func gatherVector(_, _ []byte, _ int, _ []byte, _ int) int              { return 0 }
func gatherXorVector(_, _ []byte, _ int, _ []byte, _ int, _ []byte) int { return 0 }
func compressVector(_, _ []byte, _ int, _ []byte) (read, written int)   { return 0, 0 }
func expandRunsVector(_, _ []byte, _ int, _ []uint32) int               { return 0 }

func inSpanVector(_, _ []byte, _ int, _, _ uint64) int        { return 0 }
func inRangeFloatVector[T Float](_ []byte, _ []T, _, _ T) int { return 0 }
func countChangesVector(_ []byte, _ int) (changes, done int)  { return 0, 0 }
func sortedVector[T Integer](_ []T) int                       { return 0 }

func viewsVector(_, _ []byte, _ []uint32, _ uint32) int                    { return 0 }
func prefixSumVector(_ []uint32, _ []byte, _ int) (total uint64, done int) { return 0, 0 }
func asciiVector(_ []byte) int                                             { return 0 }
func utf8Vector(_ []byte) int                                              { return 0 }

func minMaxVector[T Integer](_ []T, seed T) (lo, hi T, done int) { return seed, seed, 0 }

func maxEndVector(_, _ []uint32) (end uint64, done int) { return 0, 0 }

func minMaxValidVector[T Integer](_ []T, _ []byte, seed T) (lo, hi T, done int) {
	return seed, seed, 0
}

func minMaxLowWordsVector(_ []byte, _ int, _ []byte) (lo, hi, excess int64, done int) {
	return math.MaxInt64, math.MinInt64, 0, 0
}

func minMaxFloatVector[T int32 | int64](_ []T, lo, hi T) (_, _ T, nans, done int) {
	return lo, hi, 0, 0
}

func crc32Vector(sum uint32, _ []byte) (_ uint32, done int) { return sum, 0 }

func cleanViewsVector(_, _ [][2]uint64, _ []byte) (highBits uint64, done int)      { return 0, 0 }
func viewLengthsVector(_ [][2]uint64) (all, long uint64, done int)                 { return 0, 0, 0 }
func viewsOutsideVector(_ []byte, _ [][2]uint64, _ *[2][2]uint64, _, _ uint64) int { return 0 }

func extractBitsVector(_, _, _ []uint64) int                         { return 0 }
func sumHalvesVector(_ []uint64) (low, high, signs uint64, done int) { return 0, 0, 0, 0 }

func probeVector(_ []uint32, _, _ [][2]uint64, _ []uint32, _ Seeds) (found uint64, ok bool) {
	return 0, false
}
func onesCountVector(_ []uint64) (count, done int) { return 0, 0 }
