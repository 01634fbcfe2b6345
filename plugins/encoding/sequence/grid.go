package sequence

import (
	"math/bits"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/plugins/internal/intstats"
	"github.com/vortex/vortex/plugins/toolkit"
	"github.com/vortex/vortex/registry"
)

const (
	dictID       format.WireID  = "vortex.dict"
	gridEncoding array.Encoding = "grid"

	// maxPoints bounds the values that a reader has to spell out.
	maxPoints = 1 << 16
)

// grid is integers as places in a sequence. That divides out a common step, and lets
// an array too short for a packed block take one or two bytes for a value.
type grid struct {
	array.Base
	places array.Array
	points *sequence
}

func (*grid) Encoding() array.Encoding { return gridEncoding }

func (a *grid) Children() []array.Child {
	return []array.Child{{Name: "places", Array: a.places}, {Name: "points", Array: a.points}}
}

func (a *grid) Decode(x *array.Exec, rows array.Rows) (array.Array, error) {
	return compute.Take(x, a.points, array.Select(a.places, rows))
}

// writeGrid gives the places the nullability of the whole, as every release assumes.
func writeGrid(_ *array.Exec, a *grid) (*wire.Parts, error) {
	return &wire.Parts{
		Metadata: wire.Message{}.Count(1, a.points.Len()).PType(2, a.places.DType()),
		Children: []wire.Child{{Array: a.places, Skip: []string{"vortex.dict", "vortex.sequence"}}, {Array: a.points}},
	}, nil
}

// findPoints returns the shortest sequence that seems to hold every value, or nil if it is too long.
func findPoints(in *registry.Input) *sequence {
	stats, dt := toolkit.StatsOf(in), in.Array.DType()
	step := stats.Step()
	if !isAllowed(in) || stats.Span/step >= maxPoints {
		return nil
	}
	points := &sequence{array.NewBase(dt, int(stats.Span/step)+1), scalar.FromBits(dt, stats.Least).Int256(), scalar.Int256{step}}
	if !points.isPortable() {
		return nil
	}
	return points
}

func placeType(points int) dtype.PType {
	if points <= 1<<8 {
		return dtype.U8
	}
	return dtype.U16
}

func estimateGrid(x *array.Exec, in *registry.Input) (int, error) {
	n, points := in.Array.Len(), findPoints(in)
	// Spelling out the points must not take far longer than decoding the rows.
	if points == nil || points.Len() > max(n, maxPoints/4) {
		return registry.Skip, nil
	}
	stats := toolkit.StatsOf(in)
	size := 2*wire.NodeOverhead + 20 + stats.ValiditySize +
		toolkit.PackedSize(n, bits.Len(uint(points.Len()-1)), placeType(points.Len()).Width())
	if whole, err := intstats.Of(in).Frame(x); err != nil || size+size/16 > whole.Size {
		return registry.Skip, err
	}
	return size, nil
}

func encodeGrid(x *array.Exec, in *registry.Input) (array.Array, error) {
	points := findPoints(in)
	if points == nil {
		return nil, nil
	}
	values, dt := in.Array.(array.Fixed), in.Array.DType()
	wide, err := array.Make[uint16](x, values.Len())
	if err != nil {
		return nil, err
	}
	var onGrid bool
	switch dt.Width() {
	case 1:
		onGrid = place(wide, values.Data(), points)
	case 2:
		onGrid = place(wide, array.Values[uint16](values), points)
	case 4:
		onGrid = place(wide, array.Values[uint32](values), points)
	default:
		onGrid = place(wide, array.Values[uint64](values), points)
	}
	if !onGrid {
		return nil, nil
	}
	ptype, data := placeType(points.Len()), kernel.Bytes(wide)
	kernel.Narrow(data, ptype.Width(), data, 2)
	places, err := array.NewFixed(ptype.DType().WithNullable(dt.Nullable()), data[:values.Len()*ptype.Width()], values.Validity())
	return &grid{array.NewBase(dt, values.Len()), places, points}, err
}

// place finds each value among the points, and reports whether all are there. It divides
// by multiplying with the step's inverse modulo 2^64, which sends the multiples of the
// step to their quotients and every other number beyond those.
func place[T kernel.Unsigned](dst []uint16, values []T, points *sequence) bool {
	twos := bits.TrailingZeros64(points.step[0])
	odd := points.step[0] >> twos
	inverse := odd
	for odd*inverse != 1 {
		inverse *= 2 - odd*inverse // Newton's step doubles the bits that are right
	}
	first, greatest, dst := T(points.first[0]), uint64(0), dst[:len(values)]
	for i, v := range values {
		quotient := bits.RotateLeft64(uint64(v-first)*inverse, -twos)
		dst[i], greatest = uint16(quotient), max(greatest, quotient)
	}
	return greatest < uint64(points.Len())
}
