package gorows

import (
	"fmt"
	"reflect"
	"time"
	"unsafe"

	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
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

func appendStrings(b *builder.Bytes, p places) error {
	var buffer [64]string
	for start := 0; start < p.len(); start += len(buffer) {
		values := buffer[:min(len(buffer), p.len()-start)]
		for i := range values {
			values[i] = *at[string](p, start+i)
		}
		if err := b.AppendSlice(values); err != nil {
			return err
		}
	}
	return nil
}

func (s *Shape) encodeDecimals(b *builder.Decimal, p places) error {
	for i := range p.len() {
		d := scalar.Decimal{Scale: s.DType.Scale()}
		if s.kind == kindDecimal {
			d = *at[scalar.Decimal](p, i)
		} else if v := reflect.NewAt(s.typ, unsafe.Pointer(at[byte](p, i))).Elem(); v.CanInt() {
			d.Unscaled = scalar.Int256Of(v.Int())
		} else {
			d.Unscaled = scalar.Int256{v.Uint()}
		}
		v, err := d.As(s.DType)
		if err == nil {
			err = b.AppendScalar(v, 1)
		}
		if err != nil {
			return err
		}
	}
	return nil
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
		count, err := t.Count(*at[time.Time](p, i))
		if err != nil {
			err = fmt.Errorf("%w; a tag sets the unit: s, ms, us or ns", err)
		}
		return count, err
	}
	v, err := t.FromGo(*at[time.Duration](p, i))
	return v.Int(), err
}

func appendNarrow(storage builder.Builder, count int64) error {
	v, err := scalar.Exact(storage.DType(), scalar.Int256Of(count))
	if err == nil {
		storage.(*builder.Primitive[int32]).Append(int32(v.Int()))
	}
	return err
}
