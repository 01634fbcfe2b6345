package gorows

import (
	"math"
	"reflect"
	"time"
	"unsafe"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/plugins/exttype/temporal"
)

// leafDecoder returns the decoder of a shape that holds no other, or nil if dt does not suit it.
func (s *Shape) leafDecoder(dt dtype.DType) decodeFunc {
	t, isTemporal := temporal.Of(dt)
	isInstant := isTemporal && (t.ID() == temporal.DateID || t.ID() == temporal.TimestampID)
	switch {
	case s.kind == kindBool && dt.Kind() == dtype.KindBool:
		return decodeBools
	case s.kind == kindNumber && dt.SameValues(s.DType) && int(s.typ.Size()) == dt.Width():
		return map[int]decodeFunc{1: copyWords[uint8], 2: copyWords[uint16], 4: copyWords[uint32], 8: copyWords[uint64]}[dt.Width()]
	case s.kind == kindNumber && dt.Kind() == dtype.KindPrimitive && dt.IsFloat() == s.DType.IsFloat(),
		s.kind == kindUnscaled && dt.Kind() == dtype.KindDecimal, s.kind == kindDecimal && dt.Kind() == dtype.KindDecimal:
		return s.convertNumbers
	case s.kind == kindString && dt.IsBytes(), s.kind == kindBytes && dt.IsBytes():
		return s.decodeBytes
	case s.kind == kindTime && isInstant:
		return eachCount(func(count int64, dst *time.Time) (err error) {
			*dst, err = t.Instant(count)
			return err
		})
	case s.kind == kindDuration && isTemporal && !isInstant:
		return eachCount(func(count int64, dst *time.Duration) error {
			if *dst = time.Duration(count) * t.Unit().Duration(); int64(*dst/t.Unit().Duration()) != count {
				return format.Invalidf("%d %s does not fit a time.Duration", count, t.Unit())
			}
			return nil
		})
	}
	return nil
}

func decodeBools(a array.Array, start int, p places) error {
	bits := a.(*array.Bool).Bits()
	for i := range p.len() {
		*at[bool](p, i) = bits.Get(start + i)
	}
	return nil
}

func copyWords[T kernel.Unsigned](a array.Array, start int, p places) error {
	for i, v := range kernel.Cast[T](a.(array.Fixed).Data())[start:][:p.len()] {
		*at[T](p, i) = v
	}
	return nil
}

// convertNumbers is for values whose width or scale differs from the Go type's. Each has to fit exactly.
func (s *Shape) convertNumbers(a array.Array, start int, p places) error {
	dt, data := a.DType(), a.(array.Fixed).Data()
	for i := range p.len() {
		word := scalar.Int256FromBytes(data[(start+i)*dt.Width():][:dt.Width()])
		var v scalar.Scalar
		var err error
		if dt.Kind() == dtype.KindPrimitive {
			v = scalar.FromBits(dt, word[0])
		} else if v, err = scalar.Exact(dt, word); err != nil {
			return format.Stored(err)
		}
		if s.kind == kindDecimal {
			*at[scalar.Decimal](p, i) = scalar.Decimal{Unscaled: word, Scale: dt.Scale()}
			continue
		}
		fitted := v
		if s.kind == kindUnscaled {
			fitted, err = scalar.Decimal{Unscaled: word, Scale: dt.Scale()}.As(s.DType)
		}
		if err != nil || !store(reflect.NewAt(s.typ, unsafe.Pointer(at[byte](p, i))).Elem(), fitted) {
			return format.Invalidf("%s does not fit Go type %s", v, s.typ)
		}
	}
	return nil
}

// store sets a Go number, and reports whether it holds v exactly.
func store(dst reflect.Value, v scalar.Scalar) bool {
	switch word := v.Int256(); {
	case dst.CanFloat():
		dst.SetFloat(v.Float())
		return dst.Float() == v.Float() || math.IsNaN(v.Float())
	case dst.CanInt():
		dst.SetInt(int64(word[0]))
		return scalar.Int256Of(dst.Int()) == word
	default:
		dst.SetUint(word[0])
		return scalar.Int256{dst.Uint()} == word
	}
}

// decodeBytes copies the values into one allocation, which they share.
func (s *Shape) decodeBytes(a array.Array, start int, p places) error {
	values, total := a.(*array.Bytes), 0
	views := kernel.Cast[[4]uint32](values.Views())[start:][:p.len()]
	for _, view := range views {
		total += int(view[0])
	}
	// The slack lets a short value be copied with one move.
	const inline = 12
	slab := make([]byte, total+inline)
	for i := range views {
		n := int(views[i][0])
		if n <= inline {
			*(*[inline]byte)(slab) = *(*[inline]byte)(unsafe.Pointer(&views[i][1]))
		} else {
			copy(slab, values.At(start+i))
		}
		if s.kind == kindString {
			*at[string](p, i) = unsafe.String(&slab[0], n)
		} else {
			*at[[]byte](p, i) = slab[:n:n]
		}
		slab = slab[n:]
	}
	return nil
}

func eachCount[T any](convert func(count int64, dst *T) error) decodeFunc {
	return func(a array.Array, start int, p places) error {
		storage := a.(*array.Wrapper).Storage().(array.Fixed)
		wide, narrow := array.Values[int64](storage), array.Values[int32](storage)
		for i := range p.len() {
			var count int64
			if wide != nil {
				count = wide[start+i]
			} else {
				count = int64(narrow[start+i])
			}
			if err := convert(count, at[T](p, i)); err != nil {
				return err
			}
		}
		return nil
	}
}
