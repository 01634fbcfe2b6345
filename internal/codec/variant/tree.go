package variant

import (
	"encoding/binary"
	"maps"
	"math/bits"
	"slices"
)

// Value is a variant taken apart, so that it can be combined with others. The zero value is null.
type Value struct {
	primitive []byte // encoded, with its header
	fields    map[string]Value
	items     []Value
}

// Object returns an object, which keeps the map.
func Object(fields map[string]Value) Value { return Value{fields: fields} }

// Array returns an array of the items.
func Array(items ...Value) Value { return Value{items: append([]Value{}, items...)} }

func primitiveOf(typ byte, data ...byte) Value {
	return Value{primitive: append([]byte{typ << 2}, data...)}
}

func fixed(typ byte, v uint64) Value {
	return primitiveOf(typ, binary.LittleEndian.AppendUint64(nil, v)[:fixedSizes[typ]]...)
}

// Bool returns true or false.
func Bool(v bool) Value {
	if v {
		return primitiveOf(typeTrue)
	}
	return primitiveOf(typeFalse)
}

// Int returns a signed integer of 1, 2, 4 or 8 bytes.
func Int(v int64, width int) Value {
	return fixed(typeInt8+byte(bits.TrailingZeros(uint(width))), uint64(v))
}

// Float returns the floating-point number of 4 or 8 bytes that has the given bits.
func Float(bits uint64, width int) Value {
	if width == 4 {
		return fixed(typeFloat, bits)
	}
	return fixed(typeDouble, bits)
}

// Decimal returns a decimal whose unscaled value has 4, 8 or 16 little-endian bytes.
func Decimal(unscaled []byte, scale byte) Value {
	return primitiveOf(typeDecimal4+byte(len(unscaled)/8), append([]byte{scale}, unscaled...)...)
}

// String returns text.
func String(v string) Value {
	if len(v) < 64 {
		return Value{primitive: append([]byte{byte(len(v))<<2 | kindShortString}, v...)}
	}
	return Value{primitive: append(fixed(typeString, uint64(len(v))).primitive, v...)}
}

// Binary returns bytes.
func Binary(v string) Value {
	return Value{primitive: append(fixed(typeBinary, uint64(len(v))).primitive, v...)}
}

// UUID returns a UUID.
func UUID(v [16]byte) Value { return primitiveOf(typeUUID, v[:]...) }

// Date returns a date, in days from 1970.
func Date(days int32) Value { return fixed(typeDate, uint64(days)) }

// Time returns a time of day.
func Time(micros int64) Value { return fixed(typeTime, uint64(micros)) }

// Timestamp returns an instant, or a local time, in microseconds or nanoseconds from 1970.
func Timestamp(v int64, nanos, utc bool) Value {
	typ := byte(typeMicrosUTC)
	if nanos {
		typ = typeNanosUTC
	}
	if !utc {
		typ++
	}
	return fixed(typ, uint64(v))
}

// Over returns v, unless both v and under are objects: then it has the fields of both,
// and where they share a key, the one field over the other.
func (v Value) Over(under Value) Value {
	if v.fields == nil || under.fields == nil {
		return v
	}
	fields := maps.Clone(under.fields)
	for key, field := range v.fields {
		fields[key] = field.Over(fields[key])
	}
	return Object(fields)
}

// Parse checks a variant and takes it apart. The result shares the memory of value.
func Parse(metadata, value []byte) (Value, error) {
	if err := Validate(metadata, value); err != nil {
		return Value{}, err
	}
	keys, err := parseMetadata(metadata)
	return parseValid(&keys, value), err
}

// parseValid ignores errors, which Validate has ruled out.
func parseValid(keys *dictionary, src []byte) Value {
	kind, header, body := src[0]&3, src[0]>>2, src[1:]
	if kind != kindObject && kind != kindArray {
		_, size, _ := parsePrimitive(kind, header, body)
		return Value{primitive: src[:1+size]}
	}
	c, _ := parseContainer(kind, header, body)
	items := make([]Value, c.count)
	for i := range c.count {
		items[i] = parseValid(keys, c.values[c.offsets.at(i):])
	}
	if kind == kindArray {
		return Value{items: items}
	}
	fields := make(map[string]Value, c.count)
	for i := range c.count {
		fields[string(keys.key(c.ids.at(i)))] = items[i]
	}
	return Object(fields)
}

// Encode returns the two byte strings of v, with just the keys that it uses, sorted.
func (v Value) Encode() (metadata, value []byte) {
	keys := v.appendKeys(nil)
	slices.Sort(keys)
	keys = slices.Compact(keys)
	var text []byte
	offsets := []int{0}
	for _, key := range keys {
		text = append(text, key...)
		offsets = append(offsets, len(text))
	}
	const version, sorted = 1, 0x10
	size := sizeFor(max(len(keys), len(text)))
	metadata = appendUints([]byte{byte(size-1)<<6 | sorted | version}, size, len(keys))
	return append(appendUints(metadata, size, offsets...), text...), v.appendTo(nil, keys)
}

func (v Value) appendKeys(keys []string) []string {
	for key, field := range v.fields {
		keys = field.appendKeys(append(keys, key))
	}
	for _, item := range v.items {
		keys = item.appendKeys(keys)
	}
	return keys
}

func (v Value) appendTo(dst []byte, keys []string) []byte {
	switch {
	case v.primitive != nil:
		return append(dst, v.primitive...)
	case v.fields == nil && v.items == nil:
		return append(dst, typeNull<<2)
	}
	var ids []int
	members := v.items
	for _, key := range slices.Sorted(maps.Keys(v.fields)) {
		id, _ := slices.BinarySearch(keys, key)
		ids, members = append(ids, id), append(members, v.fields[key])
	}
	var body []byte
	offsets := []int{0}
	for _, member := range members {
		body = member.appendTo(body, keys)
		offsets = append(offsets, len(body))
	}
	offsetSize, idSize, countSize, large := sizeFor(len(body)), sizeFor(len(keys)), 1, 0
	if len(members) > 0xff {
		countSize, large = 4, 1
	}
	header := (large<<2|(offsetSize-1))<<2 | kindArray
	if v.fields != nil {
		header = (large<<4|(idSize-1)<<2|(offsetSize-1))<<2 | kindObject
	}
	dst = appendUints(append(dst, byte(header)), countSize, len(members))
	return append(appendUints(appendUints(dst, idSize, ids...), offsetSize, offsets...), body...)
}

// sizeFor returns the bytes that hold n.
func sizeFor(n int) int { return max(1, (bits.Len(uint(n))+7)/8) }

func appendUints(dst []byte, size int, values ...int) []byte {
	for _, v := range values {
		dst = binary.LittleEndian.AppendUint32(dst, uint32(v))[:len(dst)+size]
	}
	return dst
}
