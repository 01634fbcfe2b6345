package writer

import (
	"slices"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/file/compressor"
)

// owner gives a stage rows that it may keep. The caller's memory travels down the stack
// with the Exec in Writer.borrowed, and is copied for the first stage that does not just borrow it.
type owner struct {
	layout.Writer
	file *Writer
}

// fieldOwner is an owner of a stage that also takes fields.
type fieldOwner struct {
	owner
	fields layout.FieldWriter
}

func (w *Writer) owning(next layout.Writer) layout.Writer {
	if fields, ok := next.(layout.FieldWriter); ok {
		return fieldOwner{owner{next, w}, fields}
	}
	return owner{next, w}
}

func (o owner) Write(x *array.Exec, a array.Array) error { return o.pass(x, a, o.Writer.Write) }

func (o fieldOwner) WriteField(x *array.Exec, i int, a array.Array) error {
	return o.pass(x, a, func(x *array.Exec, a array.Array) error { return o.fields.WriteField(x, i, a) })
}

func (o owner) pass(x *array.Exec, a array.Array, write func(*array.Exec, array.Array) error) error {
	if x != o.file.borrowed {
		return write(x, a)
	}
	x = x.Fork()
	defer x.Release()
	a, err := o.file.copyOf(x, a)
	if err != nil {
		return err
	}
	return write(x, a)
}

// lend calls write with rows that are the caller's.
func (w *Writer) lend(x *array.Exec, a array.Array, write func(*array.Exec, array.Array) error) error {
	w.borrowed = x
	defer func() { w.borrowed = nil }()
	return write(x, a)
}

// copyOf returns a copy of a whose memory belongs to x.
func (w *Writer) copyOf(x *array.Exec, a array.Array) (array.Array, error) {
	if w.plan.verbatim {
		if stored, ok := w.copyEncoded(x, a); ok {
			return stored, nil
		}
	}
	b := builder.NewCopying(x, a.DType())
	if err := b.AppendArray(a); err != nil {
		return nil, err
	}
	return b.Finish()
}

// copyEncoded copies an array without decoding it, if the plugins both write and read it.
func (w *Writer) copyEncoded(x *array.Exec, a array.Array) (_ array.Array, ok bool) {
	tree, err := w.plan.compressor.Compress(x, a, compressor.Options{})
	if err != nil {
		return nil, false
	}
	tree.Walk(func(t *wire.Tree) {
		t.Metadata, t.Buffers = slices.Clone(t.Metadata), slices.Clone(t.Buffers)
		for i, b := range t.Buffers {
			t.Buffers[i].Bytes = slices.Clone(b.Bytes)
		}
	})
	a, err = wire.Read(x, w.plan.registry, tree, a.DType(), a.Len())
	return a, err == nil
}
