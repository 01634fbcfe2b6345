// Package sequence stores integers that rise or fall by a fixed step.
//
//	vortex.sequence
//	  metadata  1: the first value, 2: the step, each as a scalar
//
// There are no nulls, and the last value is within the type. The step may be signed
// when the type is not.
//
// The scheme "grid" is for integers that come from a sequence in any order. It writes
// a vortex.dict whose values are that sequence.
package sequence

import (
	"bytes"
	"math/bits"
	"sort"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/internal/support/quirk"
	"github.com/vortex/vortex/plugins/internal/deliver"
	"github.com/vortex/vortex/registry"
)

const (
	id       format.WireID  = "vortex.sequence"
	encoding array.Encoding = "sequence"
)

// Plugin returns the reader, the writers and the schemes "sequence" and "grid".
func Plugin() registry.Plugin {
	return registry.Plugin{
		Name:    "sequence",
		Readers: []registry.Reader{{ID: id, Read: read}},
		Writers: []registry.Writer{registry.WriterOf(encoding, id, write), registry.WriterOf(gridEncoding, dictID, writeGrid)},
		Schemes: []registry.Scheme{
			{Name: "sequence", IDs: []format.WireID{id}, Accepts: dtype.DType.IsInteger, Estimate: estimate, Encode: encode},
			{
				Name: "grid", IDs: []format.WireID{id, dictID}, Accepts: dtype.DType.IsInteger, Estimate: estimateGrid, Encode: encodeGrid,
				// It is stored as a dictionary, but gains on distinct values too.
				Produces: []format.WireID{id},
			},
		},
	}
}

type sequence struct {
	array.Base
	first, step scalar.Int256
}

func read(_ *array.Exec, n *wire.Node) (array.Array, error) {
	n.Expect(0, 0, 0)
	n.RequireDType(n.DType.IsInteger(), "not an integer type")
	m := n.Fields()
	first := n.Scalar(m.Bytes(1), n.DType.AsNonNullable())
	step, err := wire.DecodeScalar(m.Bytes(2), dtype.I64.DType())
	if err != nil {
		step = n.Scalar(m.Bytes(2), dtype.U64.DType())
	}
	if n.Err() != nil {
		return nil, n.Err()
	}
	a := &sequence{array.NewBase(n.DType, n.Len), first.Int256(), step.Int256()}
	if !a.holds(a.first.Add(a.reach())) {
		return nil, format.Corruptf("%d steps of %s from %s leave %s", n.Len, a.step, a.first, n.DType)
	}
	return a, nil
}

// reach returns the last value less the first, without wrapping.
func (a *sequence) reach() scalar.Int256 {
	size := a.step
	if a.falls() {
		size = size.Neg()
	}
	hi, lo := bits.Mul64(size[0], uint64(max(0, a.Len()-1)))
	if a.falls() {
		return scalar.Int256{lo, hi}.Neg()
	}
	return scalar.Int256{lo, hi}
}

func (a *sequence) falls() bool { return a.step.Cmp(scalar.Int256{}) < 0 }

func (a *sequence) holds(v scalar.Int256) bool {
	lo, hi := scalar.Bounds(a.DType())
	return lo.Cmp(v) <= 0 && v.Cmp(hi) <= 0
}

// isPortable reports whether every release reads a: early ones do all the arithmetic in its type.
func (a *sequence) isPortable() bool {
	return a.Len() > 0 && a.holds(a.step) && a.holds(a.reach()) && a.holds(scalar.Int256Of(int64(a.Len()-1)))
}

func write(_ *array.Exec, a *sequence) (*wire.Parts, error) {
	if !a.isPortable() {
		return nil, nil
	}
	first, step := scalar.FromBits(a.DType(), a.first[0]), scalar.FromBits(a.DType(), a.step[0])
	return &wire.Parts{Metadata: wire.Message{}.Bytes(1, wire.EncodeScalar(first)).Bytes(2, wire.EncodeScalar(step))}, nil
}

func estimate(_ *array.Exec, in *registry.Input) (int, error) {
	if detect(in) == nil {
		return registry.Skip, nil
	}
	return wire.NodeOverhead + 12, nil
}

func encode(_ *array.Exec, in *registry.Input) (array.Array, error) {
	if a := detect(in); a != nil {
		return a, nil
	}
	return nil, nil
}

// isAllowed keeps a nullable sequence from early releases, which abort on one. They
// also read the codes of a nullable dictionary as nullable, so what could be codes is kept from them too.
func isAllowed(in *registry.Input) bool {
	dt := in.Array.DType()
	couldBeCodes := dt.PType().IsUnsigned() && dt.Width() <= 2
	return !dt.Nullable() && !couldBeCodes || !quirk.NullableSequence.Affects(in.Target.OldestReader())
}

// detect returns the input as a sequence, or nil if it is none.
func detect(in *registry.Input) *sequence {
	return registry.Memo(in, func() *sequence {
		values, dt := in.Array.(array.Fixed), in.Array.DType()
		data, width := values.Data(), dt.Width()
		at := func(i int) scalar.Int256 { return scalar.FromBits(dt, deliver.Word(data, width, i)).Int256() }
		a := &sequence{array.NewBase(dt, values.Len()), at(0), at(min(1, values.Len()-1)).Add(at(0).Neg())}
		if !isAllowed(in) || !values.Validity().AllValid() || a.first.Add(a.reach()) != at(a.Len()-1) || !a.isPortable() {
			return nil
		}
		expected := make([]byte, min(len(data), array.PieceLen*width))
		for i := 0; i < a.Len(); i += array.PieceLen {
			piece := data[i*width : min(a.Len(), i+array.PieceLen)*width]
			kernel.Ramp(expected, width, a.word(i), a.step[0])
			if !bytes.HasPrefix(expected, piece) {
				return nil
			}
		}
		return a
	})
}

func (*sequence) Encoding() array.Encoding { return encoding }

func (a *sequence) word(row int) uint64 { return a.first[0] + uint64(row)*a.step[0] }

func (a *sequence) at(row int) scalar.Scalar { return scalar.FromBits(a.DType(), a.word(row)) }

func (a *sequence) Decode(x *array.Exec, rows array.Rows) (array.Array, error) {
	return array.DecodeFixed(x, a, rows)
}

func (*sequence) DecodeValidity(*array.Exec, array.Rows) (array.Validity, error) {
	return array.Validity{}, nil
}

func (a *sequence) DecodeInto(x *array.Exec, rows array.Rows, sink array.Sink) (array.Validity, error) {
	if deliver.IsDense(rows) {
		return deliver.Dense(x, a, rows, sink)
	}
	width, add := a.DType().Width(), sink.Add
	sink.Add = 0
	if rows.IsRange() {
		start, _ := rows.Bounds()
		return array.Validity{}, sink.Fill(x, rows.Len(), width, func(at int, dst []byte) error {
			kernel.Ramp(dst, width, a.word(start+at)+add, a.step[0])
			return nil
		})
	}
	return array.Validity{}, deliver.Whole(x, sink, rows.Len(), width, func(dst []byte) error {
		i := 0
		for row := range rows.All() {
			deliver.SetWord(dst, width, i, a.word(row)+add)
			i++
		}
		return nil
	})
}

// Match finds the one stretch of rows that an interval holds.
func (a *sequence) Match(x *array.Exec, rows array.Rows, p *array.Predicate) (array.Bitmap, bool, error) {
	lo, hi, ok := p.IntRange(a.DType())
	if !ok {
		return array.Bitmap{}, false, nil
	}
	direction := 1
	if a.falls() {
		lo, hi, direction = hi, lo, -1
	}
	start := sort.Search(a.Len(), func(row int) bool { return a.at(row).Int256().Cmp(lo)*direction >= 0 })
	end := sort.Search(a.Len(), func(row int) bool { return a.at(row).Int256().Cmp(hi)*direction > 0 })
	matches, err := array.NewBitmap(x, rows.Len())
	if err != nil {
		return matches, true, err
	}
	matches.Fill(0, rows.Len(), p.Negated())
	matches.Fill(rows.Clip(0, start).Len(), rows.Clip(0, end).Len(), !p.Negated())
	return matches, true, nil
}

func (a *sequence) MinMax(*array.Exec) (lo, hi scalar.Scalar, ok bool, err error) {
	if a.Len() == 0 {
		return scalar.Null(a.DType()), scalar.Null(a.DType()), true, nil
	}
	lo, hi = a.at(0), a.at(a.Len()-1)
	if a.falls() {
		lo, hi = hi, lo
	}
	return lo, hi, true, nil
}
