package arrowipc

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"

	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/support/safely"
	"github.com/vortex/vortex/plugins/internal/columns"
	"github.com/vortex/vortex/registry"
)

// ReadType returns the dtype of the one column of a stream, with extension types as r reads them.
func ReadType(r *registry.Registry, stream []byte) (dtype.DType, error) {
	var f field
	err := guarded(func() (err error) {
		f, _, err = readSchema(stream)
		return err
	})
	if err != nil {
		return dtype.DType{}, err
	}
	return f.dtype(r)
}

// ReadValues returns the one column of a stream as values of dt, which share its memory.
func ReadValues(x *array.Exec, stream []byte, dt dtype.DType) (array.Array, error) {
	var found []columns.Column
	err := guarded(func() (err error) {
		found, err = readColumns(x, stream, dt)
		return err
	})
	batches := make([]array.Array, len(found))
	for i := 0; err == nil && i < len(found); i++ {
		batches[i], err = columns.Assemble(x, found[i], dt)
	}
	switch {
	case err != nil:
		return nil, err
	case len(batches) == 1:
		return batches[0], nil
	default:
		return builder.Concat(x, dt, batches...)
	}
}

// guarded turns into an error the panic with which the flatbuffers runtime meets an offset that is out of bounds.
func guarded(read func() error) error {
	err := safely.Do(read)
	if panicked, ok := errors.AsType[*safely.PanicError](err); ok {
		return format.Invalidf("damaged Arrow data: %v", panicked.Value)
	}
	return err
}

var errCutShort = errors.New("the Arrow stream is cut short")

// message is the header of a schema or a batch, and its body.
type message struct {
	table
	body []byte
}

// cutMessage returns the first message of a stream, which must be of the given kind, or nil at its end.
func cutMessage(stream []byte, kind byte) (m *message, rest []byte, err error) {
	if len(stream) == 0 || bytes.HasPrefix(stream, []byte(endOfStream)) {
		return nil, nil, nil
	}
	if len(stream) < len(endOfStream) || !bytes.HasPrefix(stream, []byte(marker)) {
		return nil, nil, errors.New("not an Arrow IPC stream")
	}
	size, rest := uint64(binary.LittleEndian.Uint32(stream[len(marker):])), stream[len(endOfStream):]
	if size > uint64(len(rest)) {
		return nil, nil, errCutShort
	}
	header, rest := rest[:size:size], rest[size:]
	root := table{flatbuffers.Table{Bytes: header, Pos: flatbuffers.GetUOffsetT(header)}}
	size = root.GetUint64Slot(slot(messageBodyLength), 0)
	switch {
	case size > uint64(len(rest)):
		return nil, nil, errCutShort
	case root.GetByteSlot(slot(messageKind), 0) != kind:
		return nil, nil, errors.New("the Arrow stream is not a schema followed by batches")
	}
	return &message{root.child(messageHeader), rest[:size:size]}, rest[size:], nil
}

func readSchema(stream []byte) (f field, rest []byte, err error) {
	schema, rest, err := cutMessage(stream, headerSchema)
	switch {
	case err != nil:
		return f, nil, err
	case schema == nil:
		return f, nil, errors.New("the Arrow stream has no schema")
	case schema.GetInt16Slot(slot(schemaEndianness), 0) != 0:
		return f, nil, errors.New("the Arrow stream is big-endian")
	}
	r := schemaReader{budget: 4 * len(schema.Bytes)}
	fields := r.fields(schema.table, schemaFields, format.Limits{}.WithDefaults().MaxDepth)
	switch {
	case r.err != nil:
		return f, nil, r.err
	case len(fields) != 1:
		return f, nil, fmt.Errorf("%d columns where one is expected", len(fields))
	}
	return fields[0], rest, nil
}

// schemaReader bounds its work, and not only each count, since tables may be shared.
type schemaReader struct {
	budget int
	err    error
}

func (r *schemaReader) fail(reason string) { r.err = cmp.Or(r.err, errors.New(reason)) }

func (r *schemaReader) spend(size int) bool {
	if size < 0 || size > r.budget {
		r.fail("an Arrow header claims more than it holds")
	}
	r.budget -= size
	return r.err == nil
}

// each visits the tables of a vector, until reading fails.
func (r *schemaReader) each(t table, number int, visit func(table)) {
	start, n := t.vector(number)
	for i := 0; i < n && r.spend(2*flatbuffers.SizeUOffsetT); i++ {
		visit(t.follow(start + flatbuffers.UOffsetT(i*flatbuffers.SizeUOffsetT)))
	}
}

func (r *schemaReader) text(t table, number int) string {
	start, n := t.vector(number)
	if !r.spend(n) {
		return ""
	}
	return string(t.Bytes[start:][:n])
}

var childCounts = map[kind]int{kindList: 1, kindLargeList: 1, kindListView: 1, kindLargeListView: 1, kindFixedList: 1, kindMap: 1, kindRuns: 2}

func (r *schemaReader) fields(parent table, number, depth int) (fields []field) {
	r.each(parent, number, func(t table) {
		f := field{name: r.text(t, fieldName), nullable: t.GetBoolSlot(slot(fieldNullable), false), kind: kind(t.GetByteSlot(slot(fieldKind), 0))}
		switch {
		case depth == 0:
			r.fail("an Arrow type is nested too deep")
		case t.has(fieldDictionary):
			r.fail("an Arrow dictionary")
		case f.kind == kindTimestamp:
			f.zone = r.text(t.child(fieldType), timestampZone)
		}
		for i, p := range params[f.kind] {
			f.params[i] = t.child(fieldType).number(i, p)
		}
		r.each(t, fieldMetadata, func(pair table) {
			switch r.text(pair, pairKey) {
			case extensionKey:
				f.extension = r.text(pair, pairValue)
			case metadataKey:
				f.metadata = r.text(pair, pairValue)
			}
		})
		f.children = r.fields(t, fieldChildren, depth-1)
		if f.kind != kindStruct && len(f.children) != childCounts[f.kind] || f.params[0] < 0 {
			r.fail("an Arrow union, or a malformed type")
		}
		fields = append(fields, f)
	})
	return fields
}

// table reads a flatbuffer table by field number.
type table struct{ flatbuffers.Table }

func slot(number int) flatbuffers.VOffsetT {
	return flatbuffers.VOffsetT((flatbuffers.VtableMetadataFields + number) * flatbuffers.SizeVOffsetT)
}

func (t table) offset(number int) flatbuffers.UOffsetT {
	return flatbuffers.UOffsetT(t.Offset(slot(number)))
}

func (t table) has(number int) bool { return t.offset(number) != 0 }

func (t table) follow(at flatbuffers.UOffsetT) table {
	return table{flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(at)}}
}

func (t table) child(number int) table { return t.follow(t.Pos + t.offset(number)) }

func (t table) vector(number int) (start flatbuffers.UOffsetT, n int) {
	if !t.has(number) {
		return 0, 0
	}
	return t.Vector(t.offset(number)), t.VectorLen(t.offset(number))
}

func (t table) number(number int, p param) int {
	switch p.bytes {
	case 1:
		return int(t.GetInt8Slot(slot(number), int8(p.preset)))
	case 2:
		return int(t.GetInt16Slot(slot(number), int16(p.preset)))
	default:
		return int(t.GetInt32Slot(slot(number), int32(p.preset)))
	}
}
