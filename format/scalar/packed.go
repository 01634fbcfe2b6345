package scalar

import (
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
)

// isPacked reports whether values of dt keep their items as bytes, as a UUID does. An item takes a hundred times that.
func isPacked(dt dtype.DType) bool {
	const longest = 64
	return dt.Kind() == dtype.KindFixedSizeList && dt.ListSize() <= longest && dt.Elem().Equal(dtype.U8.DType())
}

// FixedBytes returns a fixed-size list of u8 that holds a copy of data.
func FixedBytes(dt dtype.DType, data []byte) (Scalar, error) {
	if !isPacked(dt) {
		return Composite(dt, byteItems(string(data))...)
	}
	if len(data) != dt.ListSize() {
		return Scalar{}, format.Invalidf("%d values for %s", len(data), dt)
	}
	return Scalar{dt: dt, valid: true, data: string(data)}, nil
}

// packed gives a composite the one form that its dtype has.
func (s Scalar) packed() Scalar {
	if !isPacked(s.dt) {
		return s
	}
	data := make([]byte, len(s.items))
	for i, item := range s.items {
		data[i] = byte(item.Bits())
	}
	s.data, s.items = string(data), nil
	return s
}

func byteItems(data string) []Scalar {
	items := make([]Scalar, len(data))
	for i := range items {
		items[i] = FromBits(dtype.U8.DType(), uint64(data[i]))
	}
	return items
}
