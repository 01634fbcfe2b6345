package scalar_test

import (
	"hash/maphash"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	. "github.com/vortex/vortex/internal/test/testkit"
)

func TestDecimalsPrintAndParseExactly(t *testing.T) {
	for _, c := range []struct {
		precision, scale int
		unscaled         int64
		text             string
	}{{10, 2, -5, "-0.05"}, {5, -5, 1, "100000"}, {5, -5, 0, "0"}, {2, 2, 99, "0.99"}, {76, 20, 1, "0.00000000000000000001"}} {
		dt := Must(dtype.Decimal(c.precision, c.scale))
		assert.Equal(t, c.text, Must(scalar.Exact(dt, scalar.Int256Of(c.unscaled))).String())
		assert.Equal(t, scalar.Int256Of(c.unscaled), Must(scalar.ParseDecimal(dt, c.text)).Int256())
	}
	for _, bad := range []string{"0.005", "1e7", "1/2", "0x10", "", "1e999999999"} {
		_, err := scalar.ParseDecimal(Must(dtype.Decimal(9, 2)), bad)
		assert.Error(t, err, bad)
	}
}

func TestInt256AgreesWithBigIntegers(t *testing.T) {
	Seeded(t, 4, func(t *testing.T, r *rand.Rand) {
		random := func() *big.Int {
			v := new(big.Int).Lsh(big.NewInt(r.Int64()-r.Int64()), r.UintN(180))
			return v.Add(v, big.NewInt(r.Int64N(3)-1))
		}
		for range 500 {
			a, b := random(), random()
			x, _ := scalar.Int256FromBig(a)
			y, _ := scalar.Int256FromBig(b)
			require.Equal(t, a.Cmp(b), x.Cmp(y))
			require.Equal(t, new(big.Int).Sub(a, b).String(), x.Add(y.Neg()).String())
			require.Len(t, new(big.Int).Abs(a).String(), x.Digits())
			require.Equal(t, x, scalar.Int256FromBytes(x.AppendBytes(nil, 32)))
		}
	})
}

func TestFloatsCompareByValueAndAreIdenticalByBits(t *testing.T) {
	zero, negative, nan := scalar.Of(0.0), scalar.Of(math.Copysign(0, -1)), scalar.Of(math.NaN())
	assert.Zero(t, Must(scalar.Compare(zero, negative)))
	assert.False(t, zero.Identical(negative))
	assert.Zero(t, Must(scalar.Compare(nan, nan)))
	assert.Equal(t, 1, Must(scalar.Compare(nan, scalar.Of(math.Inf(1)))))

	_, err := scalar.Compare(zero, scalar.Of[int64](0))
	require.ErrorIs(t, err, format.ErrInvalid)
}

func TestHashAgreesWithIdentical(t *testing.T) {
	seed := maphash.MakeSeed()
	Seeded(t, 50, func(t *testing.T, r *rand.Rand) {
		dt := RandomDType(r, 2)
		a, b := RandomValue(r, dt), RandomValue(r, dt)
		assert.Equal(t, a.Identical(b), a.Hash(seed) == b.Hash(seed), "%s and %s", a, b)
		assert.Equal(t, a.Hash(seed), Must(a.As(dt.AsNullable())).Hash(seed))
	})
}

func TestFixedBytesAreTheListsOfTheirItems(t *testing.T) {
	for _, size := range []int{0, 3, 64, 65} {
		dt, data, items := dtype.FixedSizeList(dtype.U8.DType(), uint32(size)), make([]byte, size), make([]scalar.Scalar, size)
		for i := range data {
			data[i], items[i] = byte(200-i), scalar.Of(byte(200-i))
		}
		value := Must(scalar.FixedBytes(dt, data))
		assert.True(t, value.Identical(Must(scalar.Composite(dt, items...))))
		assert.ElementsMatch(t, items, value.Items())
		assert.Equal(t, min(size, 1), Must(scalar.Compare(value, scalar.Zero(dt))))
		assert.True(t, scalar.Zero(dt).Identical(Must(scalar.FixedBytes(dt, make([]byte, size)))))
		_, err := scalar.FixedBytes(dt, append(data, 1))
		require.ErrorIs(t, err, format.ErrInvalid)
	}
	assert.Equal(t, "[1, 255]", Must(scalar.FixedBytes(dtype.FixedSizeList(dtype.U8.DType(), 2), []byte{1, 255})).String())
}
