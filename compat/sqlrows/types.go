package sqlrows

import (
	"database/sql"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/plugins/exttype/temporal"
	"github.com/vortex/vortex/plugins/exttype/uuid"
)

func dtypeOf(columns []*sql.ColumnType, rows [][]any, given []dtype.Field) (dtype.DType, error) {
	fields := make([]dtype.Field, len(columns))
	for i, c := range columns {
		dt, ok := declared(c)
		for j := 0; !ok && j < len(rows); j++ {
			dt, ok = ofGoType(reflect.TypeOf(rows[j][i]))
		}
		if !ok {
			dt = dtype.UTF8()
		}
		fields[i] = dtype.Field{Name: c.Name(), DType: dt.AsNullable()}
	}
	names := dtype.Struct(fields...)
	for _, f := range slices.Concat(names.Fields(), given) {
		i, err := names.FieldIndex(f.Name)
		if err != nil {
			return names, fmt.Errorf("in the query's result: %w", err)
		}
		fields[i] = f
	}
	return dtype.Struct(fields...), nil
}

// declared returns the dtype that follows from what the driver says of a column.
func declared(c *sql.ColumnType) (dtype.DType, bool) {
	switch name := strings.ToUpper(c.DatabaseTypeName()); {
	case strings.HasPrefix(name, "DECIMAL"), strings.HasPrefix(name, "NUMERIC"):
		precision, scale, known := c.DecimalSize()
		if dt, err := dtype.Decimal(int(precision), int(scale)); known && err == nil {
			return dt, true
		}
		return dtype.UTF8(), true
	case name == "DATE":
		dt, _ := temporal.Date(temporal.Days)
		return dt, true
	case name == "UUID":
		return uuid.DType(), true
	case strings.Contains(name, "CHAR"), strings.HasSuffix(name, "TEXT"), strings.HasPrefix(name, "JSON"):
		return dtype.UTF8(), true
	}
	return ofGoType(c.ScanType())
}

var plainTypes = map[reflect.Kind]dtype.DType{
	reflect.Bool: dtype.Bool(), reflect.String: dtype.UTF8(),
	reflect.Int8: dtype.I8.DType(), reflect.Int16: dtype.I16.DType(), reflect.Int32: dtype.I32.DType(),
	reflect.Int64: dtype.I64.DType(), reflect.Int: dtype.I64.DType(),
	reflect.Uint8: dtype.U8.DType(), reflect.Uint16: dtype.U16.DType(), reflect.Uint32: dtype.U32.DType(), reflect.Uint64: dtype.U64.DType(),
	// Drivers hand a float32 over as a float64, at times by way of text.
	reflect.Float32: dtype.F64.DType(), reflect.Float64: dtype.F64.DType(),
}

func ofGoType(t reflect.Type) (dtype.DType, bool) {
	switch {
	case t == nil:
		return dtype.DType{}, false
	case t == reflect.TypeFor[time.Time]():
		dt, _ := temporal.Timestamp(temporal.Microseconds, "UTC")
		return dt, true
	case t.Kind() == reflect.Pointer:
		return ofGoType(t.Elem())
	case t.Kind() == reflect.Struct && t.NumField() == 2 && t.Field(1).Name == "Valid":
		return ofGoType(t.Field(0).Type)
	case t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return dtype.Binary(), true
	}
	dt, ok := plainTypes[t.Kind()]
	return dt, ok
}
