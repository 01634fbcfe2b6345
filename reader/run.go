package reader

import (
	"context"
	"errors"
	"iter"
	"math"
	"sync/atomic"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/internal/support/safely"
	"github.com/vortex/vortex/internal/support/stack"
)

// origin is where the rows of a plan come from.
type origin struct {
	x    *array.Exec
	scan scanFunc
	// table is nil for rows that can be read only once.
	table storedTable
}

// storedTable is what a [File] and a [Union] know of their rows without reading them.
type storedTable interface {
	Table
	// extent is the number of rows, or unknownRows. numRows opens files if it has to.
	extent() int64
	numRows(ctx context.Context) (int64, error)
	// tableStats returns the statistics of a column in all the rows, or nil.
	tableStats(path expr.Path) *compute.Stats
	// sortedRuns cuts the rows that p may need into stretches that are each in p's order, if they are known to be.
	sortedRuns(ctx context.Context, p *plan) (runs []Split, runBytes int, err error)
	// zones returns stretches of rows with the bounds of a column in each. It may leave out any
	// that are unlikely to hold the first rows of the order.
	zones(ctx context.Context, p *plan, path expr.Path) ([]zone, error)
}

// scanTable carries out the options with a table's way of scanning rows in order.
func scanTable(ctx context.Context, t storedTable, limits format.Limits, opts []ScanOption, scan scanFunc) iter.Seq2[*Batch, error] {
	return func(yield func(*Batch, error) bool) {
		stack.Grow()
		p, err := planTable(t, opts)
		if err != nil {
			yield(nil, err)
			return
		}
		p.yieldAll(origin{array.NewExec(ctx, limits), scan, t}, yield)
	}
}

func planTable(t storedTable, opts []ScanOption) (*plan, error) {
	return newPlan(t.DType(), t.extent(), t.Registry(), opts)
}

func (f *File) extent() int64                          { return f.NumRows() }
func (f *File) numRows(context.Context) (int64, error) { return f.NumRows(), nil }

func (p *plan) yieldAll(from origin, yield func(*Batch, error) bool) {
	g := garbage{released: new(atomic.Bool)}
	out := output{query: &p.query, yield: func(b *Batch, err error) bool {
		if b != nil {
			g.prepare(b, p.finish == nil)
		}
		return yield(b, err)
	}}
	out.end(p.run(from, &out))
}

func (p *plan) run(from origin, out *output) error {
	switch {
	case p.limited && p.limit == 0:
		return nil
	case p.summary != nil:
		return p.summarize(from, out)
	case p.keys != nil:
		return p.sort(from, out)
	case p.taking && from.table == nil:
		return take(from.x, p, out, math.MaxInt, from.scan)
	case p.taking:
		// Each window is a pass over the file, so it takes several batches' worth.
		const batchesInWindow = 8
		return take(from.x, p, out, min(p.batchRows, 1<<20)*batchesInWindow, from.scan)
	}
	return from.scan(p, p.rows(), out.deliver)
}

func (p *plan) rows() array.Rows { return array.Range(int(p.start), int(p.end)) }

// each runs a plan that feeds a later step, and releases each batch after use.
func (p *plan) each(from origin, use func(*Batch) error) error {
	var failure error
	err := p.run(from, &output{query: &p.query, yield: func(b *Batch, _ error) bool {
		defer b.Release()
		failure = safely.Do(func() error { return use(b) })
		return failure == nil
	}})
	if errors.Is(err, errEnough) {
		return failure
	}
	return err
}

// scanArray delivers those of rows that a holds, from the given row on. Owner has its memory.
func (p *plan) scanArray(x, owner *array.Exec, a array.Array, start int, rows array.Rows, deliver func(*Batch) error) error {
	process := func(rows array.Rows) (*Batch, error) {
		x := x.Fork()
		x.Hold(owner)
		return p.batch(x, workerGroup{}, rows, func(x *array.Exec, path expr.Path, _ int, rows array.Rows) (array.Array, error) {
			return expr.Descend(x, array.Select(a, rows.Shift(-start)), path.Steps)
		}, nil)
	}
	most := p.batchRows
	if p.wholeChunks {
		most = math.MaxInt
	}
	for piece := range cut(rows.Clip(start, start+a.Len()), nil, 1, most) {
		b, err := process(piece)
		if err := p.settle(piece, b, err, process, deliver); err != nil {
			return err
		}
	}
	return nil
}
