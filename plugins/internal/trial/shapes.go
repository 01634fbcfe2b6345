package trial

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
)

// A key stands for a value of any dtype. Equal keys give equal values, and near ones
// give near numbers.
type key struct {
	n    int64
	kind keyKind
}

type keyKind uint8

const (
	plain   keyKind = iota // n itself
	cents                  // as a float, a hundredth of n
	precise                // as a float, all its digits in use; as a time, whole seconds
	noise                  // any bits
	extreme                // the nth awkward value of the dtype
)

// A shape is a distribution of keys over the rows.
type shape struct {
	name  string
	start func(r *rand.Rand) func(row int) key
}

func each(name string, f func(r *rand.Rand, row int) key) shape {
	return shape{name, func(r *rand.Rand) func(int) key { return func(row int) key { return f(r, row) } }}
}

// salted is [each] with a few awkward values among the rest.
func salted(name string, f func(r *rand.Rand, row int) key) shape {
	return each(name, func(r *rand.Rand, row int) key {
		if r.IntN(60) == 0 {
			return key{r.Int64N(100), extreme}
		}
		return f(r, row)
	})
}

func runs(name string, meanLen int, kind keyKind) shape {
	return shape{name, func(r *rand.Rand) func(int) key {
		current := key{3, kind}
		return func(int) key {
			if r.IntN(meanLen) == 0 {
				current.n = r.Int64N(100)
			}
			return current
		}
	}}
}

var shapes = []shape{
	each("constant", func(*rand.Rand, int) key { return key{n: 42} }),
	each("prices", func(r *rand.Rand, _ int) key { return key{r.Int64N(100_000), cents} }),
	each("few values", func(r *rand.Rand, _ int) key { return key{n: r.Int64N(7) * 13} }),
	each("around zero", func(r *rand.Rand, _ int) key { return key{n: r.Int64N(61) - 30} }),
	each("far from zero", func(r *rand.Rand, _ int) key { return key{n: 1_700_000_000_000 + r.Int64N(90)} }),
	each("a sequence", func(_ *rand.Rand, row int) key { return key{n: 3 * int64(row)} }),
	each("descending", func(_ *rand.Rand, row int) key { return key{n: 100 - int64(row)} }),
	each("sorted", func(r *rand.Rand, row int) key { return key{n: int64(row)*5 + r.Int64N(6)} }),
	each("measurements", func(r *rand.Rand, _ int) key { return key{r.Int64N(2_000_000) - 500_000, precise} }),
	each("noise", func(r *rand.Rand, _ int) key { return key{int64(r.Uint64()), noise} }),
	each("extremes", func(r *rand.Rand, _ int) key { return key{r.Int64N(100), extreme} }),
	salted("sparse", func(*rand.Rand, int) key { return key{} }),
	salted("outliers", func(r *rand.Rand, _ int) key { return key{r.Int64N(50), cents} }),
	runs("runs", 20, plain),
	runs("runs of extremes", 50, extreme),
}

func valueOf(dt dtype.DType, k key) (scalar.Scalar, error) {
	switch {
	case dt.Kind() == dtype.KindNull:
		return scalar.Null(dt), nil
	case dt.Kind() == dtype.KindBool:
		return scalar.Bool(k.n%2 != 0), nil
	case dt.IsFloat():
		return floatOf(dt, k), nil
	case dt.Width() > 0:
		return exactOf(dt, k)
	case dt.Kind() == dtype.KindUTF8:
		return scalar.UTF8(textOf(k))
	case dt.Kind() == dtype.KindBinary:
		return scalar.Binary(bytesOf(k)), nil
	case dt.Kind() == dtype.KindVariant:
		return variantOf(dt, k)
	case dt.Kind() == dtype.KindExtension:
		if k.kind == precise {
			k.n *= 1000
		}
		storage, err := valueOf(dt.Storage(), k)
		if err != nil {
			return storage, err
		}
		return scalar.Wrap(dt, storage)
	}
	return compositeOf(dt, k)
}

func compositeOf(dt dtype.DType, k key) (_ scalar.Scalar, err error) {
	members := slices.Repeat([]dtype.DType{dt.Elem()}, int(uint64(k.n)%4))
	if dt.Kind() == dtype.KindFixedSizeList {
		members = slices.Repeat([]dtype.DType{dt.Elem()}, dt.ListSize())
	} else if dt.Kind() == dtype.KindStruct {
		members = nil
		for _, f := range dt.Fields() {
			members = append(members, f.DType)
		}
	}
	items := make([]scalar.Scalar, len(members))
	for i, member := range members {
		k.n += int64(i)
		if member.Nullable() && k.n%11 == 5 {
			items[i] = scalar.Null(member)
		} else if items[i], err = valueOf(member, k); err != nil {
			return scalar.Scalar{}, err
		}
	}
	return scalar.Composite(dt, items...)
}

func pick[T any](k key, values ...T) T { return values[uint64(k.n)%uint64(len(values))] }

func floatOf(dt dtype.DType, k key) scalar.Scalar {
	switch k.kind {
	case cents:
		return scalar.Float(dt, float64(k.n)/100)
	case precise:
		return scalar.Float(dt, 1000+float64(k.n)*math.Pi/1e4)
	case noise:
		return scalar.FromBits(dt, uint64(k.n))
	case extreme:
		infinity, sign := scalar.Float(dt, math.Inf(1)).Bits(), uint64(1)<<(8*dt.Width()-1)
		nan := scalar.Float(dt, math.NaN()).Bits()
		return scalar.FromBits(dt, pick(k, 0, sign, 1, infinity, infinity|sign, infinity-1, (infinity-1)|sign, nan, math.MaxUint64))
	default:
		return scalar.Float(dt, float64(k.n))
	}
}

func exactOf(dt dtype.DType, k key) (scalar.Scalar, error) {
	lo, hi := scalar.Bounds(dt)
	v := scalar.Int256Of(k.n)
	switch {
	case k.kind == extreme:
		v = pick(k, lo, hi, lo.Add(scalar.Int256Of(1)), hi.Add(scalar.Int256Of(-1)), scalar.Int256{})
	case dt.IsInteger():
		return scalar.FromBits(dt, uint64(k.n)), nil
	case v.Cmp(lo) < 0 || v.Cmp(hi) > 0:
		v = scalar.Int256Of(k.n % int64(hi[0]))
	}
	return scalar.Exact(dt, v)
}

var words = strings.Fields("the quick brown fox jumps over lazy dogs while special requests sleep furiously among pending deposits")

func textOf(k key) string {
	if k.kind == extreme {
		return pick(k, "", "\x00", "a\x00\x00", "twelve bytes", "thirteen byte", "żółć 東京 😀", "100%_\\", "\U0010FFFF", strings.Repeat("long ", 70))
	}
	var text strings.Builder
	const spread = 0x9e3779b97f4a7c15
	bits := uint64(k.n) * spread
	for range bits >> 61 {
		bits = (bits + 1) * spread
		if k.kind == noise {
			text.WriteRune(rune(' ' + bits>>52))
		} else {
			text.WriteString(words[bits>>60] + " ")
		}
	}
	return text.String()
}

func bytesOf(k key) []byte {
	switch k.kind {
	case noise:
		return binary.LittleEndian.AppendUint64(nil, uint64(k.n))[:uint64(k.n)%9]
	case extreme:
		return []byte(pick(k, "", "\x00", "\xff", "\xff\xff\x00\xff", "\xc3", strings.Repeat("\xff", 100), strings.Repeat("\x00", 300)))
	default:
		return []byte(textOf(k))
	}
}

// variantOf returns a 64-bit integer in Parquet's Variant encoding, with no keys.
func variantOf(dt dtype.DType, k key) (scalar.Scalar, error) {
	const version, int64Header = 1, 6 << 2
	value := binary.LittleEndian.AppendUint64([]byte{int64Header}, uint64(k.n))
	storage, err := scalar.Composite(dt.Storage(), scalar.Binary([]byte{version, 0, 0}), scalar.Binary(value))
	if err != nil {
		return storage, err
	}
	return scalar.Wrap(dt, storage)
}
