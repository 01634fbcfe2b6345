// Package sqlrows reads the result of a database/sql query as arrays.
package sqlrows

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/registry"
	"github.com/vortex/vortex/writer"
)

// Options tune the reading. The zero value is ready for use.
type Options struct {
	// Types gives dtypes to columns by name, in place of those that the driver suggests.
	Types []dtype.Field
	// Write applies to the file of [Save], and its options for Go values, such as writer.BadRows, to the
	// rows, each of which is a map[string]any.
	Write []writer.Option
}

// Save writes the rows to the file at path, as writer.Create does, and closes them.
func Save(ctx context.Context, path string, rows *sql.Rows, o Options) error {
	contents, err := Read(ctx, rows, o)
	if err != nil {
		return err
	}
	defer contents.Close()
	w, err := writer.Create(ctx, path, contents.DType, o.Write...)
	if err != nil {
		return err
	}
	defer w.Abort()
	for a, err := range contents.Batches {
		if err == nil {
			err = w.Write(a)
		}
		if err != nil {
			return err
		}
	}
	return w.Close()
}

// Read returns the rows as a table, for any writer or for convert.FromContents. Closing that closes the rows.
//
// A column has the dtype of the Go type that the driver scans it into. Where the driver does not say,
// its first value decides, and with none it is text. Times are in microseconds and UTC, and a decimal
// whose size the driver does not give is text. Every column is nullable, since joins make it so.
func Read(ctx context.Context, rows *sql.Rows, o Options) (_ *registry.Contents, err error) {
	defer func() {
		if err != nil {
			_ = rows.Close()
		}
	}()
	columns, err := rows.ColumnTypes()
	if err != nil {
		return nil, failed(err)
	}
	s := source{rows: rows}
	first, err := s.next(len(columns))
	if err != nil {
		return nil, err
	}
	if s.dt, err = dtypeOf(columns, first, o.Types); err != nil {
		return nil, err
	}
	batch, err := writer.NewBatch[map[string]any](ctx, append(slices.Clip(o.Write), writer.Schema(s.dt))...)
	if err != nil {
		return nil, err
	}
	batches := func(yield func(array.Array, error) bool) {
		for values := first; len(values) > 0; {
			a, err := s.toArray(batch, values)
			if err == nil {
				values, err = s.next(len(columns))
			}
			if !yield(a, cmp.Or(err, ctx.Err())) || err != nil {
				return
			}
		}
	}
	return &registry.Contents{DType: s.dt, Batches: batches, Close: func() { _ = rows.Close() }}, nil
}

func failed(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: reading the query's rows: %w", format.ErrIO, err)
}

type source struct {
	rows *sql.Rows
	dt   dtype.DType
}

// next returns some rows as the driver gives them, or none at the end.
func (s *source) next(columns int) (rows [][]any, err error) {
	const mostRows = 1024
	places := make([]any, columns)
	for len(rows) < mostRows && s.rows.Next() {
		values := make([]any, columns)
		for i := range places {
			places[i] = &values[i]
		}
		if err := s.rows.Scan(places...); err != nil {
			return nil, failed(err)
		}
		rows = append(rows, values)
	}
	return rows, failed(s.rows.Err())
}

func (s *source) toArray(batch *writer.Batch[map[string]any], rows [][]any) (array.Array, error) {
	named := make([]map[string]any, len(rows))
	for i, values := range rows {
		named[i] = make(map[string]any, len(values))
		for j, f := range s.dt.Fields() {
			named[i][f.Name] = adapt(values[j], f.DType)
		}
	}
	if err := batch.Append(named...); err != nil {
		return nil, err
	}
	return batch.Finish()
}

// adapt reads what drivers give in place of a value: text for anything, and a number for a bool.
func adapt(v any, dt dtype.DType) any {
	if b, ok := v.([]byte); ok && dt.Kind() != dtype.KindBinary && (len(b) != dt.Storage().ListSize() || len(b) == 0) {
		v = string(b)
	}
	switch v := v.(type) {
	case string:
		if b, err := strconv.ParseBool(v); err == nil && dt.Kind() == dtype.KindBool {
			return b
		}
		if dt.Width() > 0 {
			return json.Number(v)
		}
	case int64:
		if dt.Kind() == dtype.KindBool && (v == 0 || v == 1) {
			return v == 1
		}
	}
	if _, isText := v.(string); !isText && v != nil && dt.Kind() == dtype.KindUTF8 {
		return fmt.Sprint(v)
	}
	return v
}
