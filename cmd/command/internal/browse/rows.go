package browse

import (
	"context"
	"slices"

	"github.com/vortex/vortex/compat/text"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/reader"
)

// rows are those of a table that pass a filter. They are found near a position, so nothing is kept for each.
type rows struct {
	table  reader.Table
	filter *expr.Expr // nil for all
}

func (r rows) fields() []dtype.Field {
	if dt := r.table.DType(); dt.Kind() != dtype.KindStruct {
		return []dtype.Field{{Name: "value", DType: dt}}
	}
	return r.table.DType().Fields()
}

// options returns those of a scan of some columns.
func (r rows) options(columns []int, more ...reader.ScanOption) []reader.ScanOption {
	if r.table.DType().Kind() == dtype.KindStruct {
		more = append(more, reader.Fields(columns...))
	}
	return more
}

func (r rows) where() []reader.ScanOption {
	if r.filter == nil {
		return nil
	}
	return []reader.ScanOption{reader.Where(*r.filter)}
}

// from returns the positions of the first n rows at or after start.
func (r rows) from(ctx context.Context, start int64, n int) (positions []int64, err error) {
	if r.filter == nil {
		return span(start, min(r.table.NumRows(), start+int64(n))), nil
	}
	return r.matches(ctx, n, reader.Rows(start, max(start, r.table.NumRows())), reader.Limit(int64(n)))
}

// before returns the positions of the last n rows before end.
func (r rows) before(ctx context.Context, end int64, n int) (positions []int64, err error) {
	if r.filter == nil {
		return span(max(0, end-int64(n)), end), nil
	}
	// A scan runs forwards, so look in ever longer stretches.
	for stretch := int64(1 << 15); end > 0 && len(positions) < n; stretch *= 4 {
		start := max(0, end-stretch)
		found, err := r.matches(ctx, n-len(positions), reader.Rows(start, end))
		if err != nil {
			return nil, err
		}
		positions, end = append(found, positions...), start
	}
	return positions, nil
}

// matches returns the last n positions that a scan finds.
func (r rows) matches(ctx context.Context, n int, options ...reader.ScanOption) (positions []int64, err error) {
	for batch, err := range r.table.Scan(ctx, r.options(nil, slices.Concat(options, r.where(), []reader.ScanOption{reader.WithPositions()})...)...) {
		if err != nil {
			return nil, err
		}
		positions = last(slices.Concat(positions, last(batch.Positions, n)), n)
		batch.Release()
	}
	return positions, nil
}

func span(start, end int64) (positions []int64) {
	for row := start; row < end; row++ {
		positions = append(positions, row)
	}
	return positions
}

func last[T any](s []T, n int) []T { return s[max(0, len(s)-n):] }

// texts returns the values at some positions, column by column. They are not yet escaped.
func (r rows) texts(ctx context.Context, positions []int64, columns []int) ([][]string, error) {
	texts := make([][]string, len(columns))
	for batch, err := range r.table.Scan(ctx, r.options(columns, reader.Take(positions...))...) {
		if err != nil {
			return nil, err
		}
		for i, column := range columnsOf(batch.Array) {
			values, err := text.Strings(batch.Exec(), column)
			if err != nil {
				return nil, err
			}
			texts[i] = append(texts[i], values...)
		}
		batch.Release()
	}
	return texts, nil
}

// columnsOf returns the columns of a decoded batch.
func columnsOf(batch array.Array) []array.Array {
	if table, ok := batch.(*array.Struct); ok {
		return table.Fields()
	}
	return []array.Array{batch}
}
