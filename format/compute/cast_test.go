package compute_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
)

// caster runs casts in a test.
type caster struct {
	*testing.T
	x *array.Exec
}

func newCaster(t *testing.T) caster { return caster{t, array.NewExec(t.Context(), format.Limits{})} }

func (c caster) decimalType(precision, scale int) dtype.DType {
	dt, err := dtype.Decimal(precision, scale)
	require.NoError(c, err)
	return dt
}

func (c caster) decimal(precision, scale int, unscaled int64) scalar.Scalar {
	s, err := scalar.Exact(c.decimalType(precision, scale), scalar.Int256Of(unscaled))
	require.NoError(c, err)
	return s
}

func (c caster) composite(dt dtype.DType, items ...scalar.Scalar) scalar.Scalar {
	s, err := scalar.Composite(dt, items...)
	require.NoError(c, err)
	return s
}

func (c caster) text(a array.Array, err error) string {
	if err != nil {
		require.ErrorIs(c, err, format.ErrInvalid)
		return "refused"
	}
	values, err := array.Scalars(c.x, a)
	require.NoError(c, err)
	return fmt.Sprint(values)
}

func (c caster) cast(to dtype.DType, values ...scalar.Scalar) string {
	a, err := builder.FromScalars(c.x, values[0].DType(), values...)
	require.NoError(c, err)
	if a, err = compute.Cast(c.x, a, to); err == nil {
		require.True(c, a.DType().Equal(to), "%s is not %s", a.DType(), to)
	}
	return c.text(a, err)
}

func TestCastFlatValues(t *testing.T) {
	c := newCaster(t)
	f16, f32, f64 := dtype.F16.DType(), dtype.F32.DType(), dtype.F64.DType()
	for _, test := range []struct {
		from scalar.Scalar
		to   dtype.DType
		want string
	}{
		{scalar.Of[uint8](200), dtype.I16.DType(), "[200]"},
		{scalar.Of[uint8](200), dtype.I8.DType(), "refused"},
		{scalar.Of[int8](-1), dtype.U64.DType(), "refused"},
		{scalar.Of[uint64](math.MaxUint64), c.decimalType(22, 2), "[18446744073709551615.00]"},
		{scalar.Of[int64](math.MinInt64), c.decimalType(20, 1), "[-9223372036854775808.0]"},
		{scalar.Of(2.5), dtype.I32.DType(), "refused"},
		{scalar.Of(2.5), c.decimalType(2, 1), "[2.5]"},
		{scalar.Of(math.NaN()), dtype.I32.DType(), "refused"},
		{scalar.Of(float64(1 << 63)), dtype.U64.DType(), "[9223372036854775808]"},
		{scalar.Of(1e300), f32, "refused"},
		{scalar.Of(math.Inf(-1)), f16, "[-Inf]"},
		{scalar.Of(2049.0000000001), f16, "[2050]"},
		{scalar.Of[int64](1<<60 + 1<<36 + 1), f32, "[1.1529216e+18]"},
		{c.decimal(10, 2, -5), f64, "[-0.05]"},
		{c.decimal(76, 39, 1), f64, "[1e-39]"},
		{c.decimal(5, -5, 1), f64, "[100000]"},
		{c.decimal(5, 2, 150), c.decimalType(2, 1), "[1.5]"},
		{c.decimal(5, 2, 155), c.decimalType(9, 1), "refused"},
		{c.decimal(5, 0, 100), c.decimalType(2, 0), "refused"},
		{scalar.Binary([]byte("é")), dtype.UTF8(), `["é"]`},
		{scalar.Binary([]byte{0xff}), dtype.UTF8(), "refused"},
		{scalar.Null(f32), dtype.I8.DType().AsNullable(), "[null]"},
		{scalar.Null(f32), f32, "refused"},
		{scalar.Null(dtype.Null()), dtype.UTF8().AsNullable(), "[null]"},
		{scalar.Bool(true), dtype.UTF8(), "refused"},
		{scalar.Of(1.0), dtype.Opaque("example.metres", nil, f64), "refused"},
	} {
		assert.Equal(t, test.want, c.cast(test.to, test.from), "%s to %s", test.from, test.to)
	}
}

func TestCastDecimalsRoundAsParsingDoes(t *testing.T) {
	c, random := newCaster(t), rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		from := c.decimal(40, random.IntN(45)-10, int64(random.Uint64())>>random.IntN(60))
		for _, to := range []dtype.PType{dtype.F32, dtype.F64} {
			want, err := strconv.ParseFloat(from.String(), 8*to.Width())
			require.NoError(t, err)
			got, err := compute.CastScalar(c.x, from, to.DType())
			require.NoError(t, err)
			require.Equal(t, math.Float64bits(want), math.Float64bits(got.Float()), "%s to %s", from, to)
		}
	}
}

func TestCastNestedValues(t *testing.T) {
	c := newCaster(t)
	wide, narrow := dtype.I64.DType().AsNullable(), dtype.I8.DType()
	row := func(dt dtype.DType) dtype.DType { return dtype.Struct(dtype.Field{Name: "a", DType: dt}).AsNullable() }
	one, big := scalar.Of[int64](1), scalar.Of[int64](1000)

	assert.Equal(t, "[{a: 1} null]", c.cast(row(narrow), c.composite(row(wide), one), scalar.Null(row(wide))))
	assert.Equal(t, "refused", c.cast(row(narrow), c.composite(row(wide), scalar.Null(wide))))
	assert.Equal(t, "refused", c.cast(dtype.Struct(dtype.Field{Name: "b", DType: wide}), c.composite(row(wide), one)))

	list, pairs := dtype.List(wide).AsNullable(), dtype.FixedSizeList(narrow, 2).AsNullable()
	assert.Equal(t, "[null [1, 1]]", c.cast(pairs, scalar.Null(list), c.composite(list, one, one)))
	assert.Equal(t, "refused", c.cast(pairs, c.composite(list, one)))
	assert.Equal(t, "refused", c.cast(dtype.List(narrow), c.composite(list, big)))
	assert.Equal(t, "[null [0, 0]]", c.cast(list, scalar.Null(pairs), scalar.Zero(pairs)))

	hidden, err := array.NewStruct(row(dtype.I64.DType()), 2, []array.Array{array.FromSlice([]int64{1, 1000})},
		array.ValidWhere(array.PackBools([]bool{true, false})))
	require.NoError(t, err)
	assert.Equal(t, "[{a: 1} null]", c.text(compute.Cast(c.x, hidden, row(narrow))))
}

func TestFillNullReachesBeyondNarrowStorage(t *testing.T) {
	c := newCaster(t)
	a, err := array.NarrowDecimal(c.x, c.decimalType(39, 0).AsNullable(), []byte{1, 0}, 1, array.ValidWhere(array.PackBools([]bool{true, false})))
	require.NoError(t, err)
	assert.Equal(t, "[1 1000]", c.text(compute.FillNull(c.x, a, c.decimal(39, 0, 1000))))

	nulls := builder.NewConstant(scalar.Null(dtype.Binary()), 2)
	assert.Equal(t, "[0x07 0x07]", c.text(compute.FillNull(c.x, nulls, scalar.Binary([]byte{7}))))
}
