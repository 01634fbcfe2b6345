// Package fsst stores text and binary as one-byte codes for up to 255 symbols of up
// to 8 bytes. Code 255 says that the next byte stands for itself.
//
// Two forms share the ID. Both are read; the first is written, as old readers know no other.
//
//	vortex.fsst
//	  metadata  1: type of the lengths
//	  buffers   the symbols, 8 bytes each; their lengths, 1 byte each
//	  children  the codes as a vortex.varbin of binary, which holds the validity;
//	            the decoded length of each row
//
//	vortex.fsst
//	  metadata  1: type of the lengths, 2: type of the offsets
//	  buffers   the symbols; their lengths; the codes
//	  children  the decoded length of each row; rows+1 offsets into the codes;
//	            the validity, if there are nulls
package fsst

import (
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
	codec "github.com/vortex/vortex/internal/codec/fsst"
	"github.com/vortex/vortex/plugins/encoding/internal/text"
	"github.com/vortex/vortex/plugins/encoding/varbin"
	"github.com/vortex/vortex/registry"
)

const (
	name               = "fsst"
	id   format.WireID = "vortex.fsst"
)

// Plugin returns the reader, the writer and the scheme "fsst".
func Plugin() registry.Plugin {
	return registry.Plugin{
		Name:    name,
		Readers: []registry.Reader{{ID: id, Read: read}},
		Writers: []registry.Writer{registry.WriterOf(name, id, write)},
		Schemes: []registry.Scheme{{
			Name: name, IDs: []format.WireID{id, "vortex.varbin"},
			Accepts: dtype.DType.IsBytes, Encode: encode, Estimate: estimate,
		}},
	}
}

type encoded struct {
	text.Coded
	table *codec.Table
	codes wire.Ranged
}

func (*encoded) Encoding() array.Encoding { return name }

func (a *encoded) Children() []array.Child {
	return []array.Child{{Name: "offsets", Array: a.Offsets}, {Name: "lengths", Array: a.Lengths}, {Name: "validity", Array: a.Valid}}
}

func (a *encoded) Decode(x *array.Exec, rows array.Rows) (array.Array, error) {
	return a.DecodeWith(x, rows, func(dst []byte, spans text.Spans) (int, bool, error) {
		codes, err := spans.Bytes(x, a.codes)
		if err != nil {
			return 0, false, err
		}
		n, ascii, err := a.table.Decode(dst, codes)
		return n, ascii, text.Corrupt(err)
	})
}

func (a *encoded) Match(x *array.Exec, rows array.Rows, p *array.Predicate) (array.Bitmap, bool, error) {
	return a.MatchWith(x, rows, p, func(bitmap []byte, offsets []uint32, test text.Test, needle []byte) error {
		search := a.table.Contains
		switch test {
		case text.Equal:
			search = a.table.Equal
		case text.HasPrefix:
			search = a.table.HasPrefix
		case text.Contains:
		}
		first, last, err := text.Rebase(offsets)
		if err != nil {
			return err
		}
		codes, err := a.codes.Read(first, last)
		if err != nil {
			return err
		}
		return text.Corrupt(search(bitmap, codes, offsets, needle))
	})
}

func read(_ *array.Exec, n *wire.Node) (array.Array, error) {
	n.RequireDType(n.DType.IsBytes(), "neither text nor binary")
	m := n.Fields()
	a := &encoded{Coded: text.Coded{Base: array.NewBase(n.DType, n.Len)}}
	if n.NumBuffers() == 2 {
		n.Expect(2, 2, 2)
		codes, ok := n.Child(0, dtype.Binary().WithNullable(n.DType.Nullable()), n.Len).(*varbin.Array)
		n.Require(ok, "the codes are not a vortex.varbin")
		if ok {
			a.codes, a.Offsets, a.Valid = codes.RangedParts()
		}
		a.Lengths = n.Child(1, m.Integer(1), n.Len)
	} else {
		n.Expect(3, 2, 3)
		a.codes, a.Lengths, a.Offsets, a.Valid = n.Ranged(2), n.Child(0, m.Integer(1), n.Len), n.Child(1, m.Integer(2), n.Len+1), n.Valid(2)
	}
	var err error
	a.NumCodes = a.codes.Len()
	a.table, err = codec.NewTable(n.Buffer(0), n.Buffer(1))
	return a, text.Corrupt(err)
}

func write(_ *array.Exec, a *encoded) (*wire.Parts, error) {
	if a.table.Len() == 0 {
		return nil, nil // some releases of Rust Vortex abort on such a table
	}
	data, err := a.codes.All()
	if err != nil {
		return nil, err
	}
	codes, err := varbin.New(dtype.Binary().WithNullable(a.DType().Nullable()), data, a.Offsets, a.Valid)
	if err != nil {
		return nil, err
	}
	symbols, lengths := a.table.Stored()
	return &wire.Parts{
		Metadata: wire.Message{}.PType(1, a.Lengths.DType()),
		Buffers:  []wire.Buffer{{Bytes: symbols, Align: codec.MaxSymbolLen}, {Bytes: lengths}},
		Children: wire.Children(codes, a.Lengths),
	}, nil
}
