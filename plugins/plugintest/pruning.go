package plugintest

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/reader"
)

// checkPruning holds that filters on a file's one column, whose values are a, pass the same rows with and without pruning.
func (c *checker) checkPruning(x *array.Exec, file *reader.File, a array.Array) error {
	filters, err := c.filtersFor(x, a)
	if err != nil {
		return err
	}
	for _, filter := range filters {
		want, err := passing(x, file, reader.Where(filter), reader.NoPruning())
		if errors.Is(err, format.ErrInvalid) {
			continue // it does not apply to the dtype
		}
		if err != nil {
			return fmt.Errorf("filter %.200s: %w", filter, err)
		}
		got, err := passing(x, file, reader.Where(filter))
		if err != nil {
			return fmt.Errorf("filter %.200s: %w", filter, err)
		}
		if !slices.Equal(got, want) {
			return fmt.Errorf("filter %.200s passes %d rows, but pruning leaves %d of them", filter, len(want), len(got))
		}
	}
	return nil
}

func passing(x *array.Exec, file *reader.File, opts ...reader.ScanOption) (positions []int64, _ error) {
	for batch, err := range file.Scan(x.Context(), append(opts, reader.Columns(), reader.WithPositions())...) {
		if err != nil {
			return nil, err
		}
		positions = append(positions, batch.Positions...)
	}
	return positions, nil
}

// filtersFor returns filters of every kind that are built from some of a's values. Not all suit its dtype.
func (c *checker) filtersFor(x *array.Exec, a array.Array) ([]expr.Expr, error) {
	column := expr.Col("values")
	filters := []expr.Expr{column.IsNull(), column.IsNotNull()}
	var earlier scalar.Scalar
	for i := 0; i < 4 && a.Len() > 0; i++ {
		row := []int{0, a.Len() - 1, c.rng.IntN(a.Len()), c.rng.IntN(a.Len())}[i]
		values, err := array.Scalars(x, array.Select(a, array.Range(row, row+1)))
		if err != nil {
			return nil, err
		}
		v := values[0]
		if v.IsNull() {
			continue
		}
		if earlier.IsNull() {
			earlier = v
			filters = append(filters, column.Ne(v), column.Lt(v), column.Ge(v))
		}
		filters = append(filters, column.Eq(v), column.In(v, earlier), expr.Not(column.In(v, earlier)))
		filters = append(filters, c.filtersOnParts(column, v)...)
	}
	return filters, nil
}

// filtersOnParts returns filters that look for a part of v, also through the plugin's own functions.
func (c *checker) filtersOnParts(column expr.Column, v scalar.Scalar) (filters []expr.Expr) {
	arguments := []any{v}
	switch dt := v.DType(); {
	case dt.IsFloat() && v.Float() == 0:
		filters = append(filters, column.Eq(-v.Float()))
	case dt.Kind() == dtype.KindUTF8:
		letters := []rune(v.Text())
		from := c.rng.IntN(len(letters) + 1)
		part := string(letters[from:min(len(letters), from+1+c.rng.IntN(8))])
		pattern := strings.NewReplacer(`\`, `\\`, "%", `\%`, "_", `\_`).Replace(part)
		filters = append(filters, column.Like("%"+pattern+"%"), expr.Not(column.Like("%"+pattern+"%")), column.Like("%"+pattern+"_%"))
		arguments = append(arguments, part, strings.ToUpper(part))
		if words := strings.Fields(v.Text()); len(words) > 0 {
			arguments = append(arguments, words[c.rng.IntN(len(words))])
		}
	case dt.Kind() == dtype.KindMap && len(v.Storage().Items()) > 0:
		entry := v.Storage().Items()[0].Items()
		filters = append(filters, column.Index(entry[0]).Eq(entry[1]), column.Index(entry[0]).Ne(entry[1]))
	case dt.Elem().Kind() != dtype.KindNull && len(v.Items()) > 0:
		last := v.Items()[len(v.Items())-1]
		filters = append(filters, expr.Call("list_contains", column, last), column.Index(1).Eq(v.Items()[0]))
		arguments = append(arguments, last)
	}
	for _, f := range c.plugin.Functions {
		filters = append(filters, expr.Call(f.Name, column))
		for _, argument := range arguments {
			filters = append(filters, expr.Call(f.Name, column, argument), expr.Not(expr.Call(f.Name, column, argument)))
		}
	}
	return filters
}
