package decimal_test

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/test/nodetest"
	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/plugins/encoding/decimal"
	"github.com/vortex/vortex/plugins/plugintest"
)

func TestPlugin(t *testing.T) { plugintest.Run(t, decimal.Plugin()) }

func typeOf(precision, scale int) dtype.DType {
	return Must(dtype.Decimal(precision, scale)).AsNullable()
}

// stored returns a vortex.decimal node of values that are 1<<code bytes wide, with nulls at the given rows.
func stored(t *testing.T, code int, values []*big.Int, nulls ...int) *wire.Tree {
	var data []byte
	for _, v := range values {
		wide, fits := scalar.Int256FromBig(v)
		require.True(t, fits)
		data = wide.AppendBytes(data, 1<<code)
	}
	tree := &wire.Tree{ID: "vortex.decimal", Metadata: wire.Message{}.Count(1, code), Buffers: []wire.Buffer{{Bytes: data}}}
	tree.Children = nodetest.Plain(t, nodetest.Nullable(t, make([]int8, len(values)), nulls...)).Children
	return tree
}

func ints(values ...int64) (out []*big.Int) {
	for _, v := range values {
		out = append(out, big.NewInt(v))
	}
	return out
}

// plain returns the canonical array that a is, or that it widens.
func plain(a array.Array) *array.Decimal {
	if w, ok := a.(*array.Widen); ok {
		a = w.Child()
	}
	return a.(*array.Decimal)
}

func TestBuffersAreReusedWhereTheWidthAllows(t *testing.T) {
	for name, c := range map[string]struct {
		dt     dtype.DType
		code   int
		most   int64
		held   dtype.DType
		reused bool
	}{
		"canonical":              {typeOf(9, 2), 2, 5, typeOf(9, 2), true},
		"narrow and fitting":     {typeOf(9, 2), 0, 99, typeOf(2, 2), true},
		"too many digits for i8": {typeOf(9, 2), 0, 127, typeOf(3, 2), false},
		"no narrower width":      {typeOf(4, 0), 0, 127, typeOf(4, 0), false},
		"wider than canonical":   {typeOf(5, 1), 4, 9, typeOf(1, 1), false},
	} {
		tree := stored(t, c.code, ints(1, c.most))
		held := plain(nodetest.Read(t, tree, c.dt, 2))
		assert.Equal(t, c.held.String(), held.DType().String(), name)
		assert.Equal(t, c.reused, &held.Data()[0] == &tree.Buffers[0].Bytes[0], name)
	}
}

func TestACanonicalNodeIsNotScanned(t *testing.T) {
	x := Exec(t)
	a := nodetest.Read(t, stored(t, 2, ints(1, 1e9)), typeOf(9, 0), 2)
	assert.Equal(t, "1", Must(array.ScalarAt(x, a, 0)).String())

	_, err := array.ScalarAt(x, a, 1)
	require.ErrorIs(t, err, format.ErrCorrupt)
	_, _, err = compute.MinMax(x, a)
	require.ErrorIs(t, err, format.ErrCorrupt)
	_, err = compute.Sum(x, a)
	require.ErrorIs(t, err, format.ErrCorrupt)
}

func TestAnUnknownWidthIsRefused(t *testing.T) {
	tree := stored(t, 0, ints(1))
	tree.Metadata = wire.Message{}.Count(1, 6)
	require.ErrorContains(t, nodetest.Failure(t, tree, typeOf(9, 0), 1), "unknown decimal width 6")
}

// boundaries returns the values that fit width bytes and lie beside a power of ten or the end of a width.
func boundaries(width int) (values []*big.Int) {
	var edges []*big.Int
	for digits := range int64(dtype.MaxPrecision + 1) {
		edges = append(edges, new(big.Int).Exp(big.NewInt(10), big.NewInt(digits), nil))
	}
	for bits := uint(7); bits < 256; bits = 2*bits + 1 {
		edges = append(edges, new(big.Int).Lsh(big.NewInt(1), bits))
	}
	end := new(big.Int).Lsh(big.NewInt(1), uint(8*width-1))
	for _, edge := range edges {
		below := new(big.Int).Sub(edge, big.NewInt(1))
		for _, v := range []*big.Int{edge, below, new(big.Int).Neg(edge), new(big.Int).Neg(below)} {
			if v.CmpAbs(end) < 0 || v.Sign() < 0 && v.CmpAbs(end) == 0 {
				values = append(values, v)
			}
		}
	}
	return values
}

func TestEveryPrecisionWidthAndBoundary(t *testing.T) {
	r, registry := rand.New(rand.NewPCG(4, 4)), plugins.Default()
	for code := range 6 {
		values := boundaries(1 << code)
		for _, v := range values {
			// The value under the null is as extreme as any.
			tree := stored(t, code, []*big.Int{big.NewInt(0), OneOf(r, values...), v}, 1)
			digits := len(new(big.Int).Abs(v).String())
			for precision := 1; precision <= dtype.MaxPrecision; precision++ {
				dt := typeOf(precision, OneOf(r, -3, 0, 1, precision/2, precision))
				where := fmt.Sprintf("%s at width %d as %s", v, 1<<code, dt)
				x := Exec(t)
				a, err := wire.Read(x, registry, tree, dt, 3)
				if digits > precision {
					if err == nil {
						_, err = array.ScalarAt(x, a, 2)
					}
					require.ErrorIs(t, err, format.ErrCorrupt, where)
					continue
				}
				require.NoError(t, err, where)

				want := typeOf(max(1, dt.Scale(), digits), dt.Scale())
				if 1<<code == dt.Width() || want.Width() == dt.Width() {
					want = dt
				}
				held := plain(a)
				require.True(t, want.Equal(held.DType()), "%s is held as %s", where, held.DType())
				require.Equal(t, want.Width() == 1<<code, &held.Data()[0] == &tree.Buffers[0].Bytes[0], where)
				if want.Width() < 1<<code {
					require.Zero(t, held.Unscaled(1), where)
				}
				wide := Must(array.As[*array.Decimal](x, a, array.All(a)))
				require.Zero(t, v.Cmp(wide.Unscaled(2).Big()), where)
				require.Equal(t, 1, wide.Validity().NullCount(), where)
			}
		}
	}
}

func TestNarrowFilesFillAndSumAtTheFullWidth(t *testing.T) {
	x, dt := Exec(t), typeOf(39, 0)
	a := nodetest.Read(t, stored(t, 0, ints(1, 77), 1), dt, 2)
	assert.Equal(t, []string{"1", "1000"}, Strings(t, Must(compute.FillNull(x, a, Must(scalar.ParseDecimal(dt, "1000"))))))

	a = nodetest.Read(t, stored(t, 2, ints(999999999, 999999999, 999999999)), typeOf(9, 0), 3)
	assert.Equal(t, "2999999997", Must(compute.Sum(x, a)).String())
}

func TestByteParts(t *testing.T) {
	top := nodetest.Numbers[int16](t, -150, 9999)
	tree := &wire.Tree{ID: "vortex.decimal_byte_parts", Metadata: wire.Message{}.PType(1, dtype.I16.DType()), Children: []*wire.Tree{top}}
	parts := nodetest.Read(t, tree, typeOf(15, 2).AsNonNullable(), 2)
	narrow := Must(array.Step(Exec(t), parts, array.All(parts)))
	require.IsType(t, &array.Widen{}, narrow)
	assert.Same(t, &top.Buffers[0].Bytes[0], &plain(narrow).Data()[0])
	assert.Equal(t, []string{"-1.50", "99.99"}, Strings(t, narrow))
}
