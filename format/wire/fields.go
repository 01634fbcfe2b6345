package wire

import (
	"math"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
)

// Fields is a parsed protobuf message. An absent field reads as zero or empty. So
// does a malformed one, which also records an error for [Fields.Err]: read every
// field, then check once.
type Fields struct {
	fields []field
	err    *error
}

type field struct {
	number protowire.Number
	kind   protowire.Type
	word   uint64
	bytes  []byte
}

// ParseFields parses a protobuf message. The result shares its memory.
func ParseFields(message []byte) Fields { return parseFields(message, new(error)) }

func parseFields(message []byte, err *error) Fields {
	m := Fields{err: err, fields: make([]field, 0, min(len(message)/2, 8))}
	for len(message) > 0 {
		var f field
		var n int
		if f, n = consumeField(message); n < 0 {
			m.fail("malformed metadata: %w", protowire.ParseError(n))
			return m
		}
		m.fields, message = append(m.fields, f), message[n:]
	}
	return m
}

// consumeField returns the first field and its length, which is negative if it is malformed.
func consumeField(b []byte) (f field, length int) {
	var tag, n int
	if f.number, f.kind, tag = protowire.ConsumeTag(b); tag < 0 {
		return f, tag
	}
	switch b = b[tag:]; f.kind {
	case protowire.VarintType:
		f.word, n = protowire.ConsumeVarint(b)
	case protowire.Fixed64Type:
		f.word, n = protowire.ConsumeFixed64(b)
	case protowire.Fixed32Type:
		var word uint32
		word, n = protowire.ConsumeFixed32(b)
		f.word = uint64(word)
	case protowire.BytesType:
		f.bytes, n = protowire.ConsumeBytes(b)
	default:
		n = protowire.ConsumeFieldValue(f.number, f.kind, b)
	}
	if n < 0 {
		return f, n
	}
	return f, tag + n
}

// Err returns the first error met in this message or in those within it.
func (m Fields) Err() error { return *m.err }

func (m Fields) fail(detail string, args ...any) {
	if *m.err == nil {
		*m.err = format.Corruptf(detail, args...)
	}
}

// last returns the final occurrence of a field, as protobuf prescribes.
func (m Fields) last(number int, wantBytes bool) (found field) {
	for _, f := range m.fields {
		if int(f.number) != number {
			continue
		}
		if found = f; (f.kind == protowire.BytesType) != wantBytes {
			m.fail("metadata field %d has the wrong type", number)
			return field{}
		}
	}
	return found
}

// Has reports whether the field is present.
func (m Fields) Has(number int) bool {
	for _, f := range m.fields {
		if int(f.number) == number {
			return true
		}
	}
	return false
}

// Uint returns a varint, or the bits of a fixed-width field.
func (m Fields) Uint(number int) uint64 { return m.last(number, false).word }

// Bool returns a boolean field.
func (m Fields) Bool(number int) bool { return m.Uint(number) != 0 }

// Count returns a length or an offset. It is at most a quarter of the greatest
// int, so that a few can be added without overflow.
func (m Fields) Count(number int) int {
	v := m.Uint(number)
	if v > math.MaxInt/4 {
		m.fail("metadata field %d is too large, at %d", number, v)
		return 0
	}
	return int(v)
}

// PType returns a field that names a primitive type.
func (m Fields) PType(number int) dtype.PType {
	v := m.Uint(number)
	if v > uint64(dtype.F64) {
		m.fail("metadata field %d names the unknown primitive type %d", number, v)
		return dtype.U8
	}
	return dtype.PType(v)
}

// Integer returns the non-nullable dtype of a field that names an integer type.
func (m Fields) Integer(number int) dtype.DType {
	ptype := m.PType(number)
	if ptype.IsFloat() {
		m.fail("metadata field %d names %s where integers are needed", number, ptype)
	}
	return ptype.DType()
}

// Bytes returns a length-delimited field.
func (m Fields) Bytes(number int) []byte { return m.last(number, true).bytes }

// Message returns a nested message, whose errors are also this one's.
func (m Fields) Message(number int) Fields { return parseFields(m.Bytes(number), m.err) }

// Repeated returns each occurrence of a repeated length-delimited field.
func (m Fields) Repeated(number int) (values [][]byte) {
	m.last(number, true)
	for _, f := range m.fields {
		if int(f.number) == number {
			values = append(values, f.bytes)
		}
	}
	return values
}

// Messages returns each occurrence of a repeated nested message.
func (m Fields) Messages(number int) (messages []Fields) {
	for _, message := range m.Repeated(number) {
		messages = append(messages, parseFields(message, m.err))
	}
	return messages
}

// Uints returns a repeated varint field, packed or not.
func (m Fields) Uints(number int) (values []uint64) {
	for _, f := range m.fields {
		if int(f.number) != number {
			continue
		}
		if f.kind != protowire.BytesType {
			values = append(values, f.word)
		}
		for packed := f.bytes; len(packed) > 0; {
			v, n := protowire.ConsumeVarint(packed)
			if n < 0 {
				m.fail("metadata field %d is malformed", number)
				return nil
			}
			values, packed = append(values, v), packed[n:]
		}
	}
	return values
}

// Message builds a protobuf message, a field to a call. Every field is written,
// even a zero: leave out the call to leave out the field.
type Message []byte

// Uint appends a varint.
func (m Message) Uint(number int, v uint64) Message {
	return protowire.AppendVarint(protowire.AppendTag(m, protowire.Number(number), protowire.VarintType), v)
}

// Count appends a length or an offset.
func (m Message) Count(number, v int) Message { return m.Uint(number, uint64(v)) }

// Bool appends a boolean.
func (m Message) Bool(number int, v bool) Message { return m.Uint(number, protowire.EncodeBool(v)) }

// PType appends the primitive type of dt.
func (m Message) PType(number int, dt dtype.DType) Message { return m.Uint(number, uint64(dt.PType())) }

// Bytes appends a length-delimited field, such as a nested message.
func (m Message) Bytes(number int, v []byte) Message {
	return protowire.AppendBytes(protowire.AppendTag(m, protowire.Number(number), protowire.BytesType), v)
}

// Uints appends a packed repeated varint field.
func (m Message) Uints(number int, values []uint64) Message {
	var packed []byte
	for _, v := range values {
		packed = protowire.AppendVarint(packed, v)
	}
	return m.Bytes(number, packed)
}
