// Package avro reads and writes Avro's object container files.
//
// The library would turn maps into Go maps, which lose their order, and logical types into Go's own.
// So it is given a plain schema of the same bytes: one with arrays for maps, numbers for enums,
// a record around each branch of a union, and no logical types.
package avro

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"

	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/registry"
)

// schemaKey names the schema in a file's header. A Vortex file keeps it under the same name, so
// that enums, unions and names come back.
const schemaKey = "avro.schema"

// Plugin returns the file format "avro".
func Plugin() registry.Plugin {
	return registry.Plugin{
		Name:          "avro",
		FormatReaders: []registry.FormatReader{{Name: "avro", Read: read}},
		FormatWriters: []registry.FormatWriter{{Name: "avro", Write: write}},
	}
}

func read(ctx context.Context, in registry.FormatInput) (*registry.Contents, error) {
	file, err := in.Open()
	if err != nil {
		return nil, err
	}
	// The library reads beyond the header, so what it has read is kept.
	var start bytes.Buffer
	original, err := ocf.NewReader(io.TeeReader(file, &start))
	if err != nil {
		return nil, damaged(err)
	}
	schema := original.Metadata()[schemaKey]
	root, err := parse(schema)
	if err := cmp.Or(err, original.Close()); err != nil {
		return nil, err
	}
	restated, err := withSchema(start.Bytes(), root.plainSchema())
	if err != nil {
		return nil, damaged(err)
	}
	rows, err := ocf.NewReader(io.MultiReader(bytes.NewReader(restated), file))
	if err != nil {
		return nil, damaged(err)
	}
	batches := func(yield func(array.Array, error) bool) {
		for {
			batch, err := readBatch(array.NewExec(ctx, format.Limits{}), root, rows)
			if err == nil && batch.Len() == 0 || !yield(batch, err) || err != nil {
				return
			}
		}
	}
	return &registry.Contents{DType: root.dt, Batches: batches, Metadata: map[string][]byte{schemaKey: schema}, Close: func() { _ = rows.Close() }}, nil
}

func readBatch(x *array.Exec, root *node, rows *ocf.Reader) (array.Array, error) {
	const mostRows, mostBytes = 8192, 8 << 20
	b := builder.New(x, root.dt)
	for b.Len() < mostRows && x.Reserved() < mostBytes {
		var value any
		err := rows.Decode(&value)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, damaged(err)
		}
		if err := cmp.Or(root.appendTo(b, value), x.Context().Err()); err != nil {
			return nil, format.Stored(err)
		}
	}
	batch, err := b.Finish()
	return batch, format.Stored(err)
}

func damaged(err error) error {
	if errors.Is(err, format.ErrIO) || errors.Is(err, context.Canceled) {
		return err
	}
	return format.Corruptf("Avro file: %v", err)
}

var headerSchema = avro.MustParse(`{"type": "record", "name": "Header", "fields": [
	{"name": "magic", "type": {"type": "fixed", "name": "Magic", "size": 4}},
	{"name": "meta", "type": {"type": "map", "values": "bytes"}},
	{"name": "sync", "type": {"type": "fixed", "name": "Sync", "size": 16}}]}`)

// withSchema returns the start of a file with another schema in its header.
func withSchema(start, schema []byte) ([]byte, error) {
	var header struct {
		Magic [4]byte           `avro:"magic"`
		Meta  map[string][]byte `avro:"meta"`
		Sync  [16]byte          `avro:"sync"`
	}
	rest, err := headerSchema.Decode(start, &header)
	if err != nil {
		return nil, err
	}
	header.Meta[schemaKey] = schema
	restated, err := headerSchema.AppendEncode(nil, &header)
	return append(restated, rest...), err
}

func write(ctx context.Context, out registry.FormatOutput, contents *registry.Contents) error {
	schema := contents.Metadata[schemaKey]
	root, err := parse(schema)
	if err != nil || !root.dt.Equal(contents.DType) {
		if schema, err = schemaOf(contents.DType, out.Note); err != nil {
			return err
		}
		if root, err = parse(schema); err != nil {
			return err
		}
	}
	plain, err := avro.Parse(string(root.plainSchema()))
	if err != nil {
		return err
	}
	// The marker between blocks is random by default, and equal rows should give equal bytes.
	digest := sha256.Sum256(schema)
	rows, err := ocf.NewWriter(out, plain, ocf.WithSchema(string(schema)), ocf.WithSyncMarker([16]byte(digest[:])), ocf.WithCodec(ocf.DeflateCodec(1)))
	if err != nil {
		return err
	}
	for batch, err := range contents.Batches {
		if err == nil {
			err = writeBatch(array.NewExec(ctx, format.Limits{}), root, rows, batch)
		}
		if err != nil {
			return err
		}
	}
	return rows.Close()
}

func writeBatch(x *array.Exec, root *node, rows *ocf.Writer, batch array.Array) error {
	defer x.Release()
	value, err := root.values(x, batch)
	if err != nil {
		return err
	}
	for row := range batch.Len() {
		if err := rows.Encode(value(row)); err != nil {
			return fmt.Errorf("writing Avro: %w", err)
		}
	}
	return x.Context().Err()
}
