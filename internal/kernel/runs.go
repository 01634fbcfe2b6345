package kernel

import "math/bits"

// ExpandRuns fills elements ends[i-1] up to ends[i] of dst with values[i], the first
// run starting at 0. Elements have any width. ends must not decrease, and the last
// is the number of elements in dst.
func ExpandRuns(dst, values []byte, width int, ends []uint32) {
	if width < 1 {
		panic(badWidth(width))
	}
	dst, values = dst[:len(dst):len(dst)], first(values, len(ends)*width)
	done := expandRunsVector(dst, values, width, ends)
	var start uint32
	if done > 0 {
		start = ends[done-1]
	}
	values, ends = values[done*width:], ends[done:]
	switch width {
	case 1:
		expandRuns(dst, values, start, ends)
	case 2:
		expandRuns(Cast[uint16](dst), Cast[uint16](values), start, ends)
	case 4:
		expandRuns(Cast[uint32](dst), Cast[uint32](values), start, ends)
	case 8:
		expandRuns(Cast[uint64](dst), Cast[uint64](values), start, ends)
	case 16:
		expandRuns(Cast[[16]byte](dst), Cast[[16]byte](values), start, ends)
	default:
		for i, end := range ends {
			Fill(dst[int(start)*width:int(end)*width], values[i*width:][:width])
			start = end
		}
	}
}

func expandRuns[T any](dst, values []T, start uint32, ends []uint32) {
	for i, end := range ends {
		// Writing past a short run, into space that later runs overwrite, saves a
		// mispredicted branch.
		if rest := dst[start:]; end-start <= 8 && len(rest) >= 8 {
			v := values[i]
			rest[0], rest[1], rest[2], rest[3], rest[4], rest[5], rest[6], rest[7] = v, v, v, v, v, v, v, v
		} else {
			Fill(Bytes(dst[start:end]), Bytes(values[i:i+1]))
		}
		start = end
	}
}

// CountRuns returns the number of runs of bit-equal neighbours, at width 1, 2, 4 or 8.
func CountRuns(src []byte, width int) int {
	if count(src, width) == 0 {
		return 0
	}
	changes, done := countChangesVector(src, width)
	src = src[done:]
	switch width {
	case 1:
		changes += countChanges(src)
	case 2:
		changes += countChanges(Cast[uint16](src))
	case 4:
		changes += countChanges(Cast[uint32](src))
	case 8:
		changes += countChanges(Cast[uint64](src))
	}
	return changes + 1
}

func countChanges[T Unsigned](v []T) (changes int) {
	for i := 1; i < len(v); i++ {
		changes += int(bit(v[i] != v[i-1]))
	}
	return changes
}

// FillForward gives each element but the first whose bit is clear in valid the value of the one before it.
// The width is a power of two up to 32.
func FillForward(data []byte, width int, valid []byte) {
	switch width {
	case 1:
		fillForward(data, valid)
	case 2:
		fillForward(Cast[uint16](data), valid)
	case 4:
		fillForward(Cast[uint32](data), valid)
	case 8:
		fillForward(Cast[uint64](data), valid)
	case 16:
		fillForward(Cast[[16]byte](data), valid)
	case 32:
		fillForward(Cast[[32]byte](data), valid)
	default:
		panic(badWidth(width))
	}
}

func fillForward[T any](values []T, valid []byte) {
	for i := 0; i < len(values); i += 64 {
		for missing := ^maskWord(valid, i, len(values)) & (1<<min(64, len(values)-i) - 1); missing != 0; missing &= missing - 1 {
			row := i + bits.TrailingZeros64(missing)
			values[row] = values[max(0, row-1)]
		}
	}
}
