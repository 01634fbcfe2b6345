package container

import (
	"encoding/binary"

	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/internal/codec/fb"
)

// Message is the header of one part of a stream, which is a dtype and then arrays:
//
//	header length u32 | header | body
type Message struct {
	// IsDType says that the body is a dtype. Otherwise it is a segment.
	IsDType  bool
	Rows     uint32
	ArrayIDs []format.WireID
	BodyLen  uint64
}

// DecodeMessage parses a header, without its length.
func DecodeMessage(header []byte) (Message, error) {
	const depth = 2
	if err := fb.Verify(header, fb.MessageSchema, depth); err != nil {
		return Message{}, err
	}
	stored := fb.GetRootAsMessage(header, 0)
	m := Message{IsDType: stored.HeaderType() == fb.HeaderType, BodyLen: stored.BodyLength()}
	var table flatbuffers.Table
	switch {
	case stored.Version() != 0:
		return m, format.Unsupportedf("stream format version %d", stored.Version())
	case m.IsDType:
		return m, nil
	case stored.HeaderType() != fb.HeaderArray || !stored.Header(&table):
		return m, format.Corruptf("a message is neither a dtype nor an array")
	}
	var array fb.ArrayHeader
	array.Init(table.Bytes, table.Pos)
	m.Rows = array.Rows()
	for i := range array.ArrayIdsLength() {
		m.ArrayIDs = append(m.ArrayIDs, format.WireID(array.ArrayIds(i)))
	}
	return m, nil
}

// Encode returns the header, with its length before it.
func (m Message) Encode() []byte {
	b := flatbuffers.NewBuilder(256)
	kind := fb.HeaderType
	if m.IsDType {
		fb.EmptyHeaderStart(b)
	} else {
		ids := fb.RequiredOffsets(b, m.ArrayIDs, func(id format.WireID) flatbuffers.UOffsetT { return b.CreateString(string(id)) })
		kind = fb.HeaderArray
		fb.ArrayHeaderStart(b)
		fb.ArrayHeaderAddRows(b, m.Rows)
		fb.ArrayHeaderAddArrayIds(b, ids)
	}
	header := b.EndObject()
	fb.MessageStart(b)
	fb.MessageAddBodyLength(b, m.BodyLen)
	fb.MessageAddHeader(b, header)
	fb.MessageAddHeaderType(b, kind)
	b.Finish(fb.MessageEnd(b))
	return append(binary.LittleEndian.AppendUint32(nil, uint32(len(b.FinishedBytes()))), b.FinishedBytes()...)
}
