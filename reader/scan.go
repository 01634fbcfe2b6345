package reader

import (
	"context"
	"errors"
	"iter"
	"math"
	"slices"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/internal/support/safely"
)

// Scan yields the file's rows in batches, in order, working on several at once. After an
// error it yields no more. Leaving the loop early, or cancelling ctx, stops all its work.
func (f *File) Scan(ctx context.Context, opts ...ScanOption) iter.Seq2[*Batch, error] {
	return scanTable(ctx, f, f.limits, opts, func(p *plan, rows array.Rows, deliver func(*Batch) error) error {
		return f.scan(ctx, ctx, p, rows, deliver)
	})
}

// ReadAll returns all the rows that [File.Scan] would yield, as one array whose top level is canonical.
func (f *File) ReadAll(ctx context.Context, opts ...ScanOption) (array.Array, error) {
	dt, err := f.ScanDType(opts...)
	if err != nil {
		return nil, err
	}
	var parts []array.Array
	for batch, err := range f.Scan(ctx, opts...) {
		if err != nil {
			return nil, err
		}
		parts = append(parts, batch.Array)
	}
	return builder.Concat(f.newExec(ctx), dt, parts...)
}

// errEnough ends a scan whose caller wants no more.
var errEnough = errors.New("enough rows")

// output hands batches to the caller, up to the limit.
type output struct {
	*query
	yield func(*Batch, error) bool
	rows  int64
}

func (o *output) deliver(b *Batch) error {
	if left := o.limit - o.rows; o.limited && int64(b.Len()) > left {
		if err := safely.Do(func() error { return o.truncate(b, int(left)) }); err != nil {
			return err
		}
	}
	o.rows += int64(b.Len())
	if !o.yield(b, nil) || o.limited && o.rows == o.limit {
		return errEnough
	}
	return nil
}

func (o *output) end(err error) {
	if o.report != nil {
		o.report.Rows += o.rows
	}
	if err != nil && !errors.Is(err, errEnough) {
		o.yield(nil, err)
	}
}

// scan is one pass over some rows of a file, in their order.
type scan struct {
	*plan
	passing density
	x       *array.Exec
	src     *fetcher
	// columns are the outputs and then those that the filter tests.
	columns, outputs, tested []*column
	pruner                   *pruner
}

// scan makes batches under ctx, and reads for as long as wanted lasts, which is ctx or a child of it.
func (f *File) scan(ctx, wanted context.Context, p *plan, rows array.Rows, deliver func(*Batch) error) error {
	// Batches outlive the scan, so only the reading is under the context that ends with it.
	reading, cancel := context.WithCancel(wanted)
	s := &scan{plan: p.byField(f.root), x: f.newExec(ctx), src: newFetcher(f, f.newExec(ctx), f.newExec(reading))}
	defer s.account()
	defer s.src.close()
	defer cancel()
	if err := safely.Do(func() error { return s.prepare(&rows) }); err != nil {
		return err
	}
	return s.run(reading, cancel, rows, deliver)
}

// prepare finds the columns, and empties rows if the file's statistics rule them all out.
func (s *scan) prepare(rows *array.Rows) error {
	f := s.src.file
	find := f.columnsOf(s.plan)
	for _, path := range s.paths {
		s.outputs = append(s.outputs, find(path))
	}
	s.columns = s.outputs
	if s.filter == nil {
		return nil
	}
	for _, path := range s.filter.Columns() {
		s.tested = append(s.tested, find(path))
	}
	s.columns = slices.Concat(s.outputs, s.tested)
	if s.noPruning {
		return nil
	}
	s.pruner = &pruner{scan: s, indexes: newIndexProber(s), stride: math.MaxInt}
	if s.filter.Excludes(func(column int) *compute.Stats { return f.fileStats(s.tested[column]) }) {
		s.pruner.skippedRows, s.pruner.skippedZones = int64(rows.Len()), 1
		*rows = array.Rows{}
	}
	return nil
}

// narrows reports whether the scan needs only some children of a column's arrays.
func (s *scan) narrows() bool {
	return slices.ContainsFunc(s.columns, func(c *column) bool { return len(c.parts) > 0 && !c.parts[0].isWhole() })
}

func (s *scan) account() {
	r := s.report
	if r == nil {
		return
	}
	used := s.src.usage.load()
	r.Bytes += used.Bytes
	r.Reads += used.Reads
	if s.pruner == nil {
		return
	}
	r.ZonesSkipped += s.pruner.skippedZones
	r.RowsSkipped += s.pruner.skippedRows
	for column := range s.tested {
		for _, index := range s.pruner.indexes.of[column] {
			r.addIndexes(index.IndexUse)
		}
	}
}

// process makes the batch of some of a task's rows, or nil if none passes. Its memory counts towards budget, if set.
func (s *scan) process(t *task, rows array.Rows, budget *array.Budget) (*Batch, error) {
	group := workerGroup{turn: t.number}
	if budget != nil && rows.Len() == t.candidates.Len() {
		group.workers, group.budget = s.concurrency, budget
	}
	decodesEarly := s.finish == nil && s.projection == nil
	read := func(x *array.Exec, _ expr.Path, i int, rows array.Rows) (array.Array, error) {
		src := s.access(t, rows)
		a, err := s.columns[i].read(x, src, rows)
		// A batch outlives its scan, so it must not be left with bytes to fetch.
		if err == nil && i < len(s.outputs) && (decodesEarly || s.finish != nil && src.unfetched.Load()) {
			return array.DecodeAll(x, a)
		}
		return a, err
	}
	x := s.x.Fork()
	x.Share(budget)
	return s.batch(x, group, rows, read, func(passed array.Rows) {
		leaves := s.access(t, passed).wholeOf(t.outputs)
		if group.workers > 1 {
			s.src.want(leaves) // each column's worker reads its own
		} else {
			s.src.load(leaves)
		}
	})
}
