package array

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/internal/kernel"
)

// Rows is an increasing set of row positions: a range, a bitmap or a list.
// The zero value is empty.
type Rows struct {
	start, end int // bounds on the positions
	count      int
	mask       Bitmap // if in use, a bit for each position from start up to end
	list       []int  // if in use, the positions less shift
	shift      int
}

// sparseBelow is the density, as one in so many, below which rows are visited one by one.
const sparseBelow = 32

// Range returns the rows from start up to end.
func Range(start, end int) Rows {
	return Rows{start: start, end: max(start, end), count: max(0, end-start)}
}

// All returns every row of a.
func All(a Array) Rows { return Range(0, a.Len()) }

// Where returns the row start+i for each set bit i.
func Where(start int, mask Bitmap) Rows {
	count := mask.Count()
	if count == mask.Len() || count == 0 {
		return Range(start, start+count)
	}
	// Rows that lie together are decoded from their own bounds, and not from those of the mask.
	first, end := mask.Next(0, true), mask.end()
	if count == end-first {
		return Range(start+first, start+end)
	}
	first &^= 7 // so that the slice shares the mask's memory
	start, mask = start+first, mask.Slice(first, end)
	if count < mask.Len()/sparseBelow { // visiting positions beats scanning the mask once for each column
		return listed(mask.positions(count), start)
	}
	return Rows{start: start, end: start + mask.Len(), count: count, mask: mask}
}

// Positions returns the listed rows, which must strictly increase. It keeps the slice.
func Positions(list []int) (Rows, error) {
	for i := 1; i < len(list); i++ {
		if list[i] <= list[i-1] {
			return Rows{}, format.Invalidf("row %d follows row %d: positions must increase", list[i], list[i-1])
		}
	}
	return listed(list, 0), nil
}

func listed(list []int, shift int) Rows {
	if len(list) == 0 {
		return Rows{}
	}
	r := Range(list[0]+shift, list[len(list)-1]+1+shift)
	if r.count != len(list) {
		r.count, r.list, r.shift = len(list), list, shift
	}
	return r
}

// Len returns the number of rows.
func (r Rows) Len() int { return r.count }

// Bounds returns a range that holds all the rows.
func (r Rows) Bounds() (start, end int) { return r.start, r.end }

// IsRange reports whether the rows fill their bounds.
func (r Rows) IsRange() bool { return r.count == r.end-r.start }

// IsSparse reports whether the rows are so few for their bounds that visiting
// each is quicker than decoding the bounds and dropping the rest.
func (r Rows) IsSparse() bool { return r.count < (r.end-r.start)/sparseBelow }

// Mask returns a bit for each position within the bounds, set for the rows. It must not be changed.
func (r Rows) Mask() Bitmap {
	if r.mask.n > 0 {
		return r.mask
	}
	mask := heapBitmap(r.end - r.start)
	for start, end := range r.Runs() {
		mask.Fill(start-r.start, end-r.start, true)
	}
	return mask
}

// Shift returns the rows with delta added to each.
func (r Rows) Shift(delta int) Rows {
	r.start, r.end, r.shift = r.start+delta, r.end+delta, r.shift+delta
	return r
}

// Clip returns the rows that lie from start up to end. Their numbers stay as they are.
func (r Rows) Clip(start, end int) Rows {
	start, end = max(start, r.start), min(end, r.end)
	switch {
	case start >= end:
		return Rows{}
	case start == r.start && end == r.end:
		return r
	case r.IsRange():
		return Range(start, end)
	case r.list != nil:
		from, _ := slices.BinarySearch(r.list, start-r.shift)
		to, _ := slices.BinarySearch(r.list, end-r.shift)
		return listed(r.list[from:to], r.shift)
	}
	mask := r.mask.Slice(start-r.start, end-r.start)
	if count := mask.Count(); count > 0 {
		return Rows{start: start, end: end, count: count, mask: mask}
	}
	return Rows{}
}

// Pick returns the rows of r that inner chooses by their rank in r.
func (r Rows) Pick(inner Rows) Rows {
	switch {
	case r.IsRange():
		return inner.Shift(r.start)
	case inner.count == r.count:
		return r
	case r.list != nil && inner.IsRange():
		return listed(r.list[inner.start:inner.end], r.shift)
	}
	list, shift := r.list, r.shift
	if list == nil {
		list, shift = r.mask.positions(r.count), r.start
	}
	picked := make([]int, 0, inner.count)
	for rank := range inner.All() {
		picked = append(picked, list[rank])
	}
	return listed(picked, shift)
}

// All yields each row, in order.
func (r Rows) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		switch {
		case r.IsRange():
			for row := r.start; row < r.end && yield(row); row++ { //nolint:revive // The condition does the work.
			}
		case r.list != nil:
			for _, row := range r.list {
				if !yield(row + r.shift) {
					return
				}
			}
		default:
			for i := range r.mask.Ones() {
				if !yield(r.start + i) {
					return
				}
			}
		}
	}
}

// Runs yields the start and end of each stretch of consecutive rows.
func (r Rows) Runs() iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		if r.IsRange() {
			_ = r.count > 0 && yield(r.start, r.end)
			return
		}
		if r.list == nil {
			r.mask.runs(r.start, yield)
			return
		}
		for i := 0; i < len(r.list); {
			n := runLen(r.list[i:])
			if start := r.list[i] + r.shift; !yield(start, start+n) {
				return
			}
			i += n
		}
	}
}

// runLen counts the consecutive positions at the start of an increasing list.
func runLen(list []int) int {
	n := 1
	for step := 1; step > 0; {
		if last := n + step - 1; last < len(list) && list[last]-list[0] == last {
			n, step = n+step, 2*step
		} else {
			step /= 2
		}
	}
	return n
}

// AppendTo appends each row to positions, in order.
func (r Rows) AppendTo(positions []int) []int {
	if r.list == nil {
		return slices.AppendSeq(positions, r.All())
	}
	positions = append(positions, r.list...)
	added := kernel.Bytes(positions[len(positions)-r.count:])
	kernel.Add(added, added, bits.UintSize/8, uint64(r.shift))
	return positions
}

// Gather copies the chosen values, each of the given width, from src to dst.
func (r Rows) Gather(dst, src []byte, width int) {
	switch {
	case r.IsRange():
		copy(dst, src[r.start*width:r.end*width])
	case r.list == nil:
		kernel.Compress(dst, src[r.start*width:r.end*width], width, r.mask.bytes)
	case width == 1:
		gatherListed[uint8](dst, src, r)
	case width == 2:
		gatherListed[uint16](dst, src, r)
	case width == 4:
		gatherListed[uint32](dst, src, r)
	case width == 8:
		gatherListed[uint64](dst, src, r)
	default:
		for i, row := range r.list {
			copy(dst[i*width:][:width], src[(row+r.shift)*width:])
		}
	}
}

func gatherListed[T any](dst, src []byte, r Rows) {
	to, from := kernel.Cast[T](dst), kernel.Cast[T](src)
	for i, row := range r.list {
		to[i] = from[row+r.shift]
	}
}

// pickValues returns the chosen values of src, sharing its memory for a range.
func pickValues(x *Exec, src []byte, width int, rows Rows) ([]byte, error) {
	if rows.IsRange() {
		return src[rows.start*width : rows.end*width], nil
	}
	dst, err := x.Alloc(rows.count, width)
	if err == nil {
		rows.Gather(dst, src, width)
	}
	return dst, err
}
