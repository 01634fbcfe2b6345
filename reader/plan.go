package reader

import (
	"cmp"
	"runtime"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
)

// plan is a query that has been checked against a dtype, before anything is read.
type plan struct {
	query
	// table is the dtype that the query was checked against.
	table   dtype.DType
	catalog expr.Catalog
	// paths are the chosen columns. With none chosen, the one path is the rows themselves.
	paths  []expr.Path
	dt     dtype.DType
	filter *expr.Filter
}

func newPlan(dt dtype.DType, rows int64, catalog expr.Catalog, opts []ScanOption) (p *plan, err error) {
	p = &plan{query: query{end: rows}, table: dt, catalog: catalog}
	for _, opt := range opts {
		opt(&p.query)
	}
	if err := p.check(rows); err != nil {
		return nil, err
	}
	if err := p.project(dt); err != nil {
		return nil, err
	}
	if len(p.where) > 0 {
		if p.filter, err = expr.BindWith(expr.And(p.where...), dt, catalog); err != nil {
			return nil, err
		}
	}
	p.start, p.end = min(p.start, rows), min(p.end, rows)
	if p.limited && p.filter == nil && !p.taking {
		p.end = p.start + min(p.limit, p.end-p.start)
	}
	// A batch of many columns should still be a small part of the memory limit.
	const batchBytes = 32 << 20
	p.batchRows = cmp.Or(p.batchRows, min(32768, max(256, batchBytes/rowWidth(p.dt)&^255)))
	// Queues are sized by the workers, and more than this could only wait.
	const mostWorkers = 4096
	p.concurrency = min(cmp.Or(p.concurrency, runtime.GOMAXPROCS(0)), mostWorkers)
	return p, nil
}

func (q *query) check(rows int64) error {
	switch {
	case q.start < 0 || q.end < q.start:
		return format.Invalidf("rows %d to %d are not a range", q.start, q.end)
	case q.limit < 0 || q.batchRows < 0 || q.concurrency < 0:
		return format.Invalidf("a limit, a batch size or a concurrency cannot be negative")
	}
	for _, row := range q.take {
		if row < 0 || row >= rows {
			return format.Invalidf("cannot take row %d of %d", row, rows)
		}
	}
	return nil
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
	fields := make([]dtype.Field, len(p.paths))
	for i, path := range p.paths {
		fields[i] = dtype.Field{Name: path.Name, DType: path.DType}
	}
	p.dt = dtype.Struct(fields...)
	return nil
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
