package kernel

import (
	"math"
	"math/bits"
)

// CleanViews copies string views with zeros after the values that they hold, and gives each a bit in long that is set if
// its value lies elsewhere. It reports whether all the text in the views themselves is ASCII. dst may be src.
func CleanViews(dst, src [][2]uint64, long []byte) (ascii bool) {
	dst, long = first(dst, len(src)), first(long, bitmapBytes(len(src)))
	highBits, done := cleanViewsVector(dst, src, long)
	clear(long[done/8:])
	var text uint64
	for i := done; i < len(src); i++ {
		length := src[i][0] & math.MaxUint32
		keep := &inlineMasks[min(length, maxInline+1)]
		prefix, rest := src[i][0]>>32&keep.prefix, src[i][1]&keep.rest
		dst[i] = [2]uint64{length | prefix<<32, rest | src[i][1]&keep.location}
		text |= prefix | rest
		long[i/8] |= byte(keep.location&1) << (i % 8)
	}
	return highBits|text&0x8080808080808080 == 0
}

// ViewLengths returns the bytes in all the values of fewer than 2^32 string views, and in those that lie elsewhere.
func ViewLengths(views [][2]uint64) (all, long uint64) {
	all, long, done := viewLengthsVector(views)
	for i := done; i < len(views); i++ {
		length := views[i][0] & math.MaxUint32
		all, long = all+length, long+length&-((maxInline-length)>>63)
	}
	return all, long
}

// ViewsOutside gives each string view a bit in marks. It is clear if the view is one of the ends, or if it shows that
// the first eight bytes of its value, big-endian and padded with zeros, lie between above and below.
func ViewsOutside(marks []byte, views [][2]uint64, ends *[2][2]uint64, above, below uint64) {
	marks = first(marks, bitmapBytes(len(views)))
	done := viewsOutsideVector(marks, views, ends, above, below)
	clear(marks[done/8:])
	for i := done; i < len(views); i++ {
		view := &views[i]
		key := bits.ReverseBytes64(view[0]>>32 | view[1]<<32)
		unknown := (maxInline - view[0]&math.MaxUint32) >> 63 * math.MaxUint32
		_, isAbove := bits.Sub64(above, key&^unknown, 0)
		_, isBelow := bits.Sub64(key|unknown, below, 0)
		differs := min((view[0]^ends[0][0])|(view[1]^ends[0][1]), (view[0]^ends[1][0])|(view[1]^ends[1][1]))
		marks[i/8] |= byte(min(differs, isAbove&isBelow^1)) << (i % 8)
	}
}
