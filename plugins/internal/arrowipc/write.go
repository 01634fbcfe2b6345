package arrowipc

import (
	"encoding/binary"
	"slices"

	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/plugins/internal/columns"
)

// Field numbers and constants of Arrow's Message.fbs and Schema.fbs.
const (
	messageVersion, messageKind, messageHeader, messageBodyLength = 0, 1, 2, 3
	schemaEndianness, schemaFields                                = 0, 1
	fieldName, fieldNullable, fieldKind, fieldType                = 0, 1, 2, 3
	fieldDictionary, fieldChildren, fieldMetadata                 = 4, 5, 6
	pairKey, pairValue                                            = 0, 1
	timestampZone                                                 = 1
	batchLength, batchNodes, batchBuffers                         = 0, 1, 2
	batchCompression, batchVariadicCounts                         = 3, 4

	headerSchema, headerBatch = 1, 3
	version5                  = 4
	marker                    = "\xff\xff\xff\xff"
	endOfStream               = marker + "\x00\x00\x00\x00"

	extensionKey, metadataKey = "ARROW:extension:name", "ARROW:extension:metadata"
)

// WriteType returns dt as a stream with no batches.
func (s Style) WriteType(dt dtype.DType) ([]byte, error) {
	f, err := s.field("value", dt)
	if err != nil {
		return nil, err
	}
	return append(schemaMessage(&f), endOfStream...), nil
}

// WriteValues returns a as a stream of one batch, in memory that belongs to x.
func (s Style) WriteValues(x *array.Exec, a array.Array) ([]byte, error) {
	f, err := s.field("value", a.DType())
	if err != nil {
		return nil, err
	}
	c, err := columns.Flatten(x, a, columns.Style{Views: !s.PlainStrings, LeastDecimalWidth: leastDecimalWidth})
	if err != nil {
		return nil, err
	}
	var batch batchWriter
	batch.add(&f, c)
	head := append(schemaMessage(&f), batch.message(c.Len)...)
	stream, err := x.Alloc(len(head)+batch.size+len(endOfStream), 1)
	if err != nil {
		return nil, err
	}
	stream = append(stream[:0], head...)
	for _, buffer := range batch.body {
		stream = padded(append(stream, buffer...))
	}
	return append(stream, endOfStream...), nil
}

func padded(b []byte) []byte { return append(b, "\x00\x00\x00\x00\x00\x00\x00"[:-len(b)&7]...) }

func finishMessage(b *flatbuffers.Builder, kind byte, header flatbuffers.UOffsetT, bodyLength int) []byte {
	b.StartObject(messageBodyLength + 1)
	b.PrependInt64Slot(messageBodyLength, int64(bodyLength), 0)
	b.PrependUOffsetTSlot(messageHeader, header, 0)
	b.PrependInt16Slot(messageVersion, version5, 0)
	b.PrependByteSlot(messageKind, kind, 0)
	b.Finish(b.EndObject())
	table := padded(b.FinishedBytes())
	return append(binary.LittleEndian.AppendUint32([]byte(marker), uint32(len(table))), table...)
}

func schemaMessage(f *field) []byte {
	b := flatbuffers.NewBuilder(256)
	fields := b.CreateVectorOfTables([]flatbuffers.UOffsetT{f.build(b)})
	b.StartObject(schemaFields + 1)
	b.PrependUOffsetTSlot(schemaFields, fields, 0)
	return finishMessage(b, headerSchema, b.EndObject(), 0)
}

func (f *field) build(b *flatbuffers.Builder) flatbuffers.UOffsetT {
	var children []flatbuffers.UOffsetT
	for i := range f.children {
		children = append(children, f.children[i].build(b))
	}
	childVector, name, arrowType := b.CreateVectorOfTables(children), b.CreateString(f.name), f.buildType(b)
	var metadata flatbuffers.UOffsetT
	if f.extension != "" {
		metadata = b.CreateVectorOfTables([]flatbuffers.UOffsetT{buildPair(b, extensionKey, f.extension), buildPair(b, metadataKey, f.metadata)})
	}
	b.StartObject(fieldMetadata + 1)
	b.PrependUOffsetTSlot(fieldName, name, 0)
	b.PrependUOffsetTSlot(fieldType, arrowType, 0)
	b.PrependUOffsetTSlot(fieldChildren, childVector, 0)
	b.PrependUOffsetTSlot(fieldMetadata, metadata, 0)
	b.PrependBoolSlot(fieldNullable, f.nullable, false)
	b.PrependByteSlot(fieldKind, byte(f.kind), 0)
	return b.EndObject()
}

func (f *field) buildType(b *flatbuffers.Builder) flatbuffers.UOffsetT {
	var zone flatbuffers.UOffsetT
	if f.zone != "" {
		zone = b.CreateString(f.zone)
	}
	b.StartObject(len(f.params))
	b.PrependUOffsetTSlot(timestampZone, zone, 0)
	for i, p := range params[f.kind] {
		switch p.bytes {
		case 1:
			b.PrependInt8Slot(i, int8(f.params[i]), int8(p.preset))
		case 2:
			b.PrependInt16Slot(i, int16(f.params[i]), int16(p.preset))
		default:
			b.PrependInt32Slot(i, int32(f.params[i]), int32(p.preset))
		}
	}
	return b.EndObject()
}

func buildPair(b *flatbuffers.Builder, key, value string) flatbuffers.UOffsetT {
	k, v := b.CreateString(key), b.CreateString(value)
	b.StartObject(pairValue + 1)
	b.PrependUOffsetTSlot(pairKey, k, 0)
	b.PrependUOffsetTSlot(pairValue, v, 0)
	return b.EndObject()
}

// batchWriter gathers the buffers of a batch, and the numbers that describe them.
type batchWriter struct {
	nodes, buffers, variadicCounts []int // the first two in pairs
	body                           [][]byte
	size                           int
}

func (w *batchWriter) add(f *field, c columns.Column) {
	if f.kind == kindNull {
		w.nodes = append(w.nodes, c.Len, c.Len)
		return
	}
	nulls := 0
	if len(c.Validity) > 0 {
		nulls = c.Len - array.BitmapOf(c.Validity, c.Len).Count()
	}
	w.nodes = append(w.nodes, c.Len, nulls)
	if f.kind == kindFixedBinary {
		c.Buffers = c.Children[0].Buffers
	}
	if c.Form == columns.Views {
		w.variadicCounts = append(w.variadicCounts, len(c.Buffers)-1)
	}
	for _, buffer := range append([][]byte{c.Validity}, c.Buffers...) {
		w.buffers, w.body = append(w.buffers, w.size, len(buffer)), append(w.body, buffer)
		w.size += (len(buffer) + 7) &^ 7
	}
	for i := range f.children {
		w.add(&f.children[i], c.Children[i])
	}
}

func (w *batchWriter) message(rows int) []byte {
	b := flatbuffers.NewBuilder(256)
	vector := func(numbers []int, each int) flatbuffers.UOffsetT {
		b.StartVector(8*each, len(numbers)/each, 8)
		for _, n := range slices.Backward(numbers) {
			b.PrependInt64(int64(n))
		}
		return b.EndVector(len(numbers) / each)
	}
	nodes, buffers, counts := vector(w.nodes, 2), vector(w.buffers, 2), vector(w.variadicCounts, 1)
	b.StartObject(batchVariadicCounts + 1)
	b.PrependInt64Slot(batchLength, int64(rows), 0)
	b.PrependUOffsetTSlot(batchNodes, nodes, 0)
	b.PrependUOffsetTSlot(batchBuffers, buffers, 0)
	b.PrependUOffsetTSlot(batchVariadicCounts, counts, 0)
	return finishMessage(b, headerBatch, b.EndObject(), w.size)
}
