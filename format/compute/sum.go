package compute

import (
	"math"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/kernel"
)

// SumType returns the nullable dtype of a sum of dt: u64 for bools and unsigned
// integers, i64 for signed ones, f64 for floats, and ten more digits for decimals.
func SumType(dt dtype.DType) (dtype.DType, error) {
	const headroom = 10
	switch {
	case dt.Kind() == dtype.KindDecimal:
		sum, err := dtype.Decimal(min(dt.Precision()+headroom, dtype.MaxPrecision), dt.Scale())
		return sum.AsNullable(), err
	case dt.IsFloat():
		return dtype.F64.DType().AsNullable(), nil
	case dt.IsInteger() && dt.PType().IsSigned():
		return dtype.I64.DType().AsNullable(), nil
	case dt.IsInteger() || dt.Kind() == dtype.KindBool:
		return dtype.U64.DType().AsNullable(), nil
	}
	return dt, format.Invalidf("%s has no sum", dt)
}

// Sum returns the total of the values of a that are neither null nor NaN, as a
// value of [SumType]. It is exact, floats aside: a total that does not fit is an error.
func Sum(x *array.Exec, a array.Array) (scalar.Scalar, error) {
	var total Total
	if err := total.Add(x, a); err != nil {
		return scalar.Scalar{}, err
	}
	return total.Value()
}

// Total is a [Sum] over several arrays of one dtype. The zero value is ready for use.
type Total struct {
	dt    dtype.DType
	exact scalar.Int256
	float float64
	// wraps counts how often exact has passed 2^255, upwards less downwards.
	wraps int
}

// Add adds the values of a.
func (t *Total) Add(x *array.Exec, a array.Array) (err error) {
	if t.dt, err = SumType(a.DType()); err != nil {
		return err
	}
	if w, ok := a.(*array.Widen); ok {
		a = w.Child()
	}
	c, err := array.Canonicalize(x, a, array.All(a))
	if err != nil {
		return err
	}
	if b, ok := c.(*array.Bool); ok {
		t.add(scalar.Int256Of(int64(b.Validity().Mask(b.Bits()).Count())))
		return nil
	}
	valid, err := array.As[array.Fixed](x, c, c.(array.Fixed).Validity().Rows(c.Len()))
	if err != nil {
		return err
	}
	if a.DType().Kind() == dtype.KindDecimal {
		if _, _, err := exactExtremes(valid); err != nil {
			return format.Stored(err)
		}
	}
	t.addFixed(valid)
	return nil
}

func (t *Total) addFixed(a array.Fixed) {
	dt := a.DType()
	signed := dt.Kind() == dtype.KindDecimal || dt.PType().IsSigned()
	switch width := dt.Width(); {
	case dt.IsFloat():
		for _, v := range float64s(a) {
			if !math.IsNaN(v) {
				t.float += v
			}
		}
	case width > 8:
		for data := a.Data(); len(data) > 0; data = data[width:] {
			t.add(scalar.Int256FromBytes(data[:width]))
		}
	case width == 8:
		for words := range slices.Chunk(kernel.Cast[uint64](a.Data()), math.MaxInt32) {
			t.add(sumWords(words, signed))
		}
	default:
		var wide [array.PieceLen]uint64
		for data := a.Data(); len(data) > 0; {
			n := min(len(data)/width, len(wide))
			kernel.Widen(kernel.Bytes(wide[:n]), 8, data[:n*width], width, signed)
			t.add(sumWords(wide[:n], signed))
			data = data[n*width:]
		}
	}
}

func sumWords(words []uint64, signed bool) scalar.Int256 {
	lo, hi := kernel.Sum128(words, signed)
	sign := uint64(int64(hi) >> 63)
	return scalar.Int256{lo, hi, sign, sign}
}

func (t *Total) add(v scalar.Int256) {
	next := t.exact.Add(v)
	if direction := v.Cmp(scalar.Int256{}); next.Cmp(t.exact) != direction {
		t.wraps += direction
	}
	t.exact = next
}

// Value returns the total so far. Before any Add it is the untyped null.
func (t *Total) Value() (scalar.Scalar, error) {
	switch {
	case t.dt.Kind() == dtype.KindNull:
		return scalar.Scalar{}, nil
	case t.dt.IsFloat():
		return scalar.Float(t.dt, t.float), nil
	}
	sum, err := scalar.Exact(t.dt, t.exact)
	if err != nil || t.wraps != 0 {
		return scalar.Scalar{}, format.Limitf("the sum does not fit %s", t.dt.AsNonNullable())
	}
	return sum, nil
}

// Merge adds a total of other arrays of the same dtype.
func (t *Total) Merge(o Total) {
	t.dt, t.float, t.wraps = o.dt, t.float+o.float, t.wraps+o.wraps
	t.add(o.exact)
}
