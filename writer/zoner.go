package writer

import (
	"errors"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
)

// zoner passes rows on decoded, a zone at a time, however the caller cut them. That
// keeps the work in cache, and the file independent of the caller's batches.
type zoner struct {
	// next is lent the rows.
	next     func(*array.Exec, array.Array) error
	dt       dtype.DType
	rows     int
	maxBytes int // a zone of huge values is passed on in parts

	seen    int
	memory  *array.Exec
	pending builder.Builder
}

func (w *Writer) newZoner(dt dtype.DType, next func(*array.Exec, array.Array) error) zoner {
	lend := func(x *array.Exec, a array.Array) error { return w.lend(x, a, next) }
	return zoner{next: lend, dt: dt, rows: w.settings.ZoneRows, maxBytes: w.plan.bufferBytes}
}

func (z *zoner) write(x *array.Exec, a array.Array) error {
	for start := 0; start < a.Len(); {
		end := min(a.Len(), start+z.rows-z.seen%z.rows)
		if err := z.writePart(x, array.Select(a, array.Range(start, end))); err != nil {
			return err
		}
		start = end
	}
	return nil
}

// writePart takes rows that lie within one zone.
func (z *zoner) writePart(parent *array.Exec, a array.Array) error {
	x := parent.Fork()
	defer x.Release()
	decoded, err := array.DecodeAll(x, a)
	whole := a.Len() == z.rows
	size := 0
	if err == nil && !whole {
		size, err = array.Size(x, decoded)
	}
	if a.Len() > 1 && errors.Is(err, format.ErrLimit) {
		if err := z.writePart(parent, array.Select(a, array.Range(0, a.Len()/2))); err != nil {
			return err
		}
		return z.writePart(parent, array.Select(a, array.Range(a.Len()/2, a.Len())))
	}
	if err != nil {
		return err
	}
	z.seen += a.Len()
	// At this size of row the zone would not be held whole, so copying part of it gains nothing.
	tooWide := size > z.maxBytes/32 && size/a.Len() > z.maxBytes/z.rows
	if whole || tooWide || size > z.maxBytes/2 {
		if err := z.flush(); err != nil {
			return err
		}
		return z.next(x, decoded)
	}
	if z.pending == nil {
		z.memory = parent.Fork()
		z.pending = builder.NewCopying(z.memory, z.dt)
	}
	if err := z.pending.AppendArray(decoded); err != nil {
		return err
	}
	if z.seen%z.rows == 0 || z.pending.Size() > z.maxBytes || z.memory.Reserved() > z.memory.Limits().MaxBatchBytes/4 {
		return z.flush()
	}
	return nil
}

func (z *zoner) flush() error {
	if z.pending == nil {
		return nil
	}
	defer z.memory.Release()
	a, err := z.pending.Finish()
	z.pending = nil
	if err != nil {
		return err
	}
	return z.next(z.memory, a)
}
