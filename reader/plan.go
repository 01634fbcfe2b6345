package reader

import (
	"cmp"
	"fmt"
	"math"
	"runtime"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/query/sorting"
)

// plan is a query that has been checked against a dtype, before anything is read.
type plan struct {
	query
	// table is the dtype that the query was checked against.
	table   dtype.DType
	catalog expr.Catalog
	// paths are the columns that the output is made of. With none chosen, the one path is the rows themselves.
	paths []expr.Path
	// projection, if set, computes the output from those.
	projection *expr.Projection
	dt         dtype.DType
	filter     *expr.Filter
	// keys, if set, computes those of the order, and summary combines rows.
	keys    *expr.Projection
	summary *summary
	// sortsAll keeps a sort with a limit from taking the way of [plan.top].
	sortsAll bool
	// askedRows is the caller's BatchRows.
	askedRows int
	// constants is those of the [Part] that is being scanned.
	constants scalar.Scalar
}

// unknownRows stands for the number of rows where that shows only as they are read.
const unknownRows = math.MaxInt

func newQuery(rows int64, opts []ScanOption) query {
	q := query{end: rows}
	for _, opt := range opts {
		opt(&q)
	}
	return q
}

func newPlan(dt dtype.DType, rows int64, catalog expr.Catalog, opts []ScanOption) (*plan, error) {
	p := &plan{query: newQuery(rows, opts), table: dt, catalog: catalog}
	if err := p.check(rows); err != nil {
		return nil, err
	}
	r, err := p.resolve(dt)
	if err == nil {
		err = p.planOutput(r)
	}
	if err == nil && len(p.where) > 0 {
		p.filter, err = expr.BindWith(expr.And(p.where...), dt, catalog)
	}
	if err != nil {
		return nil, err
	}
	p.start, p.end = min(p.start, rows), min(p.end, rows)
	if p.stopsAtLimit() && rows != unknownRows {
		p.end = p.start + min(p.limit, p.end-p.start)
	}
	p.setDefaults()
	return p, nil
}

// stopsAtLimit reports whether the limit counts rows of the table.
func (p *plan) stopsAtLimit() bool {
	return p.limited && p.filter == nil && !p.taking && p.keys == nil && p.summary == nil
}

func (p *plan) setDefaults() {
	width := 0
	for _, path := range p.paths {
		width += rowWidth(path.DType)
	}
	// A batch of many columns should still be a small part of the memory limit.
	const batchBytes = 32 << 20
	p.askedRows, p.batchRows = p.batchRows, cmp.Or(p.batchRows, min(32768, max(256, batchBytes/max(width, rowWidth(p.dt))&^255)))
	// Queues are sized by the workers, and more than this could only wait.
	const mostWorkers = 4096
	p.concurrency = min(cmp.Or(p.concurrency, runtime.GOMAXPROCS(0)), mostWorkers)
}

func (q *query) check(rows int64) error {
	switch {
	case q.start < 0 || q.end < q.start:
		return format.Invalidf("rows %d to %d are not a range", q.start, q.end)
	case q.limit < 0 || q.batchRows < 0 || q.concurrency < 0 || q.memory < 0:
		return format.Invalidf("a limit, a batch size, a concurrency or a memory budget cannot be negative")
	}
	for _, row := range q.take {
		if row < 0 || row >= rows {
			return format.Invalidf("cannot take row %d of %d", row, rows)
		}
	}
	return nil
}

func (p *plan) planOutput(r resolved) (err error) {
	if r.aggregates {
		return p.planSummary(r)
	}
	if p.orderBy = r.orderBy; len(p.orderBy) > 0 {
		if p.keys, err = sorting.Keys(p.orderBy, p.table, p.catalog); err != nil {
			return err
		}
	}
	if !p.computes() {
		return p.project(p.table)
	}
	if p.projection, err = expr.Project(r.items, p.table, p.catalog); err != nil {
		return fmt.Errorf("select: %w", err)
	}
	p.paths, p.dt = p.projection.Columns(), p.projection.DType()
	return nil
}

// reading returns the plan that gives a later step of p its rows: all that pass, as columns or as a projection of those.
func (p *plan) reading(paths []expr.Path, projection *expr.Projection) *plan {
	source := *p
	source.paths, source.projection, source.projected, source.dt = paths, projection, true, structOf(paths)
	if projection != nil {
		source.dt = projection.DType()
	}
	source.keys, source.summary, source.finish, source.batchRows = nil, nil, nil, p.askedRows
	source.limited, source.positions, source.wholeChunks = false, false, false
	source.setDefaults()
	return &source
}

func (p *plan) project(dt dtype.DType) error {
	if !p.projected {
		p.paths, p.dt = []expr.Path{{DType: dt}}, dt
		return nil
	}
	for _, i := range p.fields {
		if i < 0 || i >= len(dt.Fields()) {
			return format.Invalidf("no column %d among %d", i, len(dt.Fields()))
		}
		f := dt.Fields()[i]
		p.paths = append(p.paths, expr.Path{Steps: []int{i}, DType: f.DType.WithNullable(f.DType.Nullable() || dt.Nullable()), Name: f.Name})
	}
	for _, name := range p.names {
		path, err := findColumn(dt, name)
		if err != nil {
			return err
		}
		p.paths = append(p.paths, path)
	}
	p.dt = structOf(p.paths)
	return nil
}

func structOf(paths []expr.Path) dtype.DType {
	fields := make([]dtype.Field, len(paths))
	for i, path := range paths {
		fields[i] = dtype.Field{Name: path.Name, DType: path.DType}
	}
	return dtype.Struct(fields...)
}

func findColumn(dt dtype.DType, name string) (expr.Path, error) {
	c := expr.Col(name)
	if _, found := dt.LookupField(name); !found {
		if spelled, err := expr.ParseColumn(name); err == nil {
			c = spelled
		}
	}
	path, err := c.Find(dt)
	if path.Name = name; err == nil && len(path.Steps) == 1 {
		path.Name = dt.Fields()[path.Steps[0]].Name
	}
	return path, err
}

// rowWidth guesses the decoded bytes in a row.
func rowWidth(dt dtype.DType) int {
	const view, most = 16, 1 << 20
	width := 0
	for _, f := range dt.Fields() {
		width += rowWidth(f.DType)
	}
	switch {
	case dt.HasStorage():
		return rowWidth(dt.Storage())
	case dt.Kind() == dtype.KindFixedSizeList:
		width = int(min(most, int64(dt.ListSize())*int64(rowWidth(dt.Elem()))))
	case dt.Kind() != dtype.KindStruct:
		width = cmp.Or(dt.Width(), view)
	}
	return min(most, max(1, width))
}

// ScanDType checks the options against the file, and returns the dtype of the batches that they give.
func (f *File) ScanDType(opts ...ScanOption) (dtype.DType, error) {
	p, err := newPlan(f.dt, f.NumRows(), f.registry, opts)
	if err != nil {
		return dtype.DType{}, err
	}
	return p.dt, nil
}
