// Package text holds what the encodings of text and binary share: finding rows through
// offsets, decoding and searching rows of codes, and keeping a trained table across chunks.
package text

import (
	"iter"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/internal/kernel/lanes"
	"github.com/vortex/vortex/internal/values/spans"
)

// Spans is increasing stretches of a sequence of bytes or codes.
type Spans struct {
	starts, ends []uint32
	total        int
}

// denseAbove is the share of a range, as one in so many, from which decoding all of it beats
// selecting: by then nearly every block of a packed array is touched anyway.
const denseAbove = 128

// Locate returns a span for each chosen row, given the boundaries of all rows among
// limit elements.
func Locate(x *array.Exec, offsets array.Array, rows array.Rows, limit int) (s Spans, err error) {
	start, end := rows.Bounds()
	if rows.Len() <= (end-start)/denseAbove || rows.IsSparse() && !touchesMostBlocks(rows.Runs(), end-start) {
		return between(x, offsets, rows, rows.Shift(1), limit)
	}
	all, err := array.DecodeOffsets(x, offsets, array.Range(start, end+1), limit)
	if err != nil {
		return s, err
	}
	defer x.Free(kernel.Bytes(all))
	for i, dst := range []*[]uint32{&s.starts, &s.ends} {
		if *dst, err = array.Make[uint32](x, rows.Len()); err != nil {
			return s, err
		}
		rows.Shift(-start).Gather(kernel.Bytes(*dst), kernel.Bytes(all[i:]), 4)
	}
	return s.checked()
}

// Cover is [Locate], except that a range of rows gives one span and decodes only two offsets.
func Cover(x *array.Exec, offsets array.Array, rows array.Rows, limit int) (Spans, error) {
	if !rows.IsRange() {
		return Locate(x, offsets, rows, limit)
	}
	start, end := rows.Bounds()
	return between(x, offsets, array.Range(start, start+1), array.Range(end, end+1), limit)
}

func between(x *array.Exec, offsets array.Array, from, to array.Rows, limit int) (s Spans, err error) {
	if s.starts, err = array.DecodeOffsets(x, offsets, from, limit); err != nil {
		return s, err
	}
	if s.ends, err = array.DecodeOffsets(x, offsets, to, limit); err != nil {
		return s, err
	}
	return s.checked()
}

func (s Spans) checked() (Spans, error) {
	var previous uint32
	for i, start := range s.starts {
		if start < previous || s.ends[i] < start {
			return s, format.Corruptf("offsets decrease near %d", start)
		}
		previous = s.ends[i]
		s.total += int(previous - start)
	}
	return s, nil
}

// Len returns the number of elements in all the spans.
func (s Spans) Len() int { return s.total }

// Offsets returns the boundaries that the spans have when laid end to end.
func (s Spans) Offsets(x *array.Exec) ([]uint32, error) {
	offsets, err := array.Make[uint32](x, len(s.starts)+1)
	if err != nil {
		return nil, err
	}
	offsets[0] = 0
	for i, start := range s.starts {
		offsets[i+1] = offsets[i] + s.ends[i] - start
	}
	return offsets, nil
}

// joined yields the start and end of each span, with neighbours as one.
func (s Spans) joined() iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for i := 0; i < len(s.starts); i++ {
			start := s.starts[i]
			for i+1 < len(s.starts) && s.starts[i+1] == s.ends[i] {
				i++
			}
			if !yield(int(start), int(s.ends[i])) {
				return
			}
		}
	}
}

// Bytes returns the spans of a buffer, end to end. A single span shares its memory.
func (s Spans) Bytes(x *array.Exec, stored wire.Ranged) ([]byte, error) {
	if len(s.starts) == 1 {
		return stored.Read(int(s.starts[0]), int(s.ends[0]))
	}
	data, err := stored.Spans(s.joined())
	if err != nil {
		return nil, err
	}
	out, err := x.Alloc(s.total, 1)
	if err != nil {
		return nil, err
	}
	at := 0
	for start, end := range s.joined() {
		at += copy(out[at:], data[start:end])
	}
	return out, nil
}

// Dense returns the range that holds the spans, if there are several and it is quickest
// to decode all of it and then call [Spans.Squeeze].
func (s Spans) Dense() (array.Rows, bool) {
	const longest = 4 << 20
	if len(s.starts) < 2 {
		return array.Rows{}, false
	}
	whole := array.Range(int(s.starts[0]), int(s.ends[len(s.ends)-1]))
	return whole, whole.Len() <= longest && s.total > whole.Len()/denseAbove && touchesMostBlocks(s.joined(), whole.Len())
}

// touchesMostBlocks reports whether runs lie all over so many elements of a packed array, and not in a few places.
func touchesMostBlocks(runs iter.Seq2[int, int], n int) bool {
	touched, next := 0, 0
	for start, end := range runs {
		first := max(next, start/lanes.BlockLen)
		next = (end + lanes.BlockLen - 1) / lanes.BlockLen
		touched += next - first
		if touched >= n/lanes.BlockLen/2 {
			return true
		}
	}
	return false
}

// Squeeze moves the spans to the front of elements, which are those of [Spans.Dense], and returns them.
func (s Spans) Squeeze(elements []uint16) []uint16 {
	first, at := int(s.starts[0]), 0
	for start, end := range s.joined() {
		at += copy(elements[at:], elements[start-first:end-first])
	}
	return elements[:at]
}

// Rows returns the elements of the spans as rows of the array that holds them.
func (s Spans) Rows(x *array.Exec) (array.Rows, error) {
	if s.total == 0 {
		return array.Rows{}, nil
	}
	return spans.Rows(x, int(s.starts[0]), int(s.ends[len(s.ends)-1]), s.total, s.joined())
}

// Free recycles the memory of s.
func (s Spans) Free(x *array.Exec) {
	x.Free(kernel.Bytes(s.ends))
	x.Free(kernel.Bytes(s.starts))
}

// Rebase makes offsets start at 0, and returns what their first and last were.
func Rebase(offsets []uint32) (first, last int, err error) {
	start, end := offsets[0], offsets[len(offsets)-1]
	if end < start {
		return 0, 0, format.Corruptf("offsets decrease from %d to %d", start, end)
	}
	if start > 0 {
		kernel.Add(kernel.Bytes(offsets), kernel.Bytes(offsets), 4, uint64(-start))
	}
	return int(start), int(end), nil
}
