package bitpacked

import (
	"iter"
	"math/bits"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/internal/kernel"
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

// fetch returns the blocks from that of the first chosen row on. At least those of the chosen rows hold their bytes.
func (a *packed) fetch(rows array.Rows) ([]byte, error) {
	size := lanes.BlockBytes(a.bits)
	start, end := rows.Shift(a.offset).Bounds()
	first := start / lanes.BlockLen * size
	if _, inMemory := a.blocks.InMemory(); inMemory || rows.IsRange() {
		return a.blocks.Read(first, intstats.Blocks(end)*size)
	}
	blocks, err := a.blocks.Spans(a.spans(rows))
	if err != nil {
		return nil, err
	}
	return blocks[first:], nil
}

// spans yields the bytes of the blocks that hold each run of rows.
func (a *packed) spans(rows array.Rows) iter.Seq2[int, int] {
	size := lanes.BlockBytes(a.bits)
	return func(yield func(int, int) bool) {
		for start, end := range rows.Shift(a.offset).Runs() {
			if !yield(start/lanes.BlockLen*size, intstats.Blocks(end)*size) {
				return
			}
		}
	}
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
	start, _ := rows.Bounds()
	inBlocks := rows.Shift((start+a.offset)%lanes.BlockLen - start)
	if startsWithLongRun(rows) {
		err = a.pickRuns(x, dst, blocks, inBlocks, add)
	} else {
		err = a.pickEach(x, dst, blocks, inBlocks, add)
	}
	exceptions.Apply(0, dst)
	return err
}

// startsWithLongRun tells the elements of a few lists or texts from rows that are all apart.
func startsWithLongRun(rows array.Rows) bool {
	for start, end := range rows.Runs() {
		return end-start > fewRows
	}
	return false
}

func (a *packed) pickEach(x *array.Exec, dst, blocks []byte, rows array.Rows, add uint64) error {
	var few [fewRows]int
	positions := few[:0]
	if rows.Len() > len(few) {
		scratch, err := x.Alloc(rows.Len(), bits.UintSize/8)
		if err != nil {
			return err
		}
		defer x.Free(scratch)
		positions = kernel.Cast[int](scratch)[:0]
	}
	lanes.Pick(dst, blocks, a.DType().Width(), a.bits, rows.AppendTo(positions), add)
	return nil
}

// pickRuns unpacks each block that holds any of the rows.
func (a *packed) pickRuns(x *array.Exec, dst, blocks []byte, rows array.Rows, add uint64) error {
	width := a.DType().Width()
	values, err := x.Alloc(lanes.BlockLen, width)
	if err != nil {
		return err
	}
	defer x.Free(values)
	unpacked := -1
	for start, end := range rows.Runs() {
		for start < end {
			if block := start / lanes.BlockLen; block != unpacked {
				lanes.Unpack(values, blocks[block*lanes.BlockBytes(a.bits):], width, a.bits, add)
				unpacked = block
			}
			n := copy(dst[:(end-start)*width], values[start%lanes.BlockLen*width:])
			dst, start = dst[n:], start+n/width
		}
	}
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
		skip, blocks := from%lanes.BlockLen, packed[(from/lanes.BlockLen-start/lanes.BlockLen)*lanes.BlockBytes(a.bits):]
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
