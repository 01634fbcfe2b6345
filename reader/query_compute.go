package reader

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/internal/query/grouping"
)

// Select makes the scan yield computed columns. If any has an aggregate (count, count_distinct,
// sum, min, max or avg), there is a row for each group of [GroupBy], or else one in all.
// [Columns] and [Fields] then choose among these columns.
//
// A sum of integers is a decimal(38,0), so it cannot overflow. One of decimals is exact.
func Select(items ...expr.Named) ScanOption {
	return func(q *query) { q.selected, q.selecting = items, true }
}

// GroupBy makes the scan yield a row for each combination of the keys among the rows that pass,
// in the order of the keys. A key may be a name that [Select] gives, if no column has it.
// Without Select, the columns are the keys.
func GroupBy(keys ...expr.Expr) ScanOption { return func(q *query) { q.groupBy = keys } }

// OrderBy sorts the rows before [Limit] applies. Rows that tie keep their order. A key may be a
// name that [Select] gives. Files that record this order are merged and not sorted again.
// With a limit, only that many rows are kept, and zones that cannot reach them are skipped.
func OrderBy(keys ...expr.Ordering) ScanOption { return func(q *query) { q.orderBy = keys } }

// Memory sets about how many bytes grouping and sorting hold. The default is 1 GiB. The rest
// goes, encrypted, to a file with no name in [os.TempDir].
func Memory(bytes int) ScanOption { return func(q *query) { q.memory = bytes } }

// computes reports whether the columns of the result are not those of the table.
func (q *query) computes() bool { return q.selecting || len(q.groupBy) > 0 }

// resolved is the expressions of a query in terms of the table alone.
type resolved struct {
	items   []expr.Named
	groupBy []expr.Expr
	orderBy []expr.Ordering
	// aggregates says that rows are combined, whether or not there are keys.
	aggregates bool
}

func (q *query) resolve(dt dtype.DType) (r resolved, err error) {
	items := q.selected
	for i := 0; !q.selecting && i < len(q.groupBy); i++ {
		items = append(items, q.groupBy[i].As(""))
	}
	r.items = expr.Expand(items, dt)
	names := aliases{items: r.items, table: dt, byName: map[string]expr.Expr{}}
	for _, item := range slices.Backward(r.items) {
		names.byName[expr.Col(item.Name).String()] = item.Value
		r.aggregates = r.aggregates || hasAggregate(item.Value)
	}
	for _, key := range q.groupBy {
		if key, err = names.resolve(key, false); err != nil {
			return r, fmt.Errorf("group: %w", err)
		}
		r.groupBy, r.aggregates = append(r.groupBy, key), true
	}
	for _, key := range q.orderBy {
		if key.Value, err = names.resolve(key.Value, true); err != nil {
			return r, fmt.Errorf("order: %w", err)
		}
		r.orderBy, r.aggregates = append(r.orderBy, key), r.aggregates || q.computes() && hasAggregate(key.Value)
	}
	if q.projected && q.computes() {
		r.items, err = names.choose(q.names, q.fields)
	}
	return r, err
}

func hasAggregate(e expr.Expr) (found bool) {
	e.Rewrite(func(e expr.Expr) (expr.Expr, bool) {
		name, _, _ := e.Call()
		found = found || grouping.IsAggregate(name)
		return e, found
	})
	return found
}

// aliases are the names of selected columns.
type aliases struct {
	items  []expr.Named
	table  dtype.DType
	byName map[string]expr.Expr // as a filter spells them
}

// resolve replaces the names of selected columns in a key, which may also be the position of one, as in SQL.
// Where a column of the table has the same name, that is meant, unless the whole key is the name and aliasFirst.
func (a aliases) resolve(key expr.Expr, aliasFirst bool) (expr.Expr, error) {
	if position, err := strconv.Atoi(key.String()); err == nil {
		if position < 1 || position > len(a.items) {
			return key, format.Invalidf("%d is not the position of one of the %d selected expressions", position, len(a.items))
		}
		return a.items[position-1].Value, nil
	}
	if value, ok := a.byName[key.String()]; ok && aliasFirst {
		return value, nil
	}
	return key.Rewrite(func(e expr.Expr) (expr.Expr, bool) {
		c, isColumn := e.Column()
		value, isAlias := a.byName[c.String()]
		if isColumn && isAlias {
			_, err := c.Find(a.table)
			return value, err != nil
		}
		return e, false
	}), nil
}

// choose returns the items that [Fields] and [Columns] ask for.
func (a aliases) choose(names []string, positions []int) (chosen []expr.Named, err error) {
	fields := make([]dtype.Field, len(a.items))
	for i, item := range a.items {
		fields[i].Name = item.Name
	}
	positions, results := slices.Clone(positions), dtype.Struct(fields...)
	for _, name := range names {
		i, err := results.FieldIndex(name)
		if err != nil {
			return nil, fmt.Errorf("among the selected columns: %w", err)
		}
		positions = append(positions, i)
	}
	for _, i := range positions {
		if i < 0 || i >= len(a.items) {
			return nil, format.Invalidf("no column %d among %d", i, len(a.items))
		}
		chosen = append(chosen, a.items[i])
	}
	return chosen, nil
}
