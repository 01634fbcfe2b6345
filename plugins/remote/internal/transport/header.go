package transport

import (
	"errors"

	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/vortex/vortex/format"
)

// Field numbers and union tags of Arrow's Message.fbs and Schema.fbs.
const (
	messageKind, messageHeader, messageBodyLength, messageMetadata = 1, 2, 3, 4
	schemaFields, schemaMetadata                                   = 1, 2
	fieldName, fieldKind, fieldType, fieldDictionary               = 0, 2, 3, 4
	fieldChildren, fieldMetadata                                   = 5, 6
	pairKey, pairValue                                             = 0, 1
	timestampZone                                                  = 1
	batchCompression, batchVariadicCounts                          = 3, 4

	kindSchema, kindBatch        = 1, 3
	kindTimestamp, kindUnion     = 10, 14
	kindBinaryView, kindTextView = 23, 24
)

// check returns the length of the body that follows the header of an Arrow message.
//
// arrow-go allocates for whatever counts a header claims, and follows fields however deep they go.
// Running out of memory or stack cannot be recovered from, so those are bounded here. An offset
// that is out of bounds panics, as it would in arrow-go.
func (c *headerCheck) check(header []byte) (bodyLength uint64, err error) {
	message := table{flatbuffers.Table{Bytes: header, Pos: flatbuffers.GetUOffsetT(header)}}
	// Tables may be shared, so the work is bounded and not only each count.
	c.budget = 4 * len(header)
	c.pairs(message, messageMetadata)
	switch content := message.child(messageHeader); message.GetByteSlot(slot(messageKind), 0) {
	case kindSchema:
		c.pairs(content, schemaMetadata)
		c.fields(content, schemaFields, format.Limits{}.WithDefaults().MaxDepth)
	case kindBatch:
		c.batch(content)
	default:
		c.fail("an Arrow message that is neither a schema nor a batch")
	}
	return message.GetUint64Slot(slot(messageBodyLength), 0), c.err
}

// headerCheck checks the headers of one stream.
type headerCheck struct {
	budget int
	views  int // the fields of the schema that are text or binary views
	err    error
}

func (c *headerCheck) fail(reason string) {
	if c.err == nil {
		c.err = errors.New(reason)
	}
}

// spend reports whether the header can hold n more items of the given size.
func (c *headerCheck) spend(n, size int) bool {
	if n < 0 || n > c.budget/size {
		c.fail("an Arrow header claims more than it holds")
	} else {
		c.budget -= n * size
	}
	return c.err == nil
}

// each visits the tables of a vector, until the check fails.
func (c *headerCheck) each(t table, field int, visit func(table)) {
	start, n := t.vector(field)
	for i := 0; i < n && c.spend(1, 2*flatbuffers.SizeUOffsetT); i++ {
		visit(t.follow(start + flatbuffers.UOffsetT(i*flatbuffers.SizeUOffsetT)))
	}
}

func (c *headerCheck) text(t table, field int) {
	_, n := t.vector(field)
	c.spend(n, 1)
}

func (c *headerCheck) pairs(t table, field int) {
	c.each(t, field, func(pair table) {
		c.text(pair, pairKey)
		c.text(pair, pairValue)
	})
}

func (c *headerCheck) fields(t table, field, depth int) {
	c.each(t, field, func(f table) {
		switch kind := f.GetByteSlot(slot(fieldKind), 0); {
		case depth == 0:
			c.fail("an Arrow type is nested too deep")
		case kind == kindUnion || f.has(fieldDictionary):
			c.fail("an Arrow union or dictionary")
		case kind == kindBinaryView || kind == kindTextView:
			c.views++
		case kind == kindTimestamp:
			c.text(f.child(fieldType), timestampZone)
		}
		c.text(f, fieldName)
		c.pairs(f, fieldMetadata)
		c.fields(f, fieldChildren, depth-1)
	})
}

func (c *headerCheck) batch(t table) {
	const bufferLen = 16
	if t.has(batchCompression) {
		c.fail("a compressed Arrow batch")
	}
	start, n := t.vector(batchVariadicCounts)
	if n < c.views {
		c.fail("an Arrow batch does not count the buffers of its views")
	}
	for i := 0; i < n && c.spend(1, flatbuffers.SizeInt64); i++ {
		c.spend(int(t.GetInt64(start+flatbuffers.UOffsetT(i*flatbuffers.SizeInt64))), bufferLen)
	}
}

// table reads a flatbuffer table by field number.
type table struct{ flatbuffers.Table }

func slot(field int) flatbuffers.VOffsetT {
	return flatbuffers.VOffsetT((flatbuffers.VtableMetadataFields + field) * flatbuffers.SizeVOffsetT)
}

func (t table) offset(field int) flatbuffers.UOffsetT {
	return flatbuffers.UOffsetT(t.Offset(slot(field)))
}

func (t table) has(field int) bool { return t.offset(field) != 0 }

func (t table) follow(at flatbuffers.UOffsetT) table {
	return table{flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(at)}}
}

func (t table) child(field int) table { return t.follow(t.Pos + t.offset(field)) }

func (t table) vector(field int) (start flatbuffers.UOffsetT, n int) {
	if !t.has(field) {
		return 0, 0
	}
	return t.Vector(t.offset(field)), t.VectorLen(t.offset(field))
}
