package gorows

import (
	"math"
	"reflect"
	"time"
	"unsafe"

	"github.com/x448/float16"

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
	case s.kind == kindNumber && s.DType.IsFloat() && dt.IsFloat():
		return s.convertFloats
	case s.kind == kindNumber && s.DType.IsInteger() && (dt.IsInteger() || dt.Kind() == dtype.KindDecimal && dt.Scale() == 0),
		s.kind == kindUnscaled && dt.Kind() == dtype.KindDecimal, s.kind == kindDecimal && dt.Kind() == dtype.KindDecimal:
		return s.convertExact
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

// decodeVectors fills Go arrays of numbers, such as UUIDs, an array at a time.
func (s *Shape) decodeVectors(a array.Array, start int, p places) error {
	data, size := a.(*array.FixedSizeList).Elements().(array.Fixed).Data(), int(s.typ.Size())
	for i := range p.len() {
		copy(unsafe.Slice(at[byte](p, i), size), data[(start+i)*size:])
	}
	return nil
}

// copyLists fills slices of numbers, which have total elements and share one allocation.
func copyLists(elements array.Fixed, span func(row int) (offset, size int), start int, p places, total int) {
	width := elements.DType().Width()
	// A spare word gives an empty list an address, which tells it from nil.
	slab := kernel.Bytes(make([]uint64, (total*width+7)/8+1))
	for i := range p.len() {
		offset, size := span(start + i)
		*at[sliceHeader](p, i) = sliceHeader{unsafe.Pointer(&slab[0]), size, size}
		slab = slab[copy(slab, elements.Data()[offset*width:][:size*width]):]
	}
}

// convertExact is for integers and decimals whose width or scale differs from the Go type's. Each has to fit exactly.
func (s *Shape) convertExact(a array.Array, start int, p places) error {
	dt, data := a.DType(), a.(array.Fixed).Data()
	width, signed := dt.Width(), !dt.IsInteger() || dt.PType().IsSigned()
	least, greatest := scalar.Bounds(dt)
	for i := range p.len() {
		d := scalar.Decimal{Unscaled: integerAt(data[(start+i)*width:][:width], signed), Scale: dt.Scale()}
		if d.Unscaled.Cmp(least) < 0 || d.Unscaled.Cmp(greatest) > 0 {
			return format.Corruptf("%s exceeds the precision of %s", d, dt)
		}
		if s.kind == kindDecimal {
			*at[scalar.Decimal](p, i) = d
		} else if !s.storeInteger(p, i, d) {
			return format.Invalidf("%s does not fit Go type %s", d, s.typ)
		}
	}
	return nil
}

// storeInteger sets a Go integer, and reports whether it holds d exactly.
func (s *Shape) storeInteger(p places, i int, d scalar.Decimal) bool {
	word := d.Unscaled
	if s.kind == kindUnscaled && (d.Scale != s.DType.Scale() || word.Digits() > s.DType.Precision()) {
		v, err := d.As(s.DType)
		if err != nil {
			return false
		}
		word = v.Int256()
	}
	copy(unsafe.Slice(at[byte](p, i), s.typ.Size()), kernel.Bytes(word[:1]))
	return s.loadInteger(p, i) == word
}

// convertFloats is for floats whose width differs from the Go type's. Each has to fit exactly.
func (s *Shape) convertFloats(a array.Array, start int, p places) error {
	dt, data := a.DType(), a.(array.Fixed).Data()
	for i := range p.len() {
		var v float64
		switch dt.PType() {
		case dtype.F16:
			v = float64(kernel.Cast[float16.Float16](data)[start+i].Float32())
		case dtype.F32:
			v = float64(kernel.Cast[float32](data)[start+i])
		default:
			v = kernel.Cast[float64](data)[start+i]
		}
		if s.typ.Kind() == reflect.Float64 {
			*at[float64](p, i) = v
		} else if *at[float32](p, i) = float32(v); float64(float32(v)) != v && !math.IsNaN(v) {
			return format.Invalidf("%v does not fit Go type %s", v, s.typ)
		}
	}
	return nil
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
