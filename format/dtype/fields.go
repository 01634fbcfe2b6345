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
	switch found := d.namesakes(name); {
	case found.second >= 0:
		return 0, format.Invalidf("column %q is ambiguous: fields %d and %d have that name", name, found.first, found.second)
	case found.first >= 0:
		return found.first, nil
	}
	if nearest, ok := d.nearestField(name); ok {
		return 0, format.Invalidf("no column %q; did you mean %q?", name, nearest)
	}
	return 0, format.Invalidf("no column %q", name)
}

// LookupField returns the position of the first struct field with the given name, if there is one.
func (d DType) LookupField(name string) (int, bool) {
	first := d.namesakes(name).first
	return first, first >= 0
}

// namesakes are the positions of the first two fields of a name, each -1 if there is none.
type namesakes struct{ first, second int }

func (n namesakes) with(i int) namesakes {
	switch {
	case n.first < 0:
		n.first = i
	case n.second < 0:
		n.second = i
	}
	return n
}

func (d DType) namesakes(name string) namesakes {
	const few = 32
	found := namesakes{-1, -1}
	if len(d.Fields()) > few {
		if listed, ok := d.nested.index()[name]; ok {
			return listed
		}
		return found
	}
	for i, f := range d.Fields() {
		if f.Name == name {
			found = found.with(i)
		}
	}
	return found
}

func (n *nested) index() map[string]namesakes {
	if index := n.byName.Load(); index != nil {
		return *index
	}
	index := make(map[string]namesakes, len(n.fields))
	for i, f := range n.fields {
		found, ok := index[f.Name]
		if !ok {
			found = namesakes{-1, -1}
		}
		index[f.Name] = found.with(i)
	}
	n.byName.Store(&index)
	return index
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
