package zoned

import (
	"math"

	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
)

// boundBytes is the length to which bounds of text and binary are cut.
const boundBytes = 64

func boundColumn(dt dtype.DType, bound func(*compute.Stats) *scalar.Scalar) column {
	c := column{dt: dt.AsNullable()}
	if compute.HasBounds(dt) {
		c.load = func(s *compute.Stats, v scalar.Scalar) { *bound(s) = v }
		c.store = func(s compute.Stats) (scalar.Scalar, error) { return *bound(&s), nil }
	}
	return c
}

func minColumn(dt dtype.DType) column {
	return boundColumn(dt, func(s *compute.Stats) *scalar.Scalar { return &s.Min })
}

func maxColumn(dt dtype.DType) column {
	return boundColumn(dt, func(s *compute.Stats) *scalar.Scalar { return &s.Max })
}

// boundedMaxColumn is a maximum with a flag for when no short value is above the real one.
func boundedMaxColumn(dt dtype.DType) column {
	state := dtype.Struct(dtype.Field{Name: "bound", DType: dt.AsNullable()}, dtype.Field{Name: "unknown", DType: dtype.Bool()}).AsNullable()
	return column{
		dt: state,
		load: func(s *compute.Stats, v scalar.Scalar) {
			if !v.Items()[1].Bool() && compute.HasBounds(dt) {
				s.Max = v.Items()[0]
			}
		},
		store: func(s compute.Stats) (scalar.Scalar, error) {
			if s.Nulls == s.Rows {
				return scalar.Null(state), nil
			}
			return scalar.Composite(state, s.Max, scalar.Bool(s.Max.IsNull()))
		},
	}
}

func countColumn(count func(*compute.Stats) *int64) column {
	return column{
		dt: dtype.U64.DType().AsNullable(),
		load: func(s *compute.Stats, v scalar.Scalar) {
			if v.Bits() <= uint64(s.Rows) {
				*count(s) = int64(min(v.Bits(), math.MaxInt64))
			}
		},
		store: func(s compute.Stats) (scalar.Scalar, error) { return scalar.Of(uint64(*count(&s))), nil },
	}
}

func nullsColumn() column { return countColumn(func(s *compute.Stats) *int64 { return &s.Nulls }) }
func nansColumn() column  { return countColumn(func(s *compute.Stats) *int64 { return &s.NaNs }) }

// wanted says which statistics we write for dt.
func wanted(dt dtype.DType) (bounds, nans, nulls bool) {
	// An extension type may not admit a cut bound, and says nothing of NaN.
	storage := dt.Storage()
	bounds = compute.HasBounds(dt) && (!dt.HasStorage() || !storage.IsBytes() && !storage.IsFloat())
	return bounds, dt.IsFloat(), dt.Nullable() && dt.Kind() != dtype.KindNull
}
