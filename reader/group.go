package reader

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/query/grouping"
)

// summary is the part of a plan that combines rows.
type summary struct {
	// input gives the keys, and then the argument of each aggregate.
	input      *expr.Projection
	aggregates []grouping.Aggregate
	calls      []expr.Expr
	// groups is the dtype of the keys and the aggregates, and rest the plan that goes on from there.
	groups dtype.DType
	rest   *plan
}

// splitter rewrites the expressions of a grouped query in terms of its keys and aggregates.
type splitter struct {
	table dtype.DType
	// parts are the keys and then the aggregates, and numbers their positions by their text.
	parts   []expr.Expr
	numbers map[string]int
	err     error
}

func (s *splitter) add(e expr.Expr) int {
	text := e.String()
	if _, ok := s.numbers[text]; !ok {
		s.numbers[text], s.parts = len(s.parts), append(s.parts, e)
	}
	return s.numbers[text]
}

func (s *splitter) rewrite(e expr.Expr) expr.Expr {
	return e.Rewrite(func(e expr.Expr) (expr.Expr, bool) {
		name, _, _ := e.Call()
		if _, known := s.numbers[e.String()]; known || grouping.IsAggregate(name) {
			s.add(e)
			return expr.Value(expr.Col(e.String())), true
		}
		if c, isColumn := e.Column(); isColumn && s.err == nil {
			if path, err := c.Find(s.table); err != nil {
				s.err = err
			} else if len(path.Steps) <= 1 {
				s.err = format.Invalidf("column %s is not a key of the groups: group by it, or use an aggregate such as min(%[1]s)", c)
			}
		}
		return e, false
	})
}

func (p *plan) planSummary(r resolved) (err error) {
	if p.positions {
		return format.Invalidf("groups have no positions")
	}
	split := splitter{table: p.table, numbers: map[string]int{}}
	for _, key := range r.groupBy {
		split.add(key)
	}
	keys := len(split.parts)
	for i := range r.items {
		r.items[i].Value = split.rewrite(r.items[i].Value)
	}
	for i := range r.orderBy {
		r.orderBy[i].Value = split.rewrite(r.orderBy[i].Value)
	}
	s := &summary{calls: split.parts[keys:]}
	if err := cmp.Or(s.bind(p, split.parts[:keys]), split.err); err != nil {
		return err
	}
	s.rest = &plan{table: s.groups, catalog: p.catalog, query: query{
		selecting: true, end: math.MaxInt, limit: p.limit, limited: p.limited, memory: p.memory,
		batchRows: p.batchRows, finish: p.finish,
	}}
	r.aggregates = false
	err = s.rest.planOutput(r)
	s.rest.setDefaults()
	p.summary, p.dt = s, s.rest.dt
	return err
}

func (s *summary) bind(p *plan, keys []expr.Expr) (err error) {
	var inputs []expr.Named
	for _, key := range keys {
		inputs = append(inputs, key.As(key.String()))
	}
	for _, call := range s.calls {
		name, args, _ := call.Call()
		if name == "count" && len(args) == 0 {
			args = append(args, expr.Value(true))
		}
		if len(args) != 1 {
			return format.Invalidf("%s: an aggregate takes one argument", call)
		}
		inputs = append(inputs, args[0].As(call.String()))
	}
	if s.input, err = expr.Project(inputs, p.table, p.catalog); err != nil {
		return err
	}
	fields := slices.Clone(s.input.DType().Fields())
	for _, key := range fields[:len(keys)] {
		if !key.DType.Equatable() {
			return format.Invalidf("cannot group by %s: values of %s cannot be compared", key.Name, key.DType)
		}
	}
	for i, call := range s.calls {
		name, _, _ := call.Call()
		field := &fields[len(keys)+i]
		aggregate, err := grouping.Bind(name, field.DType)
		if err != nil {
			return fmt.Errorf("%s: %w", call, err)
		}
		s.aggregates, field.DType = append(s.aggregates, aggregate), aggregate.Result
	}
	s.groups = dtype.Struct(fields...)
	return nil
}

func (p *plan) summarize(from origin, out *output) error {
	s, x := p.summary, from.x
	known, err := p.fromStatistics(from)
	if err != nil {
		return err
	}
	if known != nil {
		return s.rest.run(origin{x: x, scan: func(rest *plan, rows array.Rows, deliver func(*Batch) error) error {
			return rest.scanArray(x, x.Fork(), known, 0, rows, deliver)
		}}, out)
	}
	g := grouping.New(x.Context(), s.groups, s.aggregates, p.memory, "")
	defer g.Close()
	source := p.reading(s.input.Columns(), s.input)
	source.accumulates = true
	source.finish = func(x *array.Exec, a array.Array) (any, error) {
		rows, err := g.Prepare(x, a.Len(), a.(*array.Struct).Fields())
		if err != nil {
			return nil, err
		}
		// As a value, a failure is not taken for a batch that is too large and counted again in halves.
		return g.Add(rows), nil
	}
	if err := source.each(from, func(b *Batch) error { err, _ := b.Value.(error); return err }); err != nil {
		return err
	}
	return s.rest.run(origin{x: x, scan: func(rest *plan, rows array.Rows, deliver func(*Batch) error) error {
		start := 0
		return g.Results(func(owner *array.Exec, a array.Array) error {
			defer owner.Release()
			start += a.Len()
			return rest.scanArray(x, owner, a, start-a.Len(), rows, deliver)
		})
	}}, out)
}

// fromStatistics returns the one row of a summary with no keys, or nil if the rows have to be read for it.
func (p *plan) fromStatistics(from origin) (array.Array, error) {
	s := p.summary
	if from.table == nil || len(s.calls) < len(s.groups.Fields()) || !p.coversAll(from.table) {
		return nil, nil
	}
	values := make([]scalar.Scalar, len(s.calls))
	for i, call := range s.calls {
		name, args, _ := call.Call()
		stats := compute.UnknownStats(0)
		if len(args) == 0 {
			rows, err := from.table.numRows(from.x.Context())
			if stats = (compute.Stats{Rows: rows}); err != nil {
				return nil, err
			}
		} else if c, ok := args[0].Column(); ok {
			path, err := c.Find(p.table)
			if err != nil {
				return nil, err
			}
			stats = exactStats(from.table, path)
		}
		var ok bool
		if values[i], ok = aggregateOf(name, stats, s.aggregates[i].Result); !ok {
			return nil, nil
		}
	}
	row, err := scalar.Composite(s.groups, values...)
	return builder.NewConstant(row, 1), err
}

func aggregateOf(name string, s compute.Stats, dt dtype.DType) (scalar.Scalar, bool) {
	// The bounds leave out NaN, which is the greatest value here.
	extremes := s.MinExact && s.MaxExact && !s.Min.IsNull() && !s.Max.IsNull() && (s.NaNs == 0 || !dt.Storage().IsFloat())
	switch name {
	case "count":
		return scalar.Of(s.Rows - s.Nulls), s.Nulls != compute.Unknown
	case "min":
		return s.Min, extremes
	case "max":
		return s.Max, extremes
	case "sum":
		sum, err := scalar.Exact(dt, s.Sum.Int256())
		return sum, err == nil && !s.Sum.IsNull()
	}
	return scalar.Scalar{}, false
}
