package arrow

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	arrowarray "github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/internal/bridge/arrowconv"
)

const fileMagic = "ARROW1\x00\x00"

// ReadIPCStream returns the records of an Arrow IPC stream.
func ReadIPCStream(r io.Reader) (arrowarray.RecordReader, error) {
	var stream *ipc.Reader
	err := arrowconv.Guard("Arrow IPC stream", func() (err error) {
		stream, err = ipc.NewReader(r)
		return err
	})
	if err != nil {
		return nil, err
	}
	return stream, nil
}

// ReadIPCFile returns the records of an Arrow IPC file of the given size. It also
// reads a stream, as such files often have the same name.
func ReadIPCFile(r io.ReaderAt, size int64) (arrowarray.RecordReader, error) {
	const what = "Arrow IPC file"
	var start [4]byte
	_, err := r.ReadAt(start[:], 0)
	// A stream starts with a mark or, before Arrow 0.15, with the length of its schema, whose last byte is 0.
	if err == nil && (string(start[:]) == "\xff\xff\xff\xff" || start[3] == 0) {
		return ReadIPCStream(bufio.NewReader(io.NewSectionReader(r, 0, size)))
	}
	var file *ipc.FileReader
	err = arrowconv.Guard(what, func() (err error) {
		file, err = ipc.NewFileReader(io.NewSectionReader(r, 0, size))
		return err
	})
	if err != nil {
		return nil, err
	}
	return arrowconv.NewRecords(file.Schema(), func(yield func(arrow.RecordBatch, error) bool) {
		for i := range file.NumRecords() {
			var record arrow.RecordBatch
			err := arrowconv.Guard(what, func() (err error) {
				record, err = file.RecordBatchAt(i)
				return err
			})
			if !yield(record, err) {
				return
			}
		}
	}), nil
}

// WriteIPCStream writes the records as an Arrow IPC stream.
func WriteIPCStream(ctx context.Context, w io.Writer, records arrowarray.RecordReader) error {
	stream := ipc.NewWriter(w, ipc.WithSchema(records.Schema()))
	if err := arrowconv.Each(ctx, records, compacting(stream.Write)); err != nil {
		return err // closing would mark the stream as complete
	}
	return stream.Close()
}

// WriteIPCFile writes the records as an Arrow IPC file.
//
// Such a file has one dictionary for each dictionary-encoded field, ahead of its
// rows. Records with such fields therefore pass through a temporary file, and get
// wider indices if theirs cannot count all the values.
func WriteIPCFile(ctx context.Context, w io.Writer, records arrowarray.RecordReader) error {
	if hasDictionary(arrow.StructOf(records.Schema().Fields()...)) {
		return writeUnified(ctx, w, records)
	}
	return writeIPCFile(ctx, w, records, records.Schema(), compacting)
}

// writeIPCFile writes the records, as prepare passes them on, under a schema.
func writeIPCFile(ctx context.Context, w io.Writer, records arrowarray.RecordReader, schema *arrow.Schema, prepare func(recordFunc) recordFunc) error {
	file, err := ipc.NewFileWriter(w, ipc.WithSchema(schema))
	if err != nil {
		return err
	}
	if err := arrowconv.Each(ctx, records, prepare(file.Write)); err != nil {
		return err
	}
	return file.Close()
}

type recordFunc = func(arrow.RecordBatch) error

func compacting(write func(arrow.RecordBatch) error) func(arrow.RecordBatch) error {
	return func(record arrow.RecordBatch) error {
		compact := arrowconv.Compact(record)
		defer compact.Release()
		return arrowconv.Guard("writing Arrow IPC", func() error { return write(compact) })
	}
}

func hasDictionary(t arrow.DataType) bool {
	t = arrowconv.StorageOf(t)
	nested, ok := t.(arrow.NestedType)
	return t.ID() == arrow.DICTIONARY ||
		ok && slices.ContainsFunc(nested.Fields(), func(f arrow.Field) bool { return hasDictionary(f.Type) })
}

// writeUnified writes the records re-encoded against dictionaries of all their values.
func writeUnified(ctx context.Context, w io.Writer, records arrowarray.RecordReader) (err error) {
	dt, err := FromSchema(nil, records.Schema())
	if err != nil {
		return err
	}
	var exporter arrowconv.Exporter
	unified := func(schema *arrow.Schema, use recordFunc) recordFunc {
		return func(record arrow.RecordBatch) error {
			recast, err := exporter.Recast(ctx, record, dt, schema, hasDictionary)
			if err != nil {
				return err
			}
			defer recast.Release()
			return compacting(use)(recast)
		}
	}

	spool, err := os.CreateTemp("", "vortex-*.arrows")
	if err != nil {
		return fmt.Errorf("%w: %w", format.ErrIO, err)
	}
	defer func() { err = errors.Join(err, spool.Close(), os.Remove(spool.Name())) }()
	indices := arrowconv.WatchIndices(records.Schema(), dt)
	stream := ipc.NewWriter(spool, ipc.WithSchema(indices.Wide()), ipc.WithDictionaryDeltas(true))
	store := unified(indices.Wide(), stream.Write)
	err = arrowconv.Each(ctx, records, func(record arrow.RecordBatch) error { return cmp.Or(indices.See(ctx, record), store(record)) })
	if err != nil {
		return err
	}
	if err := stream.Close(); err != nil {
		return err
	}
	// The dictionaries are now complete, so the second pass leaves them as they are.
	spooled, err := ReadIPCStream(bufio.NewReader(io.NewSectionReader(spool, 0, 1<<63-1)))
	if err != nil {
		return err
	}
	defer spooled.Release()
	schema := indices.Schema()
	return writeIPCFile(ctx, w, spooled, schema, func(write recordFunc) recordFunc { return unified(schema, write) })
}
