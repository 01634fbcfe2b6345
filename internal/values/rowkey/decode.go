package rowkey

import (
	"bytes"
	"slices"

	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
)

// Append appends to b the value that starts an ascending key with nulls last, and returns the rest of the key.
func Append(b builder.Builder, key []byte) ([]byte, error) {
	dt := b.DType()
	if !dt.Nullable() {
		return AppendValue(b, key)
	}
	if key[0] == 0 {
		return AppendValue(b, key[1:])
	}
	width, _ := fixedWidth(dt)
	return key[max(1, width):], b.AppendNulls(1)
}

// fixedWidth returns the length of the keys of dt, or 0 and false if that varies.
func fixedWidth(dt dtype.DType) (width int, fixed bool) {
	switch dt.Kind() {
	case dtype.KindUTF8, dtype.KindBinary, dtype.KindList:
		return 0, false
	case dtype.KindExtension, dtype.KindMap, dtype.KindVariant:
		return fixedWidth(dt.Storage())
	case dtype.KindBool:
		width = 1
	case dtype.KindFixedSizeList:
		if width, fixed = fixedWidth(dt.Elem()); !fixed {
			return 0, false
		}
		width *= dt.ListSize()
	default:
		width = dt.Width()
	}
	for _, f := range dt.Fields() {
		own, fixed := fixedWidth(f.DType)
		if !fixed {
			return 0, false
		}
		width += own
	}
	if dt.Nullable() {
		width++
	}
	return width, true
}

// AppendValue is [Append] for a key from [Values].
func AppendValue(b builder.Builder, key []byte) (_ []byte, err error) {
	switch b := b.(type) {
	case *builder.Wrapper:
		return AppendValue(b.Storage(), key)
	case *builder.Bool:
		b.Append(key[0] != 0)
		return key[1:], nil
	case *builder.Bytes:
		value, rest, _ := bytes.Cut(key, []byte{0, 0})
		if bytes.IndexByte(value, 0) >= 0 {
			value = bytes.ReplaceAll(value, []byte{0, 0xff}, []byte{0})
		}
		b.Append(value)
		return rest, nil
	case *builder.Struct:
		for i := 0; i < len(b.DType().Fields()) && err == nil; i++ {
			key, err = Append(b.Field(i), key)
		}
		b.EndRows(1)
		return key, err
	case *builder.FixedSizeList:
		for i := 0; i < b.DType().ListSize() && err == nil; i++ {
			key, err = Append(b.Elements(), key)
		}
		b.EndLists(1)
		return key, err
	case *builder.List:
		for key[0] != 0 {
			if key, err = Append(b.Elements(), key[1:]); err != nil {
				return nil, err
			}
		}
		b.EndList()
		return key[1:], nil
	}
	width := b.DType().Width()
	return key[width:], appendNumber(b, key[:width])
}

func appendNumber(b builder.Builder, key []byte) error {
	var room [32]byte
	dt, value := b.DType(), room[:len(key)]
	copy(value, key)
	switch {
	case dt.IsFloat() && value[0] < 0x80:
		for i := range value {
			value[i] = ^value[i]
		}
	case !dt.IsInteger() || dt.PType().IsSigned():
		value[0] ^= 0x80
	}
	slices.Reverse(value)
	v := scalar.Int256FromBytes(value)
	switch b := b.(type) {
	case *builder.Decimal:
		return b.Append(v)
	case *builder.Primitive[uint8]:
		b.Append(uint8(v[0]))
	case *builder.Primitive[int32]:
		b.Append(int32(v[0]))
	case *builder.Primitive[int64]:
		b.Append(int64(v[0]))
	default:
		return b.AppendScalar(scalar.FromBits(dt, v[0]), 1)
	}
	return nil
}
