package registry

import (
	"cmp"
	"slices"

	"github.com/agnivade/levenshtein"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/expr"
)

// Functions returns every function, in the order in which they were added.
func (r *Registry) Functions() []expr.Function { return r.functions.values() }

// Function implements [expr.Catalog].
func (r *Registry) Function(name string) (expr.Function, error) {
	if f, ok := r.functions.get(name); ok {
		return f, nil
	}
	names := append(r.functions.keys(), aggregates...)
	const longest = 64 // edit distance is quadratic
	switch {
	case slices.Contains(aggregates, name) || name == "count_distinct":
		return expr.Function{}, format.Invalidf("an aggregate can stand only among the selected columns or in their order, and not within another")
	case len(name) > longest:
		return expr.Function{}, format.Invalidf("no function %.*q", longest, name)
	}
	nearest := slices.MinFunc(names, func(a, b string) int { return cmp.Compare(distance(name, a), distance(name, b)) })
	if distance(name, nearest) <= 1.0/3 {
		return expr.Function{}, format.Invalidf("no function %q; did you mean %q?", name, nearest)
	}
	return expr.Function{}, format.Invalidf("no function %q; the nearest is %q, and plugins can add more", name, nearest)
}

// aggregates are called as functions are, but belong to the reader.
var aggregates = []string{"count", "sum", "min", "max", "avg"}

// distance counts edits as a share of the longer name, so that an operator is not near to everything short.
func distance(a, b string) float64 {
	return float64(levenshtein.ComputeDistance(a, b)) / float64(max(len(a), len(b)))
}
