package testkit

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/plugins/exttype/temporal"
)

// Seeded runs f as a subtest for each of n seeds, which names it. Under -short it takes fewer.
func Seeded(t *testing.T, n int, f func(t *testing.T, r *rand.Rand)) {
	t.Helper()
	if testing.Short() {
		n = min(n, max(n/5, 5))
	}
	for seed := range uint64(n) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) { f(t, rand.New(rand.NewPCG(seed, 0))) })
	}
}

// OneOf returns one of its arguments.
func OneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// RandomDType returns a dtype that nests at most depth deep.
func RandomDType(r *rand.Rand, depth int) dtype.DType {
	child := func() dtype.DType { return RandomDType(r, depth-1) }
	var dt dtype.DType
	switch kind := r.IntN(9 + 4*min(depth, 1)); kind {
	case 0:
		dt = dtype.Bool()
	case 1, 2, 3:
		dt = dtype.PType(r.IntN(int(dtype.F64) + 1)).DType()
	case 4:
		precision := OneOf(r, 2, 4, 9, 15, 18, 30, 38, 60)
		dt = Must(dtype.Decimal(precision, r.IntN(4)-1))
	case 5, 6:
		dt = dtype.UTF8()
	case 7:
		dt = OneOf(r, dtype.Binary(), dtype.Binary(), dtype.Null())
	case 8:
		dt = Must(temporal.Timestamp(temporal.Seconds, ""))
	case 9:
		dt = dtype.Struct(dtype.Field{Name: "a", DType: child()}, dtype.Field{Name: "b", DType: child()})
	case 10:
		dt = dtype.List(child())
	case 11:
		dt = dtype.FixedSizeList(child(), r.Uint32N(3))
	default:
		dt = Must(dtype.Map(dtype.UTF8(), child(), false))
	}
	return dt.WithNullable(r.IntN(2) == 0)
}

// RandomValue returns a value of dt, often an extreme one.
func RandomValue(r *rand.Rand, dt dtype.DType) scalar.Scalar {
	if dt.Kind() == dtype.KindNull || dt.Nullable() && r.IntN(5) == 0 {
		return scalar.Null(dt)
	}
	var v scalar.Scalar
	switch {
	case dt.HasStorage():
		v = Must(scalar.Wrap(dt, RandomValue(r, dt.Storage().AsNonNullable())))
	case dt.Kind() == dtype.KindBool:
		v = scalar.Bool(r.IntN(2) == 0)
	case dt.IsFloat():
		v = scalar.Float(dt, OneOf(r, math.NaN(), math.Inf(1), math.Inf(-1), 0, math.Copysign(0, -1),
			r.NormFloat64(), float64(r.IntN(2000)-1000)/100, float64(r.IntN(2000))/100, float64(r.IntN(20))))
	case dt.Width() > 0:
		lo, hi := scalar.Bounds(dt)
		var err error
		if v, err = scalar.Exact(dt, OneOf(r, lo, hi, scalar.Int256Of(r.Int64N(200)-100), scalar.Int256Of(r.Int64N(20)),
			scalar.Int256Of(r.Int64N(5000)), scalar.Int256Of(r.Int64()>>r.IntN(64)))); err != nil {
			return RandomValue(r, dt)
		}
	case dt.IsBytes():
		var text strings.Builder
		for range OneOf(r, 0, 1, 2, 3, 5, 30) {
			text.WriteString(OneOf(r, "a", "ab", "the ", "z", "%", "_", "é", "～", "😀", "special", "\U0010FFFF"))
		}
		if v = scalar.Binary([]byte(text.String())); dt.Kind() == dtype.KindUTF8 {
			v = Must(scalar.UTF8(text.String()))
		}
	default:
		v = Must(scalar.Composite(dt, randomItems(r, dt)...))
	}
	return Must(v.As(dt))
}

func randomItems(r *rand.Rand, dt dtype.DType) (items []scalar.Scalar) {
	for _, f := range dt.Fields() {
		items = append(items, RandomValue(r, f.DType))
	}
	n := dt.ListSize()
	if dt.Kind() == dtype.KindList {
		n = r.IntN(4)
	}
	for range n {
		items = append(items, RandomValue(r, dt.Elem()))
	}
	return items
}

// RandomValues returns n values of dt in some shape: constant, in runs, of few kinds, sparse, sorted, or none.
func RandomValues(r *rand.Rand, dt dtype.DType, n int) []scalar.Scalar {
	pool := make([]scalar.Scalar, OneOf(r, 1, 2, 5, 40, max(n, 1)))
	for i := range pool {
		pool[i] = RandomValue(r, dt)
	}
	values, stay, common := make([]scalar.Scalar, n), OneOf(r, 0, 0, 0.8, 0.99), OneOf(r, 0, 0, 0.97)
	for i := range values {
		switch values[i] = OneOf(r, pool...); {
		case i > 0 && r.Float64() < stay:
			values[i] = values[i-1]
		case r.Float64() < common:
			values[i] = pool[0]
		}
	}
	if r.IntN(3) == 0 {
		slices.SortStableFunc(values, scalar.CompareStorage)
	}
	return values
}

// FromScalars returns the array of values.
func FromScalars(tb testing.TB, dt dtype.DType, values []scalar.Scalar) array.Array {
	return Must(builder.FromScalars(Exec(tb), dt, values...))
}

// RandomTable returns n rows of some columns of any dtype.
func RandomTable(tb testing.TB, r *rand.Rand, n int) *array.Struct {
	columns := make([]array.Child, 1+r.IntN(5))
	for i := range columns {
		dt := RandomDType(r, 2)
		columns[i] = array.Child{Name: fmt.Sprint("c", i), Array: FromScalars(tb, dt, RandomValues(r, dt, n))}
	}
	return Must(array.Table(columns...))
}

// RandomRows returns a range, a mask or a list of rows below n.
func RandomRows(r *rand.Rand, n int) array.Rows {
	start := r.IntN(n + 1)
	end := start + r.IntN(n-start+1)
	mask, density := make([]bool, end-start), OneOf(r, 1, 0.9, 0.3, 0.01)
	for i := range mask {
		mask[i] = r.Float64() < density
	}
	return array.Where(start, array.PackBools(mask))
}
