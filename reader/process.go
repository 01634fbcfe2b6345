package reader

import (
	"errors"
	"fmt"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/internal/support/safely"
)

// readFunc returns the chosen rows at a path. The plan's own paths are numbered first, and then the filter's.
type readFunc func(x *array.Exec, path expr.Path, number int, rows array.Rows) (array.Array, error)

// batch makes the batch of those of rows that pass, in x, or nil if none does. Before it
// reads the output it tells passed, if set, which those are.
func (p *plan) batch(x *array.Exec, group workerGroup, rows array.Rows, read readFunc, passed func(array.Rows)) (b *Batch, err error) {
	err = safely.Do(func() (err error) {
		if p.filter != nil {
			rows, err = p.filter.Eval(x, rows, func(column int, rows array.Rows) (array.Array, error) {
				return read(x, p.filter.Columns()[column], len(p.paths)+column, rows)
			})
		}
		if err != nil || rows.Len() == 0 {
			return err
		}
		if rows.Len() > p.batchRows && !p.wholeChunks {
			return errTooManyPass
		}
		if passed != nil {
			passed(rows)
		}
		b = &Batch{x: x, rows: rows}
		if b.Array, err = p.readOutput(x, group, rows, read); err != nil {
			return err
		}
		if err := p.complete(b); err != nil {
			start, end := rows.Bounds()
			return fmt.Errorf("rows %d to %d: %w", start, end, err)
		}
		return nil
	})
	if err != nil || b == nil {
		x.Release()
		return nil, err
	}
	return b, nil
}

func (p *plan) readOutput(x *array.Exec, group workerGroup, rows array.Rows, read readFunc) (array.Array, error) {
	columns := make([]array.Array, len(p.paths))
	err := group.each(x, len(columns), func(x *array.Exec, i int) (err error) {
		path := p.paths[i]
		if columns[i], err = read(x, path, i, rows); err != nil && len(path.Steps) > 0 {
			return fmt.Errorf("column %q: %w", path.Name, err)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return p.assemble(x, rows.Len(), columns)
}

// assemble makes the output of n rows from the values at the plan's paths.
func (p *plan) assemble(x *array.Exec, n int, columns []array.Array) (array.Array, error) {
	switch {
	case p.projection != nil:
		return p.projection.Eval(x, n, columns)
	case !p.projected:
		return columns[0], nil
	}
	return array.NewStruct(p.dt, n, columns, array.Validity{})
}

// settle delivers the outcome of some rows. Those that were too much for one batch are done again in halves.
func (p *plan) settle(rows array.Rows, b *Batch, err error, redo func(array.Rows) (*Batch, error), deliver func(*Batch) error) error {
	if errors.Is(err, format.ErrLimit) && rows.Len() > 1 && !p.wholeChunks {
		for _, half := range []array.Rows{array.Range(0, rows.Len()/2), array.Range(rows.Len()/2, rows.Len())} {
			part := rows.Pick(half)
			b, err := redo(part)
			if err := p.settle(part, b, err, redo, deliver); err != nil {
				return err
			}
		}
		return nil
	}
	if err != nil || b == nil {
		return err
	}
	return deliver(b)
}
