package text

import (
	"cmp"
	"encoding/base64"
	"fmt"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
)

// jsonFiller appends the value at a position of the tokens to a builder.
type jsonFiller func(t *tokens, i int) error

// jsonFillers makes the fillers of one batch.
type jsonFillers struct{ objects []*objectFiller }

// finish appends the nulls that are still owed.
func (all *jsonFillers) finish() error {
	for _, f := range all.objects {
		for i := range f.filled {
			if err := f.pad(i); err != nil {
				return err
			}
		}
	}
	return nil
}

// value takes the spellings of dates from sh, or from the nearest shape that there is.
func (all *jsonFillers) value(b builder.Builder, sh *shape) (jsonFiller, error) {
	fill, err := all.valid(b, sh)
	return func(t *tokens, i int) error {
		if t.list[i].kind == 0 {
			return appendNullsTo(b, 1)
		}
		return fill(t, i)
	}, err
}

func (all *jsonFillers) valid(b builder.Builder, sh *shape) (jsonFiller, error) {
	switch b := b.(type) {
	case *builder.Struct:
		fields, err := all.object(b, sh)
		return func(t *tokens, i int) error {
			if t.list[i].kind != jsonObject {
				return misfit(t.raw(i), b.DType())
			}
			return fields.take(t, i)
		}, err
	case *builder.List:
		fill, err := all.value(b.Elements(), cmp.Or(sh.element, sh))
		return func(t *tokens, i int) error {
			if t.list[i].kind != jsonArray {
				return misfit(t.raw(i), b.DType())
			}
			for element := i + 1; element < int(t.list[i].next); element = int(t.list[element].next) {
				if err := fill(t, element); err != nil {
					return err
				}
			}
			b.EndList()
			return nil
		}, err
	}
	return fillLeaf(b, spelling{mark: '.', order: sh.order})
}

func fillLeaf(b builder.Builder, sp spelling) (jsonFiller, error) {
	dt, fill := b.DType(), newFiller(b, sp)
	if fill == nil {
		return nil, format.Unsupportedf("reading %s from text", dt)
	}
	if binary, ok := b.(*builder.Bytes); ok && dt.Kind() == dtype.KindBinary {
		fill = func(s []byte) bool {
			value, err := base64.StdEncoding.AppendDecode(nil, s)
			binary.Append(value)
			return err == nil
		}
	}
	isDocument := isJSON(dt)
	return func(t *tokens, i int) (err error) {
		var value []byte
		if isDocument {
			value = t.document(i)
		} else if value, err = t.text(i); err != nil {
			return err
		}
		if !fill(value) {
			return misfit(value, dt)
		}
		return nil
	}, nil
}

// objectFiller appends objects to a struct. A field gets the nulls of the objects that lack
// its key when it next has a value, or when the batch is finished.
type objectFiller struct {
	b       *builder.Struct
	dt      dtype.DType
	fillers []jsonFiller
	// rows counts the objects, and filled how many of them each field has a value for.
	rows   int
	filled []int
	// required are the fields that admit no null.
	required []int
}

func (all *jsonFillers) object(b *builder.Struct, sh *shape) (_ *objectFiller, err error) {
	fields := b.DType().Fields()
	f := &objectFiller{b: b, dt: b.DType(), fillers: make([]jsonFiller, len(fields)), filled: make([]int, len(fields))}
	for i, field := range fields {
		if f.fillers[i], err = all.value(b.Field(i), cmp.Or(sh.byName[field.Name], sh)); err != nil {
			return nil, err
		}
		if !field.DType.Nullable() {
			f.required = append(f.required, i)
		}
	}
	all.objects = append(all.objects, f)
	return f, nil
}

func (f *objectFiller) take(t *tokens, object int) error {
	fields, i := f.dt.Fields(), 0
	for at := object + 1; at < int(t.list[object].next); at, i = int(t.list[at+1].next), i+1 {
		key, err := t.text(at)
		if err != nil {
			return err
		}
		// Keys mostly come in the same order each time.
		known := i < len(fields) && fields[i].Name == string(key)
		if !known {
			i, known = f.dt.LookupField(string(key))
		}
		if !known || f.filled[i] > f.rows {
			return format.Invalidf("the key %.40q comes twice, or is not in %s", key, f.dt)
		}
		if f.filled[i] < f.rows {
			err = f.pad(i)
		}
		if err = cmp.Or(err, f.fillers[i](t, at+1)); err != nil {
			return fmt.Errorf("column %q: %w", key, err)
		}
		f.filled[i]++
	}
	f.rows++
	f.b.EndRows(1)
	for _, i := range f.required {
		if err := f.pad(i); err != nil {
			return fmt.Errorf("column %q: %w", fields[i].Name, err)
		}
	}
	return nil
}

func (f *objectFiller) pad(i int) error {
	missing := f.rows - f.filled[i]
	if missing == 0 {
		return nil
	}
	f.filled[i] = f.rows
	return appendNullsTo(f.b.Field(i), missing)
}
