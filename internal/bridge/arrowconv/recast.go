package arrowconv

import (
	"context"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	arrowarray "github.com/apache/arrow-go/v18/arrow/array"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
)

// Recast returns a record in other Arrow types, by way of the struct dt that both
// forms import to. Columns that are to keep their type pass untouched, unless force picks them.
// The result shares the memory of the record, and holds no reference count on what it converts.
func (e *Exporter) Recast(ctx context.Context, record arrow.RecordBatch, dt dtype.DType, to *arrow.Schema, force func(arrow.DataType) bool) (arrow.RecordBatch, error) {
	if int(record.NumCols()) != to.NumFields() || to.NumFields() != len(dt.Fields()) {
		return nil, format.Invalidf("a record of %d columns does not match %s", record.NumCols(), dt)
	}
	x := Unlimited(ctx)
	columns := slices.Clone(record.Columns())
	for i, column := range columns {
		f := to.Field(i)
		if arrow.TypeEqual(f.Type, column.DataType()) && (force == nil || !force(f.Type)) {
			continue
		}
		e.Seed(x, i, column, dt.Fields()[i].DType)
		a, err := Import(x, column, dt.Fields()[i].DType)
		if err == nil {
			columns[i], err = e.Column(x, i, a, f.Type)
		}
		if err != nil {
			return nil, inColumn(f.Name, err)
		}
		defer columns[i].Release()
	}
	return arrowarray.NewRecordBatch(to, columns, record.NumRows()), nil
}

// Unlimited returns an Exec for converting records that the caller already holds in memory.
func Unlimited(ctx context.Context) *array.Exec {
	return array.NewExec(ctx, format.Limits{MaxBatchBytes: math.MaxInt})
}

// Seed records the dictionary of column i, of dt, as its categories, unless it has some.
func (e *Exporter) Seed(x *array.Exec, i int, column arrow.Array, dt dtype.DType) {
	if e.Categories[i] != nil {
		return
	}
	if categories := categoriesOf(x, column, dt); categories != nil {
		if e.Categories == nil {
			e.Categories = map[int]Categories{}
		}
		e.Categories[i] = categories
	}
}
