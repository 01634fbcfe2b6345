package bitpacked

import (
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/internal/kernel/lanes"
	"github.com/vortex/vortex/plugins/internal/deliver"
	"github.com/vortex/vortex/plugins/internal/intstats"
)

// fewRows is the most rows that are quicker to pick out one by one than to unpack with their block.
const fewRows = 16

func (a *packed) Decode(x *array.Exec, rows array.Rows) (array.Array, error) {
	return array.DecodeFixed(x, a, rows)
}

func (a *packed) DecodeValidity(x *array.Exec, rows array.Rows) (array.Validity, error) {
	return array.ValidityFrom(x, a.valid, rows)
}

func (a *packed) DecodeInto(x *array.Exec, rows array.Rows, sink array.Sink) (array.Validity, error) {
	width := a.DType().Width()
	var err error
	switch {
	case rows.Len() <= fewRows || rows.IsSparse():
		err = deliver.Whole(x, sink, rows.Len(), width, func(dst []byte) error { return a.pick(x, rows, sink.Add, dst) })
	case !rows.IsRange():
		err = deliver.Whole(x, sink, rows.Len(), width, func(dst []byte) error { return a.sift(x, rows, sink.Add, dst) })
	default:
		err = a.unpack(x, rows, sink)
	}
	if err != nil {
		return array.Validity{}, err
	}
	return a.DecodeValidity(x, rows)
}

// fetch returns the buffer, in which at least the blocks of the chosen rows hold their bytes.
func (a *packed) fetch(rows array.Rows) ([]byte, error) {
	if blocks, inMemory := a.blocks.InMemory(); inMemory {
		return blocks, nil
	}
	size := lanes.BlockBytes(a.bits)
	return a.blocks.Spans(func(yield func(int, int) bool) {
		for start, end := range rows.Shift(a.offset).Runs() {
			if !yield(start/lanes.BlockLen*size, intstats.Blocks(end)*size) {
				return
			}
		}
	})
}

// pick extracts scattered rows.
func (a *packed) pick(x *array.Exec, rows array.Rows, add uint64, dst []byte) error {
	exceptions, _, err := a.patches.Load(x, rows, add)
	if err != nil {
		return err
	}
	defer exceptions.Free(x)
	blocks, err := a.fetch(rows)
	if err != nil {
		return err
	}
	width, rest, positions := a.DType().Width(), dst, make([]int, 0, 128)
	flush := func() {
		lanes.Pick(rest, blocks, width, a.bits, positions, add)
		rest, positions = rest[len(positions)*width:], positions[:0]
	}
	var block []byte
	for start, end := range rows.Shift(a.offset).Runs() {
		// A long run, such as the elements of a list, is unpacked with its blocks.
		for end-start > fewRows {
			if flush(); block == nil {
				if block, err = x.Alloc(lanes.BlockLen, width); err != nil {
					return err
				}
			}
			lanes.Unpack(block, blocks[start/lanes.BlockLen*lanes.BlockBytes(a.bits):], width, a.bits, add)
			n := copy(rest[:(end-start)*width], block[start%lanes.BlockLen*width:])
			rest, start = rest[n:], start+n/width
		}
		for ; start < end; start++ {
			if positions = append(positions, start); len(positions) == cap(positions) {
				flush()
			}
		}
	}
	flush()
	x.Free(block)
	exceptions.Apply(0, dst)
	return nil
}

// sift unpacks the bounds of rows a piece at a time, and keeps the chosen ones.
func (a *packed) sift(x *array.Exec, rows array.Rows, add uint64, dst []byte) error {
	width := a.DType().Width()
	start, end := rows.Bounds()
	return a.unpack(x, array.Range(start, end), array.Sink{Add: add, Each: func(at int, values []byte) error {
		part := rows.Clip(start+at, start+at+len(values)/width)
		if size := part.Len() * width; size > 0 {
			part.Shift(-start-at).Gather(dst[:size], values, width)
			dst = dst[size:]
		}
		return nil
	}})
}

// unpack delivers a range. Whole blocks go straight to the sink's memory, if it has any.
func (a *packed) unpack(x *array.Exec, rows array.Rows, sink array.Sink) error {
	exceptions, _, err := a.patches.Load(x, rows, sink.Add)
	if err != nil {
		return err
	}
	defer exceptions.Free(x)
	width := a.DType().Width()
	packed, err := a.fetch(rows)
	if err != nil {
		return err
	}
	start, end := rows.Shift(a.offset).Bounds()
	var scratch []byte
	if sink.Each != nil || (start|end)%lanes.BlockLen != 0 {
		if scratch, err = x.Alloc(array.PieceLen, width); err != nil {
			return err
		}
		defer x.Free(scratch)
	}
	for from := start; from < end; {
		skip, blocks := from%lanes.BlockLen, packed[from/lanes.BlockLen*lanes.BlockBytes(a.bits):]
		at, n := from-start, min(end-from, array.PieceLen-skip)
		var values []byte
		if sink.Each == nil && skip == 0 && n >= lanes.BlockLen {
			n = (end - from) / lanes.BlockLen * lanes.BlockLen
			values = sink.Dst[at*width:][:n*width]
			lanes.Unpack(values, blocks, width, a.bits, sink.Add)
			exceptions.Apply(at, values)
			from += n
			continue
		}
		lanes.Unpack(scratch[:intstats.Blocks(skip+n)*lanes.BlockLen*width], blocks, width, a.bits, sink.Add)
		values = scratch[skip*width:][:n*width]
		exceptions.Apply(at, values)
		if sink.Each == nil {
			copy(sink.Dst[at*width:], values)
		} else if err := sink.Each(at, values); err != nil {
			return err
		}
		from += n
	}
	return nil
}
