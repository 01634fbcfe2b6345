package rowkey

import (
	"bytes"
	"math/bits"
	"slices"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/kernel"
)

// marked returns the keys of a fully decoded array, with marks if it is nullable.
func marked(x *array.Exec, a array.Array, nullsFirst bool) (Keys, error) {
	values, err := unmarked(x, a)
	if err != nil || !a.DType().Nullable() {
		return values, err
	}
	valid, err := array.DecodeValidity(x, a, array.All(a))
	if err != nil {
		return values, err
	}
	var out Keys
	if width, fixed := values.Width(); fixed {
		out, err = newFixed(x, a.Len(), 1+width)
	} else {
		out, err = newVariable(x, a.Len(), func(i int) int {
			if valid.IsValid(i) {
				return 1 + len(values.At(i))
			}
			return 1
		})
	}
	if err != nil {
		return out, err
	}
	var present byte
	if nullsFirst {
		present = 1
	}
	for i := range a.Len() {
		if key := out.At(i); valid.IsValid(i) {
			key[0] = present
			copy(key[1:], values.At(i))
		} else {
			clear(key)
			key[0] = 1 - present
		}
	}
	return out, nil
}

func unmarked(x *array.Exec, a array.Array) (Keys, error) {
	switch a := a.(type) {
	case *array.Wrapper:
		return unmarked(x, a.Storage())
	case *array.Bool:
		out, err := newFixed(x, a.Len(), 1)
		if err == nil {
			clear(out.data)
			for i := range a.Bits().Ones() {
				out.data[i] = 1
			}
		}
		return out, err
	case array.Fixed:
		return numbers(x, a)
	case *array.Bytes:
		return texts(x, a)
	case *array.Struct:
		fields := make([]Keys, len(a.Fields()))
		for i, field := range a.Fields() {
			var err error
			if fields[i], err = marked(x, field, false); err != nil {
				return Keys{}, err
			}
		}
		return join(x, a.Len(), fields)
	case *array.FixedSizeList:
		return fixedSizeLists(x, a)
	case *array.List:
		return lists(x, a)
	}
	return Keys{n: a.Len()}, nil
}

func numbers(x *array.Exec, a array.Fixed) (Keys, error) {
	dt, src := a.DType(), a.Data()
	width := dt.Width()
	if dt.IsInteger() && dt.PType() == dtype.U8 {
		return Keys{n: a.Len(), data: src, width: 1}, nil
	}
	out, err := newFixed(x, a.Len(), width)
	if err != nil {
		return out, err
	}
	switch width {
	case 1:
		encodeWords(out.data, src, dt, func(v uint8) uint8 { return v })
	case 2:
		encodeWords(out.data, src, dt, bits.ReverseBytes16)
	case 4:
		encodeWords(out.data, src, dt, bits.ReverseBytes32)
	case 8:
		encodeWords(out.data, src, dt, bits.ReverseBytes64)
	default:
		copy(out.data, src)
		for key := range slices.Chunk(out.data, width) {
			slices.Reverse(key)
			key[0] ^= 0x80
		}
	}
	return out, nil
}

// infinities has the bits of each float type's, by its width.
var infinities = [...]uint64{2: 0x7c00, 4: 0x7f800000, 8: 0x7ff0000000000000}

func encodeWords[T kernel.Unsigned](dst, src []byte, dt dtype.DType, reverse func(T) T) {
	to, sign := kernel.Cast[T](dst), T(1)<<(8*dt.Width()-1)
	if !dt.IsFloat() {
		if dt.IsInteger() && dt.PType().IsUnsigned() {
			sign = 0
		}
		for i, v := range kernel.Cast[T](src) {
			to[i] = reverse(v ^ sign)
		}
		return
	}
	infinity := T(infinities[dt.Width()])
	quietNaN := (infinity | infinity>>1) &^ sign
	for i, v := range kernel.Cast[T](src) {
		switch magnitude := v &^ sign; {
		case magnitude > infinity:
			v = quietNaN | sign
		case v > sign:
			v = ^v
		default:
			v = magnitude | sign
		}
		to[i] = reverse(v)
	}
}

func texts(x *array.Exec, a *array.Bytes) (Keys, error) {
	zero := []byte{0}
	out, err := newVariable(x, a.Len(), func(i int) int { return len(a.At(i)) + bytes.Count(a.At(i), zero) + 2 })
	if err != nil {
		return out, err
	}
	for i := range a.Len() {
		key, value := out.At(i), a.At(i)
		if len(key) > len(value)+2 {
			value = bytes.ReplaceAll(value, zero, []byte{0, 0xff})
		}
		copy(key, value)
		key[len(value)], key[len(value)+1] = 0, 0
	}
	return out, nil
}

func fixedSizeLists(x *array.Exec, a *array.FixedSizeList) (Keys, error) {
	elements, err := marked(x, a.Elements(), false)
	size := a.DType().ListSize()
	out := Keys{n: a.Len(), data: elements.data, width: size * elements.width}
	if err != nil || elements.offsets == nil {
		return out, err
	}
	out.offsets, err = array.Make[uint32](x, a.Len()+1)
	for i := range out.offsets {
		out.offsets[i] = elements.offsets[i*size]
	}
	return out, err
}

func lists(x *array.Exec, a *array.List) (Keys, error) {
	elements, err := marked(x, a.Elements(), false)
	if err != nil {
		return elements, err
	}
	span := func(i int) (first, end int) { return int(a.Offsets()[i]), int(a.Offsets()[i] + a.Sizes()[i]) }
	out, err := newVariable(x, a.Len(), func(i int) int {
		first, end := span(i)
		return elements.start(end) - elements.start(first) + end - first + 1
	})
	if err != nil {
		return out, err
	}
	for i := range a.Len() {
		key := out.At(i)
		for j, end := span(i); j < end; j++ {
			key[0] = 1
			key = key[1+copy(key[1:], elements.At(j)):]
		}
		key[0] = 0
	}
	return out, nil
}
