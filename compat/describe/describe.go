// Package describe sums up the values of a table's columns: nulls, extremes and distinct values.
package describe

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"runtime"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/support/ordered"
	"github.com/vortex/vortex/internal/values/rowkey"
)

// Description says what the values of a table are.
type Description struct {
	Rows    int64    `json:"rows"`
	Columns []Column `json:"columns"`
}

// Column describes one column. A table whose dtype is not a struct has one, named "value".
type Column struct {
	Name  string
	DType dtype.DType
	Nulls int64
	// Min and Max pass over NaN. Each is null if there is no value, or the type has no order.
	Min, Max scalar.Scalar
	// Distinct counts the values other than null: exactly up to 16,384, and within a few percent beyond.
	Distinct int64
}

// Table goes once through batches of dt, in memory that does not grow with the rows. It keeps no part of a batch.
func Table(ctx context.Context, dt dtype.DType, batches iter.Seq2[array.Array, error]) (*Description, error) {
	fields := dt.Fields()
	if dt.Kind() != dtype.KindStruct {
		fields = []dtype.Field{{Name: "value", DType: dt}}
	}
	d, distinct := &Description{Columns: make([]Column, len(fields))}, make([]distinctCount, len(fields))
	for i, f := range fields {
		none := scalar.Null(f.DType.AsNullable())
		d.Columns[i] = Column{Name: f.Name, DType: f.DType, Min: none, Max: none}
	}
	for a, err := range batches {
		if err == nil {
			err = d.add(array.NewExec(ctx, format.Limits{}), a, distinct)
		}
		if err != nil {
			return nil, err
		}
	}
	for i := range d.Columns {
		c := &d.Columns[i]
		c.Distinct = min(distinct[i].estimate(), d.Rows-c.Nulls)
	}
	return d, nil
}

func (d *Description) add(x *array.Exec, a array.Array, distinct []distinctCount) error {
	d.Rows += int64(a.Len())
	columns, rows := []array.Array{a}, array.Validity{}
	if a.DType().Kind() == dtype.KindStruct {
		table, err := array.As[*array.Struct](x, a, array.All(a))
		if err != nil {
			return err
		}
		columns, rows = table.Fields(), table.Validity()
	}
	for _, err := range ordered.Map(ordered.Steps(len(columns), 1), runtime.GOMAXPROCS(0), func(i int) (struct{}, error) {
		if err := d.Columns[i].add(x.Fork(), columns[i], rows, &distinct[i]); err != nil {
			return struct{}{}, fmt.Errorf("column %q: %w", d.Columns[i].Name, err)
		}
		return struct{}{}, nil
	}) {
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *Column) add(x *array.Exec, a array.Array, rows array.Validity, distinct *distinctCount) error {
	defer x.Release()
	a, err := array.WithNulls(x, a, true, rows)
	if err != nil {
		return err
	}
	keys, valid, err := rowkey.Values(x, a)
	if err != nil {
		return err
	}
	c.Nulls += int64(valid.NullCount())
	for row := range a.Len() {
		if valid.IsValid(row) {
			distinct.add(keys.At(row))
		}
	}
	if !compute.HasBounds(a.DType()) {
		return nil
	}
	lo, hi, err := compute.MinMax(x, a)
	if err != nil || lo.IsNull() {
		return err
	}
	if c.Min.IsNull() {
		c.Min, c.Max = lo, hi
	}
	below, errBelow := scalar.Compare(lo, c.Min)
	above, errAbove := scalar.Compare(hi, c.Max)
	if below < 0 {
		c.Min = lo
	}
	if above > 0 {
		c.Max = hi
	}
	return errors.Join(errBelow, errAbove)
}
