package gorows

import (
	"fmt"
	"reflect"

	"github.com/x448/float16"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/plugins/exttype/temporal"
	"github.com/vortex/vortex/plugins/exttype/uuid"
)

// dynamicDecoder reads values of any dtype as an any, or structs and maps of text as a map[string]any.
func (s *Shape) dynamicDecoder(dt dtype.DType) (decodeFunc, error) {
	isAny := s.typ.Kind() == reflect.Interface
	if !isAny && dt.Kind() != dtype.KindStruct && !hasTextKeys(dt) {
		return nil, nil
	}
	value, err := readerOf(dt)
	return func(a array.Array, start int, p places) error {
		for i := range p.len() {
			v, err := value(a, start+i)
			if err != nil {
				return err
			}
			if isAny {
				*at[any](p, i) = v
			} else {
				*at[map[string]any](p, i), _ = v.(map[string]any)
			}
		}
		return nil
	}, err
}

func hasTextKeys(dt dtype.DType) bool {
	return dt.Kind() == dtype.KindMap && dt.Elem().Fields()[0].DType.Kind() == dtype.KindUTF8
}

// A valueReader returns one row of a fully decoded array.
type valueReader func(a array.Array, row int) (any, error)

func readerOf(dt dtype.DType) (valueReader, error) {
	present, err := presentReader(dt)
	if !dt.Nullable() {
		return present, err
	}
	return func(a array.Array, row int) (any, error) {
		if valid, hasValues := validity(a); !hasValues || !valid.IsValid(row) {
			return nil, nil
		}
		return present(a, row)
	}, err
}

func presentReader(dt dtype.DType) (valueReader, error) {
	switch dt.Kind() {
	case dtype.KindBool:
		return func(a array.Array, row int) (any, error) { return a.(*array.Bool).Bits().Get(row), nil }, nil
	case dtype.KindPrimitive:
		return numberReaders[dt.PType()], nil
	case dtype.KindDecimal:
		return func(a array.Array, row int) (any, error) {
			return scalar.Decimal{Unscaled: a.(*array.Decimal).Unscaled(row), Scale: dt.Scale()}, nil
		}, nil
	case dtype.KindUTF8:
		return func(a array.Array, row int) (any, error) { return string(a.(*array.Bytes).At(row)), nil }, nil
	case dtype.KindBinary:
		return func(a array.Array, row int) (any, error) { return append([]byte{}, a.(*array.Bytes).At(row)...), nil }, nil
	case dtype.KindStruct:
		return structReader(dt)
	case dtype.KindList, dtype.KindFixedSizeList:
		return listReader(dt)
	case dtype.KindNull:
		return nil, nil
	default:
		return wrapperReader(dt)
	}
}

var numberReaders = [...]valueReader{
	dtype.U8: readNumber[uint8], dtype.U16: readNumber[uint16], dtype.U32: readNumber[uint32], dtype.U64: readNumber[uint64],
	dtype.I8: readNumber[int8], dtype.I16: readNumber[int16], dtype.I32: readNumber[int32], dtype.I64: readNumber[int64],
	dtype.F32: readNumber[float32], dtype.F64: readNumber[float64],
	dtype.F16: func(a array.Array, row int) (any, error) {
		return kernel.Cast[float16.Float16](a.(array.Fixed).Data())[row].Float32(), nil
	},
}

func readNumber[T dtype.Number](a array.Array, row int) (any, error) {
	return kernel.Cast[T](a.(array.Fixed).Data())[row], nil
}

func structReader(dt dtype.DType) (_ valueReader, err error) {
	fields := make([]valueReader, len(dt.Fields()))
	for i, f := range dt.Fields() {
		if _, err := dt.FieldIndex(f.Name); err != nil {
			return nil, err
		}
		if fields[i], err = readerOf(f.DType); err != nil {
			return nil, err
		}
	}
	return func(a array.Array, row int) (_ any, err error) {
		values := make(map[string]any, len(fields))
		for i, f := range dt.Fields() {
			if values[f.Name], err = fields[i](a.(*array.Struct).Fields()[i], row); err != nil {
				return nil, fmt.Errorf("column %q: %w", f.Name, err)
			}
		}
		return values, nil
	}, nil
}

func listReader(dt dtype.DType) (valueReader, error) {
	elem, err := readerOf(dt.Elem())
	return func(a array.Array, row int) (_ any, err error) {
		elements, span := listsOf(a)
		offset, size := span(row)
		values := make([]any, size)
		for i := 0; i < size && err == nil; i++ {
			values[i], err = elem(elements, offset+i)
		}
		return values, err
	}, err
}

func wrapperReader(dt dtype.DType) (valueReader, error) {
	t, _ := temporal.Of(dt)
	switch _, converts := dt.Ext().(scalar.GoValuer); {
	case t.ID() == temporal.TimestampID:
		return func(a array.Array, row int) (any, error) {
			return t.Instant(array.Values[int64](a.(*array.Wrapper).Storage().(array.Fixed))[row])
		}, nil
	case converts && dt.Ext().ID() == uuid.ID:
		return func(a array.Array, row int) (any, error) {
			return kernel.Cast[[16]byte](a.(*array.Wrapper).Storage().(*array.FixedSizeList).Elements().(array.Fixed).Data())[row], nil
		}, nil
	case converts:
		return func(a array.Array, row int) (any, error) {
			values, err := goValues(array.Select(a, array.Range(row, row+1)))
			if err != nil {
				return nil, err
			}
			return values[0], nil
		}, nil
	case hasTextKeys(dt):
		return mapReader(dt)
	}
	storage, err := presentReader(dt.Storage())
	return func(a array.Array, row int) (any, error) { return storage(a.(*array.Wrapper).Storage(), row) }, err
}

func mapReader(dt dtype.DType) (valueReader, error) {
	value, err := readerOf(dt.Elem().Fields()[1].DType)
	return func(a array.Array, row int) (_ any, err error) {
		entries, span := listsOf(a.(*array.Wrapper).Storage())
		parts := entries.(*array.Struct).Fields()
		offset, size := span(row)
		values := make(map[string]any, size)
		for i := offset; i < offset+size && err == nil; i++ {
			values[string(parts[0].(*array.Bytes).At(i))], err = value(parts[1], i)
		}
		if err == nil && len(values) < size {
			err = format.Invalidf("a map with a repeated key does not fit Go type map[string]any")
		}
		return values, err
	}, err
}
