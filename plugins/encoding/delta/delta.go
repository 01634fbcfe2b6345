// Package delta stores integers as their differences from a neighbour.
//
//	fastlanes.delta
//	  metadata  1: the number of differences; 2: rows to skip, below 1,024;
//	            3: whether there is a validity, without which recent releases ignore it
//	  children  the bases; the differences; the validity, if any
//
// Each block of 1,024 is transposed as FastLanes prescribes, and has 128 bytes of bases.
// Early releases did not pad the last block: it is in row order, and has one base.
package delta

import (
	"bytes"
	"iter"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/kernel/lanes"
	"github.com/vortex/vortex/plugins/internal/deliver"
	"github.com/vortex/vortex/plugins/internal/intstats"
	"github.com/vortex/vortex/plugins/toolkit"
	"github.com/vortex/vortex/registry"
)

const (
	id       format.WireID  = "fastlanes.delta"
	encoding array.Encoding = "delta"

	baseBytes = lanes.BlockLen / 8
)

// Plugin returns the reader, the writer and the scheme "delta". No frozen edition has the ID.
func Plugin() registry.Plugin {
	return registry.Plugin{
		Name:    "delta",
		Readers: []registry.Reader{{ID: id, Read: read}},
		Writers: []registry.Writer{registry.WriterOf(encoding, id, write)},
		Schemes: []registry.Scheme{{
			Name: "delta", IDs: []format.WireID{id}, Accepts: dtype.DType.IsInteger, Estimate: estimate, Encode: encode,
		}},
	}
}

type delta struct {
	array.Base
	bases, differences, valid array.Array
	offset                    int
}

func read(_ *array.Exec, n *wire.Node) (array.Array, error) {
	n.Expect(0, 2, 3)
	m := n.Fields()
	count, offset, dt := m.Count(1), m.Count(2), n.DType.AsNonNullable()
	n.Require(dt.IsInteger(), "%s is not an integer type", dt)
	n.Require(offset < lanes.BlockLen && n.Len <= max(0, count-offset), "%d differences for %d rows at offset %d", count, n.Len, offset)
	if n.Err() != nil {
		return nil, n.Err()
	}
	bases := count/lanes.BlockLen*(baseBytes/dt.Width()) + min(1, count%lanes.BlockLen)
	return &delta{array.NewBase(n.DType, n.Len), n.Child(0, dt, bases), n.Child(1, dt, count), n.Valid(2), offset}, nil
}

// write declines a last block without padding, which recent releases refuse.
func write(_ *array.Exec, a *delta) (*wire.Parts, error) {
	if a.differences.Len()%lanes.BlockLen != 0 {
		return nil, nil
	}
	return &wire.Parts{
		Metadata: wire.Message{}.Count(1, a.differences.Len()).Count(2, a.offset).Bool(3, a.valid != nil),
		Children: wire.Children(a.bases, a.differences, a.valid),
	}, nil
}

// estimate looks further only at values that are much nearer to their neighbours than to the rest.
func estimate(_ *array.Exec, in *registry.Input) (int, error) {
	const probes = 64
	n := in.Array.Len()
	if n < lanes.BlockLen {
		return registry.Skip, nil
	}
	stats, near := toolkit.StatsOf(in), 0
	for i := range probes {
		row := toolkit.SampleRow(i, probes, n-1)
		if step := stats.Word(row+1) - stats.Word(row); min(step, -step) <= stats.Span/16 {
			near++
		}
	}
	if near < probes*3/4 {
		return registry.Skip, nil
	}
	return registry.Sample, nil
}

func encode(x *array.Exec, in *registry.Input) (array.Array, error) {
	values, dt := in.Array.(array.Fixed), in.Array.DType()
	width, blocks := dt.Width(), intstats.Blocks(values.Len())
	size := lanes.BlockLen * width
	differences, err := x.Alloc(blocks, size)
	if err != nil {
		return nil, err
	}
	bases := make([]byte, 0, blocks*baseBytes)
	for block := range blocks {
		src, dst := values.Data()[block*size:], differences[block*size:][:size]
		if len(src) < size {
			src = slices.Concat(src, bytes.Repeat(src[len(src)-width:], (size-len(src))/width))
		}
		lanes.Transpose(dst, src[:size], width)
		bases = append(bases, dst[:baseBytes]...)
		lanes.Delta(dst, dst, bases[block*baseBytes:], width)
	}
	a := &delta{Base: array.NewBase(dt, values.Len()), valid: values.Validity().AsArray()}
	if a.bases, err = array.NewFixed(dt.AsNonNullable(), bases, array.Validity{}); err != nil {
		return nil, err
	}
	a.differences, err = array.NewFixed(dt.AsNonNullable(), differences, array.Validity{})
	return a, err
}

func (*delta) Encoding() array.Encoding { return encoding }

func (a *delta) Children() []array.Child {
	return []array.Child{{Name: "bases", Array: a.bases}, {Name: "differences", Array: a.differences}, {Name: "validity", Array: a.valid}}
}

func (a *delta) Decode(x *array.Exec, rows array.Rows) (array.Array, error) {
	return array.DecodeFixed(x, a, rows)
}

func (a *delta) DecodeValidity(x *array.Exec, rows array.Rows) (array.Validity, error) {
	return array.ValidityFrom(x, a.valid, rows)
}

func (a *delta) DecodeInto(x *array.Exec, rows array.Rows, sink array.Sink) (array.Validity, error) {
	width := a.DType().Width()
	size := lanes.BlockLen * width
	scratch, err := x.Alloc(2*size+baseBytes, 1)
	if err != nil {
		return array.Validity{}, err
	}
	defer x.Free(scratch)
	values, spare := scratch[:size], scratch[size:]
	at := 0
	for block, part := range touched(rows.Shift(a.offset)) {
		if err := a.decodeBlock(x, block, sink.Add, values, spare); err != nil {
			return array.Validity{}, err
		}
		n := part.Len() * width
		if sink.Each == nil {
			part.Gather(sink.Dst[at*width:][:n], values, width)
		} else {
			part.Gather(spare[:n], values, width)
			if err := sink.Each(at, spare[:n]); err != nil {
				return array.Validity{}, err
			}
		}
		at += part.Len()
	}
	return a.DecodeValidity(x, rows)
}

// touched yields each block that holds some of rows, with those rows in its own numbering.
func touched(rows array.Rows) iter.Seq2[int, array.Rows] {
	return func(yield func(int, array.Rows) bool) {
		next := 0
		for start, end := range rows.Runs() {
			for next = max(next, start/lanes.BlockLen); next*lanes.BlockLen < end; next++ {
				first := next * lanes.BlockLen
				if !yield(next, rows.Clip(first, first+lanes.BlockLen).Shift(-first)) {
					return
				}
			}
		}
	}
}

// decodeBlock fills dst with one block, plus add. Spare has room for a block and its bases.
func (a *delta) decodeBlock(x *array.Exec, block int, add uint64, dst, spare []byte) error {
	width := a.DType().Width()
	differences, bases, perBlock := spare[:len(dst)], spare[len(dst):], baseBytes/width
	rows := array.All(a.differences).Clip(block*lanes.BlockLen, (block+1)*lanes.BlockLen)
	if _, err := array.DecodeInto(x, a.differences, rows, array.Sink{Dst: differences}); err != nil {
		return err
	}
	if _, err := array.DecodeInto(x, a.bases, array.All(a.bases).Clip(block*perBlock, (block+1)*perBlock), array.Sink{Add: add, Dst: bases}); err != nil {
		return err
	}
	if rows.Len() == lanes.BlockLen {
		lanes.Undelta(differences, differences, bases, width)
		lanes.Untranspose(dst, differences, width)
		return nil
	}
	sum := deliver.Word(bases, width, 0)
	for i := range rows.Len() {
		sum += deliver.Word(differences, width, i)
		deliver.SetWord(dst, width, i, sum)
	}
	return nil
}
