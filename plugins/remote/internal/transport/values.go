package transport

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	arrowarray "github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/bridge/arrowconv"
	"github.com/vortex/vortex/internal/support/safely"
)

func schemaOf(dt dtype.DType) (*arrow.Schema, error) {
	field, err := arrowconv.Field(arrowconv.ValueColumn, dt)
	if err != nil {
		return nil, err
	}
	return arrow.NewSchema([]arrow.Field{field}, nil), nil
}

// WriteType returns dt as an Arrow IPC stream with no batches.
func WriteType(dt dtype.DType) ([]byte, error) {
	schema, err := schemaOf(dt)
	if err != nil {
		return nil, err
	}
	var stream bytes.Buffer
	err = ipc.NewWriter(&stream, ipc.WithSchema(schema)).Close()
	return stream.Bytes(), err
}

// WriteValues returns a as an Arrow IPC stream of one batch, in memory that belongs to x.
func WriteValues(x *array.Exec, a array.Array) ([]byte, error) {
	schema, err := schemaOf(a.DType())
	if err != nil {
		return nil, err
	}
	column, err := arrowconv.Export(x, a, schema.Field(0).Type)
	if err != nil {
		return nil, err
	}
	record := arrowconv.Compact(arrowarray.NewRecordBatch(schema, []arrow.Array{column}, int64(a.Len())))
	stream := &growing{x: x}
	w := ipc.NewWriter(stream, ipc.WithSchema(schema))
	if err := w.Write(record); err != nil {
		return nil, err
	}
	err = w.Close()
	return stream.bytes, err
}

// growing is a [bytes.Buffer] in the memory of an Exec.
type growing struct {
	x     *array.Exec
	bytes []byte
}

func (g *growing) Write(p []byte) (int, error) {
	if len(p) > cap(g.bytes)-len(g.bytes) {
		const spare = 4 << 10 // for the padding and the end that follow a large buffer
		larger, err := g.x.Alloc(len(p)+2*len(g.bytes)+spare, 1)
		if err != nil {
			return 0, err
		}
		n := copy(larger, g.bytes)
		g.x.Free(g.bytes[:cap(g.bytes)])
		g.bytes = larger[:n]
	}
	g.bytes = append(g.bytes, p...)
	return len(p), nil
}

// ReadType returns the dtype of the one column of an Arrow IPC stream.
func ReadType(r arrowconv.Resolver, stream []byte) (dt dtype.DType, err error) {
	err = read(stream, func(records *ipc.Reader) (err error) {
		dt, err = arrowconv.DType(r, records.Schema().Field(0))
		return err
	})
	return dt, err
}

// ReadValues returns the one column of an Arrow IPC stream as values of dt, which share its memory.
func ReadValues(x *array.Exec, stream []byte, dt dtype.DType) (array.Array, error) {
	var batches []array.Array
	err := read(stream, func(records *ipc.Reader) error {
		for records.Next() {
			column := records.RecordBatch().Column(0)
			// A column of nulls or runs can claim any length in a few bytes.
			if err := x.Reserve(column.Len()/8, 1); err != nil {
				return err
			}
			batch, err := arrowconv.Import(x, column, dt)
			if err != nil {
				return err
			}
			batches = append(batches, batch)
		}
		return records.Err()
	})
	switch {
	case err != nil:
		return nil, err
	case len(batches) == 1:
		return batches[0], nil
	default:
		return builder.Concat(x, dt, batches...)
	}
}

// read passes a reader of stream to use. arrow-go can panic on damaged bytes, which becomes an error.
func read(stream []byte, use func(*ipc.Reader) error) error {
	err := safely.Do(func() error {
		records, err := ipc.NewReaderFromMessageReader(&messages{rest: stream})
		if err != nil {
			return err
		}
		if n := records.Schema().NumFields(); n != 1 {
			return fmt.Errorf("%d columns where one is expected", n)
		}
		return use(records)
	})
	if panicked, ok := errors.AsType[*safely.PanicError](err); ok {
		return format.Invalidf("damaged Arrow data: %v", panicked.Value)
	}
	return err
}

// messages is an [ipc.MessageReader] that checks each header, and copies no body.
type messages struct {
	rest    []byte
	headers headerCheck
}

func (*messages) Retain()  {}
func (*messages) Release() {}

var errCutShort = errors.New("the Arrow stream is cut short")

func (m *messages) Message() (*ipc.Message, error) {
	const marker, prefixLen = 0xffffffff, 8
	if len(m.rest) == 0 {
		return nil, io.EOF
	}
	if len(m.rest) < prefixLen || binary.LittleEndian.Uint32(m.rest) != marker {
		return nil, errors.New("not an Arrow IPC stream")
	}
	size, rest := uint64(binary.LittleEndian.Uint32(m.rest[4:])), m.rest[prefixLen:]
	if size == 0 {
		return nil, io.EOF
	} else if size > uint64(len(rest)) {
		return nil, errCutShort
	}
	header, rest := rest[:size:size], rest[size:]
	size, err := m.headers.check(header)
	if err != nil {
		return nil, err
	} else if size > uint64(len(rest)) {
		return nil, errCutShort
	}
	m.rest = rest[size:]
	return ipc.NewMessage(memory.NewBufferBytes(header), memory.NewBufferBytes(rest[:size:size])), nil
}
