// Package rle stores the runs of each block of 1,024 primitives as a small dictionary.
//
//	fastlanes.rle
//	  metadata  1: values; 2: codes, a whole number of blocks; 3: the type of the codes;
//	            4: starts; 5: the type of the starts; 6: rows to skip, below 1,024
//	  children  the values; the codes, which hold the validity; the starts, one for each block
//
// A row of block b with code c has values[starts[b]-starts[0]+c].
package rle

import (
	"errors"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/internal/kernel/lanes"
	"github.com/vortex/vortex/plugins/internal/deliver"
	"github.com/vortex/vortex/plugins/internal/intstats"
	"github.com/vortex/vortex/plugins/toolkit"
	"github.com/vortex/vortex/registry"
)

const (
	id       format.WireID  = "fastlanes.rle"
	encoding array.Encoding = "rle"
)

// Plugin returns the reader, the writer and the scheme "rle".
func Plugin() registry.Plugin {
	return registry.Plugin{
		Name:    "rle",
		Readers: []registry.Reader{{ID: id, Read: read}},
		Writers: []registry.Writer{registry.WriterOf(encoding, id, write)},
		Schemes: []registry.Scheme{{Name: "rle", IDs: []format.WireID{id}, Accepts: isPrimitive, Estimate: estimate, Encode: encode}},
	}
}

type rle struct {
	array.Base
	values, codes, starts array.Array
	offset                int
	// bounds is where the values of each block start, and where those of the last end.
	bounds array.Lazy[[]int]
}

func isPrimitive(dt dtype.DType) bool { return dt.Kind() == dtype.KindPrimitive }

func read(_ *array.Exec, n *wire.Node) (array.Array, error) {
	n.Expect(0, 3, 3)
	m := n.Fields()
	codes, starts, offset := m.Count(2), m.Count(4), m.Count(6)
	n.RequireDType(isPrimitive(n.DType), "not primitive")
	n.Require(m.PType(3).IsUnsigned() && m.PType(5).IsUnsigned(), "codes and starts are not unsigned integers")
	n.Require(offset < lanes.BlockLen && n.Len <= max(0, codes-offset), "%d codes for %d rows at offset %d", codes, n.Len, offset)
	n.Require(n.Len == 0 || starts >= intstats.Blocks(offset+n.Len), "%d blocks for %d rows at offset %d", starts, n.Len, offset)
	return &rle{
		Base:   array.NewBase(n.DType, n.Len),
		values: n.Child(0, n.DType.AsNonNullable(), m.Count(1)),
		codes:  n.Child(1, m.Integer(3).WithNullable(n.DType.Nullable()), codes),
		starts: n.Child(2, m.Integer(5), starts),
		offset: offset,
	}, nil
}

// write declines an offset, which the first releases with this encoding would ignore.
func write(_ *array.Exec, a *rle) (*wire.Parts, error) {
	if a.offset != 0 {
		return nil, nil
	}
	return &wire.Parts{
		Metadata: wire.Message{}.Count(1, a.values.Len()).Count(2, a.codes.Len()).PType(3, a.codes.DType()).
			Count(4, a.starts.Len()).PType(5, a.starts.DType()),
		Children: []wire.Child{
			{Array: a.values, Skip: []string{"vortex.runend"}},
			{Array: a.codes, Skip: []string{"fastlanes.rle", "vortex.dict", "vortex.sequence"}},
			{Array: a.starts},
		},
	}, nil
}

// estimate skips unless the codes can be stored as differences: packed, they take more than run ends do.
func estimate(_ *array.Exec, in *registry.Input) (int, error) {
	n := in.Array.Len()
	if in.Target == nil || !in.Target.Permits("fastlanes.delta") || n < lanes.BlockLen || toolkit.StatsOf(in).Runs > n/2 {
		return registry.Skip, nil
	}
	return registry.Sample, nil
}

func encode(x *array.Exec, in *registry.Input) (array.Array, error) {
	stats, dt, n := toolkit.StatsOf(in), in.Array.DType(), in.Array.Len()
	starts := make([]uint64, intstats.Blocks(n))
	codes, err := array.Make[uint16](x, len(starts)*lanes.BlockLen)
	if err != nil {
		return nil, err
	}
	values, err := x.Alloc(stats.Runs+len(starts), dt.Width())
	if err != nil {
		return nil, err
	}
	count := 0
	for row := range codes {
		block, isFirst := row/lanes.BlockLen, row%lanes.BlockLen == 0
		if isFirst {
			starts[block] = uint64(count)
		}
		if isFirst || row < n && stats.Word(row) != stats.Word(row-1) {
			deliver.SetWord(values, dt.Width(), count, stats.Word(row))
			count++
		}
		codes[row] = uint16(count - 1 - int(starts[block]))
	}
	valid, err := array.NewBitmap(x, len(codes))
	if err != nil {
		return nil, err
	}
	valid.Fill(0, len(codes), true)
	valid.Copy(0, stats.Array.Validity().Bits())

	a := &rle{Base: array.NewBase(dt, n)}
	var errs [3]error
	a.values, errs[0] = array.NewFixed(dt.AsNonNullable(), values[:count*dt.Width()], array.Validity{})
	a.codes, errs[1] = array.NewFixed(dtype.U16.DType().WithNullable(dt.Nullable()), kernel.Bytes(codes), array.ValidWhere(valid))
	a.starts, errs[2] = array.Narrowest(x, array.FromSlice(starts))
	return a, errors.Join(errs[:]...)
}

func (*rle) Encoding() array.Encoding { return encoding }

func (a *rle) Children() []array.Child {
	return []array.Child{{Name: "values", Array: a.values}, {Name: "codes", Array: a.codes}, {Name: "starts", Array: a.starts}}
}
