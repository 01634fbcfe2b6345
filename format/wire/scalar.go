package wire

import (
	"math"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
)

// A stored scalar is a protobuf message with exactly one of these fields.
const (
	scalarNull = iota + 1
	scalarBool
	scalarSigned
	scalarUnsigned
	scalarF32
	scalarF64
	scalarText
	scalarBytes
	scalarItems
	scalarF16
)

// EncodeScalar returns the stored form of a value, without its dtype. A variant has none: see [CanEncodeScalar].
func EncodeScalar(s scalar.Scalar) []byte {
	var m Message
	switch dt := s.DType(); {
	case s.IsNull():
		return m.Uint(scalarNull, 0)
	case dt.HasStorage():
		return EncodeScalar(s.Storage())
	case dt.Kind() == dtype.KindBool:
		return m.Bool(scalarBool, s.Bool())
	case dt.Kind() == dtype.KindDecimal:
		return m.Bytes(scalarBytes, s.AppendFixed(nil))
	case dt.Kind() == dtype.KindUTF8:
		return m.Bytes(scalarText, []byte(s.Text()))
	case dt.Kind() == dtype.KindBinary:
		return m.Bytes(scalarBytes, []byte(s.Text()))
	case dt.Kind() != dtype.KindPrimitive:
		var items Message
		for _, item := range s.Items() {
			items = items.Bytes(1, EncodeScalar(item))
		}
		return m.Bytes(scalarItems, items)
	case dt.PType().IsSigned():
		return m.Uint(scalarSigned, protowire.EncodeZigZag(s.Int()))
	case dt.PType() == dtype.F32:
		return protowire.AppendFixed32(protowire.AppendTag(m, scalarF32, protowire.Fixed32Type), uint32(s.Bits()))
	case dt.PType() == dtype.F64:
		return protowire.AppendFixed64(protowire.AppendTag(m, scalarF64, protowire.Fixed64Type), s.Bits())
	default: // an f16 too, in the form that every release reads
		return m.Uint(scalarUnsigned, s.Bits())
	}
}

// CanEncodeScalar reports whether values of dt have a stored form, as all do that hold no variant.
func CanEncodeScalar(dt dtype.DType) bool {
	for _, f := range dt.Fields() {
		if !CanEncodeScalar(f.DType) {
			return false
		}
	}
	switch dt.Kind() {
	case dtype.KindExtension:
		return CanEncodeScalar(dt.Storage())
	case dtype.KindList, dtype.KindFixedSizeList, dtype.KindMap:
		return CanEncodeScalar(dt.Elem())
	default:
		return dt.Kind() != dtype.KindVariant
	}
}

// DecodeScalar parses a stored value of dt. It accepts the forms of older releases:
// an integer of the other signedness, and an f16 as an unsigned integer.
func DecodeScalar(data []byte, dt dtype.DType) (scalar.Scalar, error) {
	s, err := decodeScalar(data, dt)
	if err == nil {
		s, err = s.As(dt)
	}
	return s, format.Stored(err)
}

func decodeScalar(data []byte, dt dtype.DType) (scalar.Scalar, error) {
	f, n := consumeField(data)
	switch kind := dt.Kind(); {
	case n != len(data) || (f.kind == protowire.BytesType) != (scalarText <= f.number && f.number <= scalarItems):
		return scalar.Scalar{}, format.Corruptf("a value of %s is malformed", dt)
	case f.number == scalarNull:
		return scalar.Null(dt), nil
	case kind == dtype.KindVariant:
		return scalar.Scalar{}, format.Unsupportedf("a variant stored as a single value")
	case dt.HasStorage():
		storage, err := decodeScalar(data, dt.Storage())
		if err != nil {
			return storage, err
		}
		return scalar.Wrap(dt, storage)
	case f.number == scalarBool && kind == dtype.KindBool:
		return scalar.Bool(f.word != 0), nil
	case f.number == scalarItems:
		return decodeItems(f.bytes, dt)
	case f.kind == protowire.BytesType:
		return decodeBytes(f.bytes, dt)
	case kind == dtype.KindPrimitive:
		return decodeNumber(f, dt)
	}
	return scalar.Scalar{}, format.Corruptf("a stored value is not one of %s", dt)
}

func decodeNumber(f field, dt dtype.DType) (scalar.Scalar, error) {
	switch ptype := dt.PType(); {
	case f.number == scalarSigned && dt.IsInteger():
		return scalar.Exact(dt, scalar.Int256Of(protowire.DecodeZigZag(f.word)))
	case f.number == scalarUnsigned && dt.IsInteger():
		return scalar.Exact(dt, scalar.Int256{f.word})
	case f.number == scalarF32 && ptype == dtype.F32, f.number == scalarF64 && ptype == dtype.F64,
		(f.number == scalarF16 || f.number == scalarUnsigned) && ptype == dtype.F16 && f.word <= math.MaxUint16:
		return scalar.FromBits(dt, f.word), nil
	}
	return scalar.Scalar{}, format.Corruptf("a stored number is not one of %s", dt)
}

func decodeBytes(data []byte, dt dtype.DType) (scalar.Scalar, error) {
	switch n := len(data); {
	case dt.Kind() == dtype.KindUTF8:
		return scalar.UTF8(string(data))
	case dt.Kind() == dtype.KindBinary:
		return scalar.Binary(data), nil
	case dt.Kind() == dtype.KindDecimal && 1 <= n && n <= 32 && n&(n-1) == 0:
		return scalar.Exact(dt, scalar.Int256FromBytes(data))
	}
	return scalar.Scalar{}, format.Corruptf("%d stored bytes are not a value of %s", len(data), dt)
}

func decodeItems(data []byte, dt dtype.DType) (scalar.Scalar, error) {
	var items []scalar.Scalar
	for len(data) > 0 {
		f, n := consumeField(data)
		member := dt.Elem()
		if len(items) < len(dt.Fields()) {
			member = dt.Fields()[len(items)].DType
		}
		if n < 0 || f.number != 1 {
			return scalar.Scalar{}, format.Corruptf("a value of %s is malformed", dt)
		}
		item, err := decodeScalar(f.bytes, member)
		if err != nil {
			return item, err
		}
		items, data = append(items, item), data[n:]
	}
	return scalar.Composite(dt, items...)
}
