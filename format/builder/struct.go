package builder

import (
	"fmt"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/scalar"
)

// Struct builds arrays of structs. It fills the fields of a null row itself.
type Struct struct {
	rows
	fields []child
}

func newStruct(r rows) *Struct {
	b := &Struct{rows: r, fields: make([]child, len(r.dt.Fields()))}
	for i, f := range r.dt.Fields() {
		b.fields[i] = newChild(r.env, f.DType)
	}
	return b
}

// Field returns the builder of field i. Append as many values to each field, then call [Struct.EndRows].
func (b *Struct) Field(i int) Builder { return b.fields[i].pending }

// EndRows counts n valid rows whose values have been appended to the fields.
func (b *Struct) EndRows(n int) { b.n += n }

func (b *Struct) eachField(f func(i int, field *child) error) error {
	for i := range b.fields {
		if err := f(i, &b.fields[i]); err != nil {
			return fmt.Errorf("field %q: %w", b.dt.Fields()[i].Name, err)
		}
	}
	return nil
}

// Size implements [Builder].
func (b *Struct) Size() (size int) {
	for i := range b.fields {
		size += b.fields[i].pending.Size()
	}
	return size
}

// Grow implements [Builder]. The fields grow by themselves, as they may be given chunks.
func (*Struct) Grow(int) error { return nil }

// AppendNulls implements [Builder].
func (b *Struct) AppendNulls(n int) error {
	return appendNulls(&b.rows, n, func() error { return b.pad(n) })
}

func (b *Struct) pad(n int) error {
	return b.eachField(func(_ int, field *child) error { return appendFiller(field.pending, n) })
}

// AppendZeros implements [Builder].
func (b *Struct) AppendZeros(n int) error {
	if err := checkCount(n); err != nil {
		return err
	}
	b.n += n
	return b.pad(n)
}

// AppendScalar implements [Builder].
func (b *Struct) AppendScalar(s scalar.Scalar, n int) error {
	return appendScalar(b, &b.rows, s, n, func() error {
		return b.eachField(func(i int, field *child) error { return field.pending.AppendScalar(s.Items()[i], n) })
	})
}

// AppendArray implements [Builder].
func (b *Struct) AppendArray(a array.Array) error {
	return appendArray(&b.rows, a, func(c *array.Struct) error {
		return b.eachField(func(i int, field *child) error { return field.appendArray(c.Fields()[i]) })
	})
}

// Finish implements [Builder].
func (b *Struct) Finish() (array.Array, error) {
	n, fields := b.n, make([]array.Array, len(b.fields))
	b.note(b.eachField(func(i int, field *child) (err error) {
		fields[i], err = field.finish()
		return err
	}))
	v, err := b.finish()
	if err != nil {
		return nil, err
	}
	return array.NewStruct(b.dt, n, fields, v)
}
