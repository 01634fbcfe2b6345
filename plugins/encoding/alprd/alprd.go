// Package alprd stores floats that use all their digits, by cutting each in two:
// the top bits take few values, and go through a small dictionary.
//
//	vortex.alprd
//	  metadata  1: the bits in a right part; 2: the length of the dictionary;
//	            3: the dictionary of left parts; 4: the type of the codes; 5: patches
//	  children  the codes, which hold the validity; the right parts, unsigned and of
//	            the floats' width; those of the patches, if any
//
// A float's bits are left<<bits | right. The patches are the left parts that the
// dictionary lacks.
package alprd

import (
	"crypto/subtle"
	"math"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/plugins/internal/deliver"
	"github.com/vortex/vortex/plugins/toolkit"
	"github.com/vortex/vortex/registry"
)

const (
	id       format.WireID  = "vortex.alprd"
	encoding array.Encoding = "alprd"
)

// Plugin returns the reader, the writer and the scheme "alprd".
func Plugin() registry.Plugin {
	return registry.Plugin{
		Name:    "alprd",
		Readers: []registry.Reader{{ID: id, Read: read}},
		Writers: []registry.Writer{registry.WriterOf(encoding, id, write)},
		Schemes: []registry.Scheme{{
			Name: "alprd", IDs: []format.WireID{id}, Accepts: accepts, Estimate: estimate, Encode: encode,
		}},
	}
}

type alprd struct {
	array.Base
	rightBits     int
	dictionary    []uint16
	codes, rights array.Array
	patches       *toolkit.Patches
}

func accepts(dt dtype.DType) bool { return dt.IsFloat() && dt.Width() >= 4 }

func rightType(dt dtype.DType) dtype.DType {
	if dt.Width() == 4 {
		return dtype.U32.DType()
	}
	return dtype.U64.DType()
}

func read(_ *array.Exec, n *wire.Node) (array.Array, error) {
	m := n.Fields()
	a := &alprd{Base: array.NewBase(n.DType, n.Len), rightBits: m.Count(1)}
	stored, count, codeType := m.Uints(3), m.Count(2), m.Integer(4).WithNullable(n.DType.Nullable())
	n.RequireDType(accepts(n.DType), "neither f32 nor f64")
	n.Require(a.rightBits < 8*n.DType.Width(), "a right part of %d bits in %s", a.rightBits, n.DType)
	n.Require(count <= len(stored), "a dictionary of %d values is shorter than the %d declared", len(stored), count)
	n.Require(codeType.PType().IsUnsigned(), "codes are %s, not unsigned integers", codeType)
	for _, left := range stored[:min(count, len(stored))] {
		n.Require(left <= math.MaxUint16, "a left part of %d has more than 16 bits", left)
		a.dictionary = append(a.dictionary, uint16(left))
	}
	a.codes, a.rights = n.Child(0, codeType, n.Len), n.Child(1, rightType(n.DType), n.Len)
	var next int
	a.patches, next = toolkit.ReadPatches(n, 5, 2, codeType)
	n.Expect(0, next, next+1)
	return a, nil
}

func write(_ *array.Exec, a *alprd) (*wire.Parts, error) {
	dictionary := make([]uint64, len(a.dictionary))
	for i, left := range a.dictionary {
		dictionary[i] = uint64(left)
	}
	parts := &wire.Parts{
		Metadata: wire.Message{}.Count(1, a.rightBits).Count(2, len(dictionary)).Uints(3, dictionary).PType(4, a.codes.DType()),
		Children: []wire.Child{{Array: a.codes, Skip: []string{"vortex.dict"}}, {Array: a.rights, Skip: []string{"vortex.dict"}}},
	}
	a.patches.Write(parts, 5)
	return parts, nil
}

func (*alprd) Encoding() array.Encoding { return encoding }

func (a *alprd) Children() []array.Child {
	return a.patches.Children(array.Child{Name: "codes", Array: a.codes}, array.Child{Name: "rights", Array: a.rights})
}

func (a *alprd) Decode(x *array.Exec, rows array.Rows) (array.Array, error) {
	return array.DecodeFixed(x, a, rows)
}

func (a *alprd) DecodeValidity(x *array.Exec, rows array.Rows) (array.Validity, error) {
	return array.DecodeValidity(x, a.codes, rows)
}

func (a *alprd) DecodeInto(x *array.Exec, rows array.Rows, sink array.Sink) (array.Validity, error) {
	if a.patches != nil && deliver.IsDense(rows) {
		return deliver.Dense(x, a, rows, sink)
	}
	start, end := rows.Bounds()
	if !rows.IsRange() || rows.Len() <= partLen {
		return a.decodePart(x, rows, sink)
	}
	for from := start; from < end; {
		to := min(end, (from/partLen+1)*partLen)
		if _, err := a.decodePart(x, array.Range(from, to), deliver.After(sink, from-start, a.DType().Width())); err != nil {
			return array.Validity{}, err
		}
		from = to
	}
	return a.DecodeValidity(x, rows)
}

// partLen is how many codes stay in cache until their right parts come.
const partLen = 64 << 10

func (a *alprd) decodePart(x *array.Exec, rows array.Rows, sink array.Sink) (array.Validity, error) {
	codes, v, err := deliver.Values(x, a.codes, rows, 0)
	if err != nil {
		return v, err
	}
	defer x.Free(codes)
	exceptions, err := a.patches.Choose(x, rows)
	if err != nil {
		return v, err
	}
	defer exceptions.Free(x)
	var lefts []uint64
	if exceptions.Len() > 0 {
		if lefts, _, err = deliver.Words(x, a.patches.Values(), exceptions.Rows); err != nil {
			return v, err
		}
		defer x.Free(kernel.Bytes(lefts))
	}
	width, codeWidth, next := a.DType().Width(), a.codes.DType().Width(), 0
	table := make([]byte, len(a.dictionary)*width)
	for i, left := range a.dictionary {
		deliver.SetWord(table, width, i, uint64(left)<<a.rightBits)
	}
	_, err = sink.Map(x, a.rights, rows, width, func(at int, dst, rights []byte) error {
		n := len(dst) / width
		codes := codes[at*codeWidth:][:n*codeWidth]
		if !kernel.GatherXor(dst, table, width, codes, codeWidth, rights) {
			// The code of a null may be anything.
			if err := deliver.Lookup(dst, table, width, codes, codeWidth, v, at); err != nil {
				return err
			}
			subtle.XORBytes(dst, dst, rights)
		}
		for ; next < len(lefts) && exceptions.Rank(next) < at+n; next++ {
			i := exceptions.Rank(next) - at
			deliver.SetWord(dst, width, i, lefts[next]<<a.rightBits^deliver.Word(rights, width, i))
		}
		return nil
	})
	return v, err
}
