package gorows

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/plugins/exttype/uuid"
)

// Decoder reads arrays of one dtype into Go values of one shape. It is safe for concurrent use.
type Decoder struct{ decode decodeFunc }

// decodeFunc stores the rows of a fully decoded array, from start, in places that hold zeros.
type decodeFunc func(a array.Array, start int, p places) error

// Bind checks that values of dt can be read as the shape.
func (s *Shape) Bind(dt dtype.DType, r Reading) (Decoder, error) {
	decode, err := s.decoder(dt, r)
	return Decoder{decode}, err
}

// Decode returns the values of a, which share no memory with it.
func Decode[T any](x *array.Exec, d Decoder, a array.Array) ([]T, error) {
	decoded, err := array.DecodeAll(x, a)
	if err != nil {
		return nil, err
	}
	// Views and lists may overlap, so the Go values can be far larger than the array.
	if err := x.Reserve(goSize(decoded), 1); err != nil {
		return nil, err
	}
	values := make([]T, a.Len())
	return values, inBlocks(values, func(start int, p places) error { return d.decode(decoded, start, p) })
}

// Columns returns the positions of the fields of dt that a struct shape reads, or false if it is no such shape.
func (s *Shape) Columns(dt dtype.DType) (positions []int, ok bool, err error) {
	if s.kind == kindPointer {
		return s.elem.Columns(dt)
	}
	if s.kind != kindStruct || dt.Kind() != dtype.KindStruct || dt.Nullable() {
		return nil, false, nil
	}
	matches, err := s.match(dt)
	for _, i := range matches {
		if i >= 0 && !slices.Contains(positions, i) {
			positions = append(positions, i)
		}
	}
	return positions, true, err
}

// match returns, for each field of the shape, the field of dt that has its name, or else its name in another case, or -1.
func (s *Shape) match(dt dtype.DType) ([]int, error) {
	matches, found := make([]int, len(s.fields)), len(s.fields) == 0
	for i, f := range s.fields {
		matches[i] = slices.IndexFunc(dt.Fields(), func(c dtype.Field) bool { return c.Name == f.name })
		if matches[i] < 0 {
			matches[i] = slices.IndexFunc(dt.Fields(), func(c dtype.Field) bool {
				return strings.EqualFold(c.Name, f.name) && !slices.ContainsFunc(s.fields, func(g field) bool { return g.name == c.Name })
			})
		}
		if matches[i] >= 0 {
			found = true
			if _, err := dt.FieldIndex(dt.Fields()[matches[i]].Name); err != nil {
				return nil, err
			}
		}
	}
	if !found {
		return nil, format.Invalidf("no field of Go type %s is named as a column of %.200s is", s.typ, dt)
	}
	return matches, nil
}

func (s *Shape) decoder(dt dtype.DType, r Reading) (decodeFunc, error) {
	if dt.Kind() == dtype.KindExtension && s.storage && s.kind != kindPointer {
		return throughStorage(s.decoder(dt.Storage(), r))
	}
	if s.kind == kindExtension && dt.Kind() == dtype.KindExtension && dt.Ext().ID() == s.DType.Ext().ID() {
		return throughStorage(s.elem.decoder(dt.Storage(), r))
	}
	present, err := s.presentDecoder(dt, r)
	if err != nil || present == nil {
		if foreign := s.foreignDecoder(dt); foreign != nil {
			present, err = foreign, nil
		}
	}
	if err == nil && present == nil && dt.Kind() != dtype.KindNull {
		err = format.Invalidf("cannot read %s as Go type %s", dt, s.typ)
	}
	if err != nil || !dt.Nullable() {
		return present, err
	}
	nilable := s.kind == kindPointer || s.kind == kindSlice || s.kind == kindBytes || s.kind == kindMap || s.kind == kindSQLNull ||
		s.kind == kindDynamic || r.NullIsZero != nil && r.NullIsZero(r.Path)
	return func(a array.Array, start int, p places) error {
		valid, hasValues := validity(a)
		if hasValues && valid.AllValid() {
			return present(a, start, p)
		}
		isPresent := func(i int) bool { return hasValues && valid.IsValid(start+i) }
		return inRuns(p.len(), isPresent, func(from, to int, isPresent bool) error {
			if isPresent {
				return present(a, start+from, p.slice(from, to))
			}
			if !nilable {
				return format.Invalidf("a null does not fit Go type %s; *%[1]s takes it", s.typ)
			}
			return nil
		})
	}, nil
}

func validity(a array.Array) (v array.Validity, hasValues bool) {
	if w, ok := a.(*array.Wrapper); ok {
		return validity(w.Storage())
	}
	if c, ok := a.(interface{ Validity() array.Validity }); ok {
		return c.Validity(), true
	}
	return v, false
}

func throughStorage(decode decodeFunc, err error) (decodeFunc, error) {
	if decode == nil {
		return nil, err
	}
	return func(a array.Array, start int, p places) error { return decode(a.(*array.Wrapper).Storage(), start, p) }, err
}

// presentDecoder returns the decoder of rows that are not null, or nil if dt does not suit the shape.
func (s *Shape) presentDecoder(dt dtype.DType, r Reading) (decodeFunc, error) {
	switch kind := dt.Kind(); {
	case s.kind == kindPointer:
		return s.pointerDecoder(dt, r)
	case s.kind == kindSQLNull:
		return s.sqlNullDecoder(dt, r)
	case s.kind == kindDynamic:
		return s.dynamicDecoder(dt)
	case s.kind == kindStruct && kind == dtype.KindStruct:
		return s.structDecoder(dt, r)
	case s.kind == kindArray && kind == dtype.KindExtension && dt.Ext().ID() == uuid.ID:
		return throughStorage(s.presentDecoder(dt.Storage(), r))
	case s.kind == kindArray && kind == dtype.KindFixedSizeList && dt.ListSize() == s.typ.Len():
		if s.elem.isStoredAsIs(dt.Elem()) {
			return s.decodeVectors, nil
		}
		elem, err := s.elem.decoder(dt.Elem(), r)
		return func(a array.Array, start int, p places) error {
			return elem(a.(*array.FixedSizeList).Elements(), start*dt.ListSize(), p.elements(s.typ))
		}, err
	case (s.kind == kindSlice || s.kind == kindBytes) && (kind == dtype.KindList || kind == dtype.KindFixedSizeList):
		return s.listDecoder(dt, r)
	case (s.kind == kindMap || s.kind == kindSlice) && kind == dtype.KindMap:
		return throughStorage(s.listDecoder(dt.Storage(), r))
	}
	return s.leafDecoder(dt), nil
}

func (s *Shape) pointerDecoder(dt dtype.DType, r Reading) (decodeFunc, error) {
	elem, err := s.elem.decoder(dt.AsNonNullable(), r)
	slab := reflect.SliceOf(s.elem.typ)
	return func(a array.Array, start int, p places) error {
		var targets places
		if p.len() == 1 {
			targets.bases = []unsafe.Pointer{reflect.New(s.elem.typ).UnsafePointer()}
		} else {
			targets = allocate(slab, p.len())
		}
		for i, target := range targets.bases {
			*at[unsafe.Pointer](p, i) = target
		}
		return elem(a, start, targets)
	}, err
}

func (s *Shape) structDecoder(dt dtype.DType, r Reading) (decodeFunc, error) {
	matches, err := s.match(dt)
	if err != nil {
		return nil, err
	}
	fields := make([]decodeFunc, len(matches))
	for i, match := range matches {
		if match < 0 && r.Strict {
			_, err := dt.FieldIndex(s.fields[i].name)
			return nil, fmt.Errorf("a field of Go type %s matches nothing: %w", s.typ, err)
		}
		if match < 0 {
			continue
		}
		if fields[i], err = s.fields[i].decoder(dt.Fields()[match].DType, r.within(dt.Fields()[match].Name)); err != nil {
			return nil, fmt.Errorf("column %q: %w", s.fields[i].name, err)
		}
	}
	return func(a array.Array, start int, p places) error {
		for i, decode := range fields {
			if decode == nil {
				continue
			}
			if err := decode(a.(*array.Struct).Fields()[matches[i]], start, p.field(s.fields[i].offset)); err != nil {
				return fmt.Errorf("column %q: %w", s.fields[i].name, err)
			}
		}
		return nil
	}, nil
}

func (s *Shape) listDecoder(dt dtype.DType, r Reading) (decodeFunc, error) {
	shape := s.elem
	if s.kind == kindBytes {
		shape = &Shape{kind: kindNumber, typ: s.typ.Elem(), DType: dtype.U8.DType()}
	}
	elem, err := shape.decoder(dt.Elem(), r)
	slab := reflect.SliceOf(shape.typ)
	return func(a array.Array, start int, p places) error {
		if p.len() == 0 {
			return nil
		}
		elements, span := listsOf(a)
		first, _ := span(start)
		total, adjacent := 0, true
		for i := range p.len() {
			offset, size := span(start + i)
			total, adjacent = total+size, adjacent && offset == first+total
		}
		if s.kind != kindMap && shape.isStoredAsIs(dt.Elem()) {
			copyLists(elements.(array.Fixed), span, start, p, total)
			return nil
		}
		// One spare element gives an empty list an address, which tells it from nil.
		all, next := allocate(slab, total+1), 0
		if adjacent {
			if err := elem(elements, first, all.slice(0, total)); err != nil {
				return err
			}
		}
		for i := range p.len() {
			offset, size := span(start + i)
			if !adjacent {
				if err := elem(elements, offset, all.slice(next, next+size)); err != nil {
					return err
				}
			}
			if s.kind == kindMap {
				if err := s.storeMap(p, i, all.slice(next, next+size)); err != nil {
					return err
				}
			} else {
				*at[sliceHeader](p, i) = sliceHeader{all.bases[next], size, size}
			}
			next += size
		}
		return nil
	}, err
}

func listsOf(a array.Array) (elements array.Array, span func(row int) (offset, size int)) {
	if l, ok := a.(*array.List); ok {
		return l.Elements(), func(row int) (int, int) { return int(l.Offsets()[row]), int(l.Sizes()[row]) }
	}
	size := a.DType().ListSize()
	return a.(*array.FixedSizeList).Elements(), func(row int) (int, int) { return row * size, size }
}

func (s *Shape) storeMap(p places, i int, entries places) error {
	if s.typ == reflect.TypeFor[map[string]string]() {
		m := make(map[string]string, entries.len())
		for j := range entries.len() {
			m[at[[2]string](entries, j)[0]] = at[[2]string](entries, j)[1]
		}
		if *at[map[string]string](p, i) = m; len(m) == entries.len() {
			return nil
		}
	}
	m := reflect.MakeMapWithSize(s.typ, entries.len())
	for _, address := range entries.bases {
		entry := reflect.NewAt(s.elem.typ, address).Elem()
		m.SetMapIndex(entry.Field(0), entry.Field(1))
	}
	if m.Len() != entries.len() {
		return format.Invalidf("a map with a repeated key does not fit Go type %s; a slice of struct{Key, Value} takes it", s.typ)
	}
	reflect.NewAt(s.typ, unsafe.Pointer(at[byte](p, i))).Elem().Set(m)
	return nil
}

// goSize returns about how many bytes the variable-length parts of a take as Go values.
func goSize(a array.Array) int {
	var size float64
	switch a := a.(type) {
	case *array.Bytes:
		for _, view := range kernel.Cast[[4]uint32](a.Views()) {
			size += float64(view[0])
		}
	case *array.List:
		const perElement = 8
		var used float64
		for _, n := range a.Sizes() {
			used += float64(n)
		}
		size = used * (perElement + float64(goSize(a.Elements()))/float64(max(1, a.Elements().Len())))
	case array.Parent:
		for _, child := range a.Children() {
			size += float64(goSize(child.Array) + child.Array.Len())
		}
	}
	return int(min(size, math.MaxInt/2))
}
