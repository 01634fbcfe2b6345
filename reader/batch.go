package reader

import (
	"fmt"
	"sync/atomic"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
)

// Batch is some rows of a scan, never none. It stays valid for as long as it is held, and
// the garbage collector frees it.
type Batch struct {
	// Array is the rows. Every level of it is canonical, unless the scan was told otherwise.
	Array array.Array
	// Positions has each row's position in the file, if the scan was given [WithPositions].
	Positions []int64
	// Value is the result of the function given to [Finish].
	Value any

	x *array.Exec
	// rows are the positions of a batch that is in the order of the file.
	rows array.Rows
	// released, if set, tells the scan that its caller releases batches.
	released *atomic.Bool
}

// Len returns the number of rows.
func (b *Batch) Len() int { return b.Array.Len() }

// Column returns the named column of a batch of structs.
func (b *Batch) Column(name string) (array.Array, error) {
	if b.Array.DType().Fields() == nil {
		return nil, format.Invalidf("rows of %s have no columns", b.Array.DType())
	}
	s, err := array.As[*array.Struct](b.x, b.Array, array.All(b.Array))
	if err != nil {
		return nil, err
	}
	return s.Field(name)
}

// Numbers is [array.Numbers] for the named column of a batch.
func Numbers[T dtype.Number](b *Batch, name string) ([]T, array.Validity, error) {
	column, err := b.Column(name)
	if err != nil {
		return nil, array.Validity{}, err
	}
	values, valid, err := array.Numbers[T](b.x, column)
	if err != nil {
		return nil, valid, fmt.Errorf("column %q: %w", name, err)
	}
	return values, valid, nil
}

// Exec returns the Exec that owns the batch's memory, for further work on it.
func (b *Batch) Exec() *array.Exec { return b.x }

// Release recycles the batch's memory, so that a scan allocates almost nothing. It is
// optional. Call it only if no part of the batch, not even a string's bytes, is still in use.
func (b *Batch) Release() {
	if b.released != nil {
		b.released.Store(true)
	}
	if b.x != nil {
		b.x.Release()
		*b = Batch{}
	}
}

// complete decodes a batch whose array is still encoded, or does what the query says in place of that.
func (q *query) complete(b *Batch) (err error) {
	if q.positions && b.Positions == nil {
		b.Positions = make([]int64, 0, b.Len())
		for row := range b.rows.All() {
			b.Positions = append(b.Positions, int64(row))
		}
	}
	if q.finish != nil {
		b.Value, err = q.finish(b.x, b.Array)
	} else {
		b.Array, err = array.DecodeAll(b.x, b.Array)
	}
	return err
}

// truncate keeps the first n rows of a complete batch.
func (q *query) truncate(b *Batch, n int) error {
	first := array.Range(0, n)
	if b.Array = array.Select(b.Array, first); q.positions {
		b.Positions = b.Positions[:n]
	}
	return q.complete(b)
}
