package gorows

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
)

// Writable returns an error if the shape lacks what writing needs, though reading does not.
func (s *Shape) Writable() error {
	if s.kind == kindDecimal && s.DType.Kind() != dtype.KindDecimal {
		return format.Invalidf("a scalar.Decimal needs a tag such as `vortex:\",decimal(9,2)\"`")
	}
	switch untyped := s.DType.Kind() == dtype.KindNull; {
	case untyped && s.kind == kindForeign:
		return format.Invalidf("Go type %s has no exported field, so its values would be lost; the tag type=NAME gives it an extension type", s.typ)
	case untyped && s.kind == kindDynamic:
		return format.Invalidf("Go type %s has no dtype; for whole rows of it, pass writer.Schema", s.typ)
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

func (s *Shape) encode(x *array.Exec, b builder.Builder, p places) error {
	switch s.kind {
	case kindBool:
		bools := b.(*builder.Bool)
		for i := range p.len() {
			bools.Append(*at[bool](p, i))
		}
	case kindNumber:
		s.encodeNumbers(b, p)
	case kindUnscaled, kindDecimal:
		return s.encodeDecimals(x, b, p)
	case kindString:
		return s.appendStrings(b.(*builder.Bytes), p)
	case kindForeign:
		return s.encodeForeign(b, p)
	case kindDynamic:
		return s.encodeDynamic(b, p)
	case kindTime, kindDuration:
		return s.encodeTimes(b.(*builder.Wrapper).Storage(), p)
	case kindArray:
		lists := b.(*builder.FixedSizeList)
		lists.EndLists(p.len())
		if s.elem.isStoredAsIs(s.elem.DType) {
			return s.encodeVectors(lists.Elements(), p)
		}
		return s.elem.encode(x, lists.Elements(), p.elements(s.typ))
	case kindStruct:
		structs := b.(*builder.Struct)
		structs.EndRows(p.len())
		for i, f := range s.fields {
			if err := f.encode(x, structs.Field(i), p.field(f.offset)); err != nil {
				return fmt.Errorf("column %q: %w", f.name, err)
			}
		}
	case kindExtension:
		return s.elem.encode(x, b.(*builder.Wrapper).Storage(), p)
	default:
		if s.kind == kindPointer && s.elem.DType.Storage().Width() > 0 && !s.elem.DType.Nullable() && s.elem.kind != kindForeign {
			return s.encodeOptional(x, b, p)
		}
		present := func(i int) bool { return s.isPresent(p, i) }
		return inRuns(p.len(), present, func(start, end int, present bool) error {
			if !present {
				return b.AppendNulls(end - start)
			}
			return s.encodePresent(x, b, p.slice(start, end))
		})
	}
	return nil
}

// encodePresent appends values of a nullable shape that are not null.
func (s *Shape) encodePresent(x *array.Exec, b builder.Builder, p places) error {
	switch s.kind {
	case kindPointer:
		targets := borrowPlaces()
		defer spare.Put(targets)
		for i := range p.len() {
			targets.bases = append(targets.bases, *at[unsafe.Pointer](p, i))
		}
		return s.elem.encode(x, b, *targets)
	case kindSQLNull, kindZeroTime:
		return s.elem.encode(x, b, p)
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
	if s.kind == kindSlice && s.elem.isStoredAsIs(s.elem.DType) {
		return s.encodeNumberLists(lists, p)
	}
	elements, sizes := borrowPlaces(), make([]uint32, 0, 128)
	defer spare.Put(elements)
	for i := range p.len() {
		var list sliceHeader
		switch {
		case s.typ == reflect.TypeFor[map[string]string]():
			list = sortedTextEntries(*at[map[string]string](p, i))
		case s.kind == kindMap:
			list = s.sortedEntries(reflect.NewAt(s.typ, unsafe.Pointer(at[byte](p, i))).Elem())
		default:
			list = *at[sliceHeader](p, i)
		}
		if s.kind == kindMap && s.typ.Key().Kind() == reflect.String {
			s.elem.fields[0].lenient.repairKeys(list, s.elem.typ.Size())
		}
		elements.add(list.data, list.len, s.elem.typ.Size())
		if sizes = append(sizes, uint32(list.len)); elements.len() < blockRows && len(sizes) < cap(sizes) && i+1 < p.len() {
			continue
		}
		if err := s.elem.encode(x, lists.Elements(), *elements); err != nil {
			return err
		}
		lists.EndLists(sizes)
		elements.bases, sizes = elements.bases[:0], sizes[:0]
	}
	return nil
}

// sortedPairs returns a map's keys and values in the order of the keys, so that equal maps give equal bytes.
func sortedPairs(m reflect.Value) [][2]reflect.Value {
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
	return pairs
}

func (s *Shape) sortedEntries(m reflect.Value) sliceHeader {
	pairs := sortedPairs(m)
	entries := reflect.MakeSlice(reflect.SliceOf(s.elem.typ), len(pairs), len(pairs))
	for i, pair := range pairs {
		entries.Index(i).Field(0).Set(pair[0])
		entries.Index(i).Field(1).Set(pair[1])
	}
	return sliceHeader{data: entries.UnsafePointer(), len: len(pairs)}
}

// sortedTextEntries is sortedEntries for the commonest map, without reflection.
func sortedTextEntries(m map[string]string) sliceHeader {
	entries := make([][2]string, 0, len(m))
	for key, value := range m {
		entries = append(entries, [2]string{key, value})
	}
	slices.SortFunc(entries, func(a, b [2]string) int { return strings.Compare(a[0], b[0]) })
	return sliceHeader{data: unsafe.Pointer(unsafe.SliceData(entries)), len: len(entries)}
}

// encodeOptional appends pointers to small values. Going by runs is slow when nulls are scattered,
// so it appends another's value in place of each nil, and masks those.
func (s *Shape) encodeOptional(x *array.Exec, b builder.Builder, p places) error {
	var standIn unsafe.Pointer
	for i := 0; i < p.len() && standIn == nil; i++ {
		standIn = *at[unsafe.Pointer](p, i)
	}
	if standIn == nil {
		return b.AppendNulls(p.len())
	}
	targets, valid := borrowPlaces(), make([]bool, p.len())
	defer spare.Put(targets)
	targets.bases = slices.Grow(targets.bases, p.len())[:p.len()]
	for i := range valid {
		target := *at[unsafe.Pointer](p, i)
		if valid[i] = target != nil; target == nil {
			target = standIn
		}
		targets.bases[i] = target
	}
	x = x.Fork()
	defer x.Release()
	block := builder.NewCopying(x, b.DType())
	nulls := array.ValidWhere(array.PackBools(valid))
	if err := errors.Join(block.Grow(p.len()), s.elem.encode(x, block, *targets), block.SetValidity(nulls)); err != nil {
		return err
	}
	values, err := block.Finish()
	if err != nil {
		return err
	}
	return b.AppendArray(values)
}
