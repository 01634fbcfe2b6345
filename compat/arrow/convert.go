// Package arrow joins Vortex to Apache Arrow: [Scan] reads a file as records, a
// [Writer] writes records to one, and the rest converts schemas, arrays and IPC.
//
// A file that a Writer made remembers its Arrow schema, so the types and the
// metadata come back as they went in. docs/arrow.md has the table of types.
package arrow

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/bridge/arrowconv"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/registry"
)

// ToSchema returns the default Arrow schema of a struct dtype, with the types that
// Rust Vortex gives. Any other dtype becomes one column, named "value".
func ToSchema(dt dtype.DType) (*arrow.Schema, error) { return arrowconv.Schema(dt) }

// ToField returns the default Arrow field of a dtype.
func ToField(name string, dt dtype.DType) (arrow.Field, error) { return arrowconv.Field(name, dt) }

// FromSchema returns the struct dtype that holds a schema's columns. It finds extension
// types in r, or in the default plugins if r is nil, and keeps unknown ones opaque.
func FromSchema(r *registry.Registry, schema *arrow.Schema) (dtype.DType, error) {
	return arrowconv.SchemaDType(orDefault(r), schema)
}

// FromField is [FromSchema] for one field.
func FromField(r *registry.Registry, f arrow.Field) (dtype.DType, error) {
	return arrowconv.DType(orDefault(r), f)
}

func orDefault(r *registry.Registry) *registry.Registry {
	if r == nil {
		return plugins.Default()
	}
	return r
}

// ToArray decodes a into an Arrow array of type t, which is any type that [FromField]
// maps to the dtype of a. The result shares the memory of a and of x.
func ToArray(x *array.Exec, a array.Array, t arrow.DataType) (arrow.Array, error) {
	return arrowconv.Export(x, a, t)
}

// ToRecord is [ToArray] for a table. A row that is null as a whole is an error.
func ToRecord(x *array.Exec, a array.Array, schema *arrow.Schema) (arrow.RecordBatch, error) {
	return new(arrowconv.Exporter).Record(x, a, schema)
}

// FromArray returns an Arrow array as values of dt, after checking them. The result
// shares the Arrow array's memory, so keep that array unreleased while you use it.
func FromArray(x *array.Exec, a arrow.Array, dt dtype.DType) (array.Array, error) {
	return arrowconv.Import(x, a, dt)
}

// FromRecord is [FromArray] for a record, whose dtype [FromSchema] gives.
func FromRecord(x *array.Exec, record arrow.RecordBatch, dt dtype.DType) (*array.Struct, error) {
	return arrowconv.ImportRecord(x, record, 0, int(record.NumRows()), dt)
}
