package dtype

import (
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/vortex/vortex/format"
)

// FieldIndex returns the position of the struct field with the given name. A
// missing name is an error that suggests the nearest one, and so is a name that
// two fields share.
func (d DType) FieldIndex(name string) (int, error) {
	if d.kind != KindStruct {
		return 0, format.Invalidf("no column %q in %s, which is not a struct", name, d)
	}
	found := -1
	for i, f := range d.Fields() {
		if f.Name != name {
			continue
		}
		if found >= 0 {
			return 0, format.Invalidf("column %q is ambiguous: fields %d and %d have that name", name, found, i)
		}
		found = i
	}
	if found >= 0 {
		return found, nil
	}
	if nearest, ok := d.nearestField(name); ok {
		return 0, format.Invalidf("no column %q; did you mean %q?", name, nearest)
	}
	return 0, format.Invalidf("no column %q", name)
}

func (d DType) nearestField(name string) (nearest string, ok bool) {
	const longest = 256 // edit distance is quadratic
	if len(name) > longest {
		return "", false
	}
	best := longest
	for _, f := range d.Fields() {
		if len(f.Name) > longest {
			continue
		}
		if distance := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(f.Name)); distance < best {
			nearest, best, ok = f.Name, distance, true
		}
	}
	return nearest, ok
}

// MapChildren returns d with f applied to each of its direct children: struct
// fields, list elements, map keys and values. Other kinds come back unchanged.
func (d DType) MapChildren(f func(DType) (DType, error)) (DType, error) {
	switch d.kind {
	case KindStruct:
		fields := make([]Field, len(d.Fields()))
		for i, field := range d.Fields() {
			mapped, err := f(field.DType)
			if err != nil {
				return DType{}, err
			}
			fields[i] = Field{field.Name, mapped}
		}
		d.nested = &nested{fields: fields}
	case KindList, KindFixedSizeList:
		elem, err := f(d.Elem())
		if err != nil {
			return DType{}, err
		}
		d.nested = &nested{child: elem, size: d.nested.size}
	case KindMap:
		entry, err := d.Elem().MapChildren(f)
		if err != nil {
			return DType{}, err
		}
		d.nested = &nested{child: List(entry), keysSorted: d.nested.keysSorted}
	default:
	}
	return d, nil
}
