package folder

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/vortex/vortex/writer"
)

// Rows is a [Writer] of Go values, which map to dtypes as for writer.Save. Partition keys are named as their columns are.
type Rows[T any] struct {
	*Writer
	gathering sync.Mutex
	pending   *writer.Batch[T]
}

// CreateRows is [Create] for Go values.
func CreateRows[T any](ctx context.Context, store Store, folder string, opts ...Option) (*Rows[T], error) {
	c, err := newConfig(opts)
	if err != nil {
		return nil, err
	}
	pending, err := writer.NewBatch[T](ctx, append([]writer.Option{writer.Registry(c.registry)}, c.writing...)...)
	if err != nil {
		return nil, err
	}
	w, err := Create(ctx, store, folder, pending.DType(), append([]Option{Writing(pending.Options()...)}, opts...)...)
	if err != nil {
		return nil, err
	}
	r := &Rows[T]{Writer: w, pending: pending}
	w.gather = func() error {
		r.gathering.Lock()
		defer r.gathering.Unlock()
		return r.pass()
	}
	return r, nil
}

// Write adds copies of rows. A row that cannot be written is an error that names it, and the writer goes on.
// The call has then added some of the rows before it, in whole thousands; with writer.BadRows it adds all the others.
// A key that is too long for a folder's name shows only later, as the error of a further call, or of Flush or Close.
func (r *Rows[T]) Write(rows ...T) (refused error) {
	r.gathering.Lock()
	defer r.gathering.Unlock()
	if err := r.locked(func() error { r.startTimer(); return nil }); err != nil {
		return err
	}
	const step, mostRows, mostBytes = 1000, 32000, 4 << 20
	for some := range slices.Chunk(rows, step) {
		if err := r.pending.Append(some...); err != nil {
			return err
		}
		if r.pending.Len() >= mostRows || r.pending.Size() >= min(mostBytes, r.config.memory/16) {
			refused = cmp.Or(refused, r.pass())
		}
	}
	return refused
}

func (r *Rows[T]) pass() error {
	if r.pending.Len() == 0 {
		return nil
	}
	a, err := r.pending.Finish()
	if err != nil {
		return r.locked(func() error { return err })
	}
	return r.write(a)
}
