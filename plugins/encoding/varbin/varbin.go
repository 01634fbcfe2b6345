// Package varbin stores text and binary end to end, with offsets.
//
//	vortex.varbin
//	  metadata  1: type of the offsets
//	  buffer    the bytes
//	  children  rows+1 offsets, which need not start at 0; the validity, if there are nulls
package varbin

import (
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/plugins/encoding/internal/text"
	"github.com/vortex/vortex/registry"
)

const (
	name               = "varbin"
	id   format.WireID = "vortex.varbin"
)

// Plugin returns the reader, the writer and the scheme "varbin".
func Plugin() registry.Plugin {
	return registry.Plugin{
		Name:    name,
		Readers: []registry.Reader{{ID: id, Read: read}},
		Writers: []registry.Writer{registry.WriterOf(name, id, write)},
		Schemes: []registry.Scheme{{Name: name, IDs: []format.WireID{id}, Accepts: dtype.DType.IsBytes, Encode: encode, Estimate: estimate}},
	}
}

// Array is text or binary whose value i is the bytes from offset i up to offset i+1.
// An encoding can use it as a child that holds a byte string for each row.
type Array struct {
	array.Base
	data           wire.Ranged
	offsets, valid array.Array
}

// New returns an array over data, which it keeps. Offsets are non-nullable integers,
// one more than the rows. Valid is a non-nullable bool array, or nil for no nulls.
// Both may be in any encoding, and are checked when they are decoded.
func New(dt dtype.DType, data []byte, offsets, valid array.Array) (*Array, error) {
	return newArray(dt, wire.RangedOf(data), offsets, valid)
}

func newArray(dt dtype.DType, data wire.Ranged, offsets, valid array.Array) (*Array, error) {
	switch {
	case !dt.IsBytes():
		return nil, format.Invalidf("%s is neither text nor binary", dt)
	case offsets == nil || offsets.Len() == 0 || !offsets.DType().IsInteger() || offsets.DType().Nullable():
		return nil, format.Invalidf("offsets must be non-nullable integers, one more than the rows")
	case valid != nil && (!dt.Nullable() || !valid.DType().Equal(dtype.Bool()) || valid.Len() != offsets.Len()-1):
		return nil, format.Invalidf("%d of %s are not the validity of %d of %s", valid.Len(), valid.DType(), offsets.Len()-1, dt)
	}
	return &Array{array.NewBase(dt, offsets.Len()-1), data, offsets, valid}, nil
}

// Parts returns what [New] was given. Of an array from a file it fetches all the data, and returns none if that fails.
func (a *Array) Parts() (data []byte, offsets, valid array.Array) {
	data, err := a.data.All()
	if err != nil {
		data = nil
	}
	return data, a.offsets, a.valid
}

// RangedParts is [Array.Parts] without fetching.
func (a *Array) RangedParts() (data wire.Ranged, offsets, valid array.Array) {
	return a.data, a.offsets, a.valid
}

// Encoding returns "varbin".
func (*Array) Encoding() array.Encoding { return name }

// Children implements [array.Parent].
func (a *Array) Children() []array.Child {
	return []array.Child{{Name: "offsets", Array: a.offsets}, {Name: "validity", Array: a.valid}}
}

// DecodeValidity implements [array.ValidityDecoder].
func (a *Array) DecodeValidity(x *array.Exec, rows array.Rows) (array.Validity, error) {
	return array.ValidityFrom(x, a.valid, rows)
}

// Decode implements [array.Array].
func (a *Array) Decode(x *array.Exec, rows array.Rows) (array.Array, error) {
	validity, err := a.DecodeValidity(x, rows)
	if err != nil {
		return nil, err
	}
	data, offsets, err := a.choose(x, rows)
	if err != nil {
		return nil, err
	}
	return array.NewBytes(x, a.DType(), data, offsets, validity)
}

// choose returns the bytes of the chosen rows and their offsets, from 0.
func (a *Array) choose(x *array.Exec, rows array.Rows) (data []byte, offsets []uint32, err error) {
	if start, end := rows.Bounds(); rows.IsRange() {
		if offsets, err = array.DecodeOffsets(x, a.offsets, array.Range(start, end+1), a.data.Len()); err != nil {
			return nil, nil, err
		}
		first, last, err := text.Rebase(offsets)
		if err == nil {
			data, err = a.data.Read(first, last)
		}
		return data, offsets, err
	}
	spans, err := text.Locate(x, a.offsets, rows, a.data.Len())
	if err != nil {
		return nil, nil, err
	}
	defer spans.Free(x)
	if offsets, err = spans.Offsets(x); err != nil {
		return nil, nil, err
	}
	data, err = spans.Bytes(x, a.data)
	return data, offsets, err
}

func read(_ *array.Exec, n *wire.Node) (array.Array, error) {
	n.Expect(1, 1, 2)
	return newArray(n.DType, n.Ranged(0), n.Child(0, n.Fields().Integer(1), n.Len+1), n.Valid(1))
}

func write(_ *array.Exec, a *Array) (*wire.Parts, error) {
	data, err := a.data.All()
	if err != nil {
		return nil, err
	}
	return &wire.Parts{
		Metadata: wire.Message{}.PType(1, a.offsets.DType()),
		Buffers:  []wire.Buffer{{Bytes: data}},
		Children: wire.Children(a.offsets, a.valid),
	}, nil
}

func estimate(x *array.Exec, in *registry.Input) (int, error) {
	c, err := text.ColumnOf(x, in)
	return len(c.Data) + c.OffsetsSize(len(c.Data)), err
}

func encode(x *array.Exec, in *registry.Input) (array.Array, error) {
	c, err := text.ColumnOf(x, in)
	if err != nil {
		return nil, err
	}
	offsets, err := array.Narrowest(x, array.FromSlice(c.Offsets))
	if err != nil {
		return nil, err
	}
	return New(in.Array.DType(), c.Data, offsets, c.Validity.AsArray())
}
