// Package frame stores integers as their distance from a base: a frame of reference.
//
//	fastlanes.for
//	  metadata  the base, as a scalar
//	  child     each value less the base, with wrapping; it holds the validity
//
// Rust Vortex filters on the child, so the base that we write is never above a value.
// The child has the array's dtype. In early releases it had the unsigned one of that width.
//
// The scheme "piecewise" gives each stretch of a drifting array a frame of its own,
// under a vortex.chunked.
package frame

import (
	"errors"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/plugins/encoding/bitpacked"
	"github.com/vortex/vortex/plugins/internal/deliver"
	"github.com/vortex/vortex/plugins/internal/intstats"
	"github.com/vortex/vortex/registry"
)

const (
	id       format.WireID  = "fastlanes.for"
	encoding array.Encoding = "for"
)

// Plugin returns the reader, the writer and the schemes "for" and "piecewise".
func Plugin() registry.Plugin {
	return registry.Plugin{
		Name:    "for",
		Readers: []registry.Reader{{ID: id, Read: read}},
		Writers: []registry.Writer{registry.WriterOf(encoding, id, write)},
		Schemes: []registry.Scheme{
			{
				Name: "for", IDs: []format.WireID{id, "fastlanes.bitpacked"}, Produces: []format.WireID{id},
				Accepts: dtype.DType.IsInteger, Estimate: estimate, Encode: encode,
			},
			{
				Name: "piecewise", IDs: []format.WireID{id, "fastlanes.bitpacked", "vortex.chunked", "vortex.constant"},
				Accepts: dtype.DType.IsInteger, Estimate: estimatePieces, Encode: encodePieces, Produces: []format.WireID{id},
			},
		},
	}
}

type framed struct {
	array.Base
	base      scalar.Scalar
	distances array.Array
}

func read(x *array.Exec, n *wire.Node) (array.Array, error) {
	n.Expect(0, 1, 1)
	n.RequireDType(n.DType.IsInteger(), "not an integer type")
	a := &framed{Base: array.NewBase(n.DType, n.Len), base: n.Scalar(n.Metadata, n.DType.AsNonNullable())}
	if n.Err() != nil {
		return nil, n.Err()
	}
	trial := *n
	a.distances = trial.Child(0, n.DType, n.Len)
	if !n.DType.PType().IsSigned() || !errors.Is(trial.Err(), format.ErrCorrupt) {
		return a, trial.Err()
	}
	// An old child can hold scalars that only the unsigned type has room for. The
	// charge keeps nested second tries from taking exponential time.
	const retryCost = 1 << 20
	if err := x.Reserve(1, retryCost); err != nil {
		return nil, trial.Err()
	}
	a.distances = n.Child(0, n.DType.PType().Unsigned().DType().WithNullable(n.DType.Nullable()), n.Len)
	return a, nil
}

func write(_ *array.Exec, a *framed) (*wire.Parts, error) {
	if !a.distances.DType().Equal(a.DType()) {
		return nil, nil
	}
	// Early releases read the child as unsigned, which only a plain or packed one survives.
	child := wire.Child{Array: a.distances, Keep: a.DType().PType().IsSigned()}
	return &wire.Parts{Metadata: wire.EncodeScalar(a.base), Children: []wire.Child{child}}, nil
}

func (*framed) Encoding() array.Encoding { return encoding }

func (a *framed) Children() []array.Child {
	return []array.Child{{Name: "distances", Array: a.distances}}
}

func (a *framed) Decode(x *array.Exec, rows array.Rows) (array.Array, error) {
	return array.DecodeFixed(x, a, rows)
}

func (a *framed) DecodeInto(x *array.Exec, rows array.Rows, sink array.Sink) (array.Validity, error) {
	sink.Add += a.base.Int256()[0]
	return array.DecodeInto(x, a.distances, rows, sink)
}

func (a *framed) DecodeValidity(x *array.Exec, rows array.Rows) (array.Validity, error) {
	return array.DecodeValidity(x, a.distances, rows)
}

// Match answers when the whole frame is on one side of p. Otherwise there is
// nothing to gain, as unpacking adds the base for free.
func (a *framed) Match(x *array.Exec, rows array.Rows, p *array.Predicate) (array.Bitmap, bool, error) {
	child, ok := a.distances.(deliver.Bounded)
	if !ok {
		return array.Bitmap{}, false, nil
	}
	ceiling, ok := child.Ceiling()
	greatest := a.base.Int256().Add(scalar.Int256{ceiling})
	if _, limit := scalar.Bounds(a.DType()); !ok || greatest.Cmp(limit) > 0 {
		return array.Bitmap{}, false, nil
	}
	return deliver.MatchWithin(x, a, rows, p, a.base.Int256(), greatest)
}

func estimate(x *array.Exec, in *registry.Input) (int, error) {
	plan, err := intstats.Of(in).Frame(x)
	if err != nil || plan.Base == 0 {
		return registry.Skip, err
	}
	return plan.Size, nil
}

func encode(x *array.Exec, in *registry.Input) (array.Array, error) {
	stats := intstats.Of(in)
	plan, err := stats.Frame(x)
	if err != nil || plan.Bits == 8*in.Array.DType().Width() {
		return nil, err
	}
	return pack(x, stats.Array, plan.Base, plan.Bits)
}

func pack(x *array.Exec, a array.Fixed, base uint64, bits int) (array.Array, error) {
	dt := a.DType()
	distances, err := bitpacked.Pack(x, a, base, bits)
	return &framed{array.NewBase(dt, a.Len()), scalar.FromBits(dt.AsNonNullable(), base), distances}, err
}
