package gorows

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"time"
	"unicode/utf8"
	"unsafe"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/plugins/exttype/temporal"
)

// Writable returns an error if the shape lacks what writing needs, though reading does not.
func (s *Shape) Writable() error {
	if s.kind == kindDecimal && s.DType.Kind() != dtype.KindDecimal {
		return format.Invalidf("a scalar.Decimal needs a tag such as `vortex:\",decimal(9,2)\"`")
	}
	if s.elem != nil {
		return s.elem.Writable()
	}
	for _, f := range s.fields {
		if err := f.Writable(); err != nil {
			return fmt.Errorf("column %q: %w", f.name, err)
		}
	}
	return nil
}

// Append appends values, whose shape is s, to a builder of its dtype. An error names
// the row, counting from firstRow, and leaves the builder unusable.
func Append[T any](x *array.Exec, b builder.Builder, s *Shape, values []T, firstRow int64) error {
	return inBlocks(values, func(start int, p places) error {
		blockErr := s.encode(b, p)
		// Going by columns loses track of rows, so go over the block again, a row at a time.
		for i := 0; blockErr != nil && i < p.len(); i++ {
			if err := s.encode(builder.New(x.Fork(), s.DType), p.slice(i, i+1)); err != nil {
				return fmt.Errorf("row %d: %w", firstRow+int64(start+i), err)
			}
		}
		return blockErr
	})
}

func (s *Shape) encode(b builder.Builder, p places) error {
	switch s.kind {
	case kindBool:
		bools := b.(*builder.Bool)
		for i := range p.len() {
			bools.Append(*at[bool](p, i))
		}
	case kindNumber:
		s.encodeNumbers(b, p)
	case kindUnscaled, kindDecimal:
		return s.encodeDecimals(b.(*builder.Decimal), p)
	case kindString:
		texts := b.(*builder.Bytes)
		for i := range p.len() {
			text := *at[string](p, i)
			if !utf8.ValidString(text) {
				return format.Invalidf("text %.40q is not valid UTF-8", text)
			}
			texts.AppendString(text)
		}
	case kindTime, kindDuration:
		return s.encodeTimes(b.(*builder.Wrapper).Storage(), p)
	case kindArray:
		lists := b.(*builder.FixedSizeList)
		lists.EndLists(p.len())
		return s.elem.encode(lists.Elements(), p.elements(s.typ))
	case kindStruct:
		structs := b.(*builder.Struct)
		structs.EndRows(p.len())
		for i, f := range s.fields {
			if err := f.encode(structs.Field(i), p.field(f.offset)); err != nil {
				return fmt.Errorf("column %q: %w", f.name, err)
			}
		}
	case kindExtension:
		return s.elem.encode(b.(*builder.Wrapper).Storage(), p)
	default:
		// A pointer, a slice and a map all start with a word that is nil when they are.
		present := func(i int) bool { return *at[unsafe.Pointer](p, i) != nil }
		return inRuns(p.len(), present, func(start, end int, present bool) error {
			if !present {
				return b.AppendNulls(end - start)
			}
			return s.encodePresent(b, p.slice(start, end))
		})
	}
	return nil
}

// encodePresent appends pointers, slices or maps that are not nil.
func (s *Shape) encodePresent(b builder.Builder, p places) error {
	switch s.kind {
	case kindPointer:

		targets := places{bases: make([]unsafe.Pointer, 0, p.len())}
		for i := range p.len() {
			targets.bases = append(targets.bases, *at[unsafe.Pointer](p, i))
		}
		return s.elem.encode(b, targets)
	case kindBytes:
		for i := range p.len() {
			b.(*builder.Bytes).Append(*at[[]byte](p, i))
		}
		return nil
	case kindMap:
		b = b.(*builder.Wrapper).Storage()
	default:
	}
	lists := b.(*builder.List)
	var elements places
	for i := range p.len() {
		var list sliceHeader
		if s.kind == kindMap {
			list = s.sortedEntries(reflect.NewAt(s.typ, unsafe.Pointer(at[byte](p, i))).Elem())
		} else {
			list = *at[sliceHeader](p, i)
		}
		elements.bases = elements.bases[:0]
		elements.add(list.data, list.len, s.elem.typ.Size())
		if err := s.elem.encode(lists.Elements(), elements); err != nil {
			return err
		}
		lists.EndList()
	}
	return nil
}

// sortedEntries returns a map's entries in the order of their keys, so that equal maps give equal bytes.
func (s *Shape) sortedEntries(m reflect.Value) sliceHeader {
	pairs := make([][2]reflect.Value, 0, m.Len())
	for key, value := range m.Seq2() {
		pairs = append(pairs, [2]reflect.Value{key, value})
	}
	slices.SortFunc(pairs, func(p, q [2]reflect.Value) int {
		switch a, b := p[0], q[0]; {
		case a.CanInt():
			return cmp.Compare(a.Int(), b.Int())
		case a.CanUint():
			return cmp.Compare(a.Uint(), b.Uint())
		case a.Kind() == reflect.String:
			return cmp.Compare(a.String(), b.String())
		default:
			return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b))
		}
	})
	entries := reflect.MakeSlice(reflect.SliceOf(s.elem.typ), len(pairs), len(pairs))
	for i, pair := range pairs {
		entries.Index(i).Field(0).Set(pair[0])
		entries.Index(i).Field(1).Set(pair[1])
	}
	return sliceHeader{data: entries.UnsafePointer(), len: len(pairs)}
}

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
	numbers := b.(*builder.Primitive[T])
	for i := range p.len() {
		numbers.Append(T(*at[G](p, i)))
	}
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
