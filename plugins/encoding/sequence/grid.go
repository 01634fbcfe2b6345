package sequence

import (
	"math"
	"math/bits"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/deliver"
	"github.com/vortex/vortex/internal/intstats"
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
		Children: []wire.Child{{Array: a.places, Skip: []string{"dict", "grid"}}, {Array: a.points}},
	}, nil
}

// findPoints returns the shortest sequence that holds every value, or nil if it is too long.
func findPoints(in *registry.Input) *sequence {
	stats, dt := intstats.Of(in), in.Array.DType()
	step := stats.Step()
	if stats.Span/step >= maxPoints {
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
	stats := intstats.Of(in)
	size := 2*wire.NodeOverhead + 20 + stats.ValiditySize +
		intstats.PackedSize(n, bits.Len(uint(points.Len()-1)), placeType(points.Len()).Width())
	if whole, err := stats.Frame(x); err != nil || size+size/16 > whole.Size {
		return registry.Skip, err
	}
	return size, nil
}

func encodeGrid(x *array.Exec, in *registry.Input) (array.Array, error) {
	points := findPoints(in)
	if points == nil {
		return nil, nil
	}
	values, dt, ptype := in.Array.(array.Fixed), in.Array.DType(), placeType(points.Len())
	data, err := x.Alloc(values.Len(), ptype.Width())
	if err != nil {
		return nil, err
	}
	width, placeWidth, first, step := dt.Width(), ptype.Width(), points.first[0], points.step[0]
	mask := uint64(math.MaxUint64) >> (64 - 8*width)
	for i := range values.Len() {
		deliver.SetWord(data, placeWidth, i, (deliver.Word(values.Data(), width, i)-first)&mask/step)
	}
	places, err := array.NewFixed(ptype.DType().WithNullable(dt.Nullable()), data, values.Validity())
	return &grid{array.NewBase(dt, values.Len()), places, points}, err
}
