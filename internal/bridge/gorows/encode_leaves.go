package gorows

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"time"
	"unsafe"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/internal/support/pool"
	"github.com/vortex/vortex/plugins/exttype/temporal"
)

func (s *Shape) encodeNumbers(b builder.Builder, p places) {
	switch s.typ.Kind() {
	case reflect.Int:
		appendNumbers[int, int64](b, p)
	case reflect.Int8:
		appendNumbers[int8, int8](b, p)
	case reflect.Int16:
		appendNumbers[int16, int16](b, p)
	case reflect.Int32:
		appendNumbers[int32, int32](b, p)
	case reflect.Int64:
		appendNumbers[int64, int64](b, p)
	case reflect.Uint:
		appendNumbers[uint, uint64](b, p)
	case reflect.Uint8:
		appendNumbers[uint8, uint8](b, p)
	case reflect.Uint16:
		appendNumbers[uint16, uint16](b, p)
	case reflect.Uint32:
		appendNumbers[uint32, uint32](b, p)
	case reflect.Uint64:
		appendNumbers[uint64, uint64](b, p)
	case reflect.Float32:
		appendNumbers[float32, float32](b, p)
	default:
		appendNumbers[float64, float64](b, p)
	}
}

func appendNumbers[G dtype.Number | int | uint, T dtype.Number](b builder.Builder, p places) {
	var buffer [64]T
	for start := 0; start < p.len(); start += len(buffer) {
		values := buffer[:min(len(buffer), p.len()-start)]
		for i := range values {
			values[i] = T(*at[G](p, start+i))
		}
		b.(*builder.Primitive[T]).AppendSlice(values)
	}
}

func (s *Shape) appendStrings(b *builder.Bytes, p places) error {
	var buffer [64]string
	for start := 0; start < p.len(); start += len(buffer) {
		values := buffer[:min(len(buffer), p.len()-start)]
		for i := range values {
			values[i] = s.lenient.text(*at[string](p, start+i))
		}
		if err := b.AppendSlice(values); err != nil {
			return err
		}
	}
	return nil
}

func (s *Shape) encodeDecimals(x *array.Exec, b builder.Builder, p places) error {
	unscaled := make([]scalar.Int256, p.len())
	for i := range unscaled {
		if s.kind == kindUnscaled {
			unscaled[i] = s.loadInteger(p, i)
			continue
		}
		d := at[scalar.Decimal](p, i)
		if unscaled[i] = d.Unscaled; d.Scale != s.DType.Scale() {
			v, err := d.As(s.DType)
			if err != nil {
				return err
			}
			unscaled[i] = v.Int256()
		}
	}
	x = x.Fork()
	defer x.Release()
	values, err := array.NewDecimal(x, b.DType(), kernel.Bytes(unscaled), len(scalar.Int256{})*8, array.Validity{})
	if err != nil {
		return err
	}
	return b.AppendArray(values)
}

func (s *Shape) loadInteger(p places, i int) scalar.Int256 {
	return integerAt(unsafe.Slice(at[byte](p, i), s.typ.Size()), ptypes[s.typ.Kind()].IsSigned())
}

// integerAt reads a little-endian integer of any width.
func integerAt(data []byte, signed bool) scalar.Int256 {
	var word uint64
	switch len(data) {
	case 1:
		word = uint64(data[0])
	case 2:
		word = uint64(binary.LittleEndian.Uint16(data))
	case 4:
		word = uint64(binary.LittleEndian.Uint32(data))
	case 8:
		word = binary.LittleEndian.Uint64(data)
	default:
		return scalar.Int256FromBytes(data)
	}
	if spare := 64 - 8*len(data); signed {
		return scalar.Int256Of(int64(word) << spare >> spare)
	}
	return scalar.Int256{word}
}

func (s *Shape) encodeTimes(storage builder.Builder, p places) error {
	t := s.temporalType()
	wide, _ := storage.(*builder.Primitive[int64])
	for i := range p.len() {
		count, err := s.count(t, p, i)
		if err != nil {
			return err
		}
		if wide != nil {
			wide.Append(count)
		} else if err := appendNarrow(storage, count); err != nil {
			return err
		}
	}
	return nil
}

func (s *Shape) count(t temporal.Type, p places, i int) (int64, error) {
	if s.kind == kindTime {
		count, err := t.Count(s.lenient.instant(t, *at[time.Time](p, i)))
		if err != nil {
			err = fmt.Errorf("%w; a tag sets the unit: s, ms, us or ns", err)
		}
		return count, err
	}
	length, unit := s.lenient.length(t, *at[time.Duration](p, i)), t.Unit().Duration()
	if length%unit == 0 && (t.ID() == temporal.DurationID || 0 <= length && length < 24*time.Hour) {
		return int64(length / unit), nil
	}
	v, err := t.FromGo(length)
	return v.Int(), err
}

func appendNarrow(storage builder.Builder, count int64) error {
	if count != int64(int32(count)) {
		return format.Invalidf("%d is outside the range of %s", count, storage.DType())
	}
	storage.(*builder.Primitive[int32]).Append(int32(count))
	return nil
}

// isStoredAsIs reports whether a Go number has the bytes of a value of dt.
func (s *Shape) isStoredAsIs(dt dtype.DType) bool {
	return s.kind == kindNumber && dt.Equal(s.DType) && int(s.typ.Size()) == dt.Width()
}

// encodeVectors appends the elements of Go arrays of numbers, such as UUIDs, an array at a time.
func (s *Shape) encodeVectors(elements builder.Builder, p places) error {
	size := int(s.typ.Size())
	data := pool.Get(p.len() * size)
	defer pool.Put(data)
	for i := range p.len() {
		copy(data[i*size:], unsafe.Slice(at[byte](p, i), size))
	}
	values, err := array.NewFixed(s.elem.DType, data, array.Validity{})
	if err != nil {
		return err
	}
	return elements.AppendArray(values)
}

// encodeNumberLists appends slices of numbers that are not nil, a slice at a time.
func (s *Shape) encodeNumberLists(lists *builder.List, p places) error {
	sizes, total, width := make([]uint32, p.len()), 0, s.elem.DType.Width()
	for i := range sizes {
		sizes[i] = uint32(at[sliceHeader](p, i).len)
		total += at[sliceHeader](p, i).len
	}
	data := pool.Get(total * width)[:0]
	defer pool.Put(data)
	for i := range sizes {
		list := at[sliceHeader](p, i)
		data = append(data, unsafe.Slice((*byte)(list.data), list.len*width)...)
	}
	values, err := array.NewFixed(s.elem.DType, data, array.Validity{})
	if err == nil {
		err = lists.Elements().AppendArray(values)
	}
	lists.EndLists(sizes)
	return err
}
