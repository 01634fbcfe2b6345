package array

import (
	"encoding/binary"
	"math"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/kernel"
)

const (
	// ViewLen is the bytes in one view of a [Bytes] array.
	ViewLen   = 16
	inlineLen = 12
)

// Bytes is the canonical array of text and binary, laid out as Arrow's views:
//
//	up to 12 bytes:  length u32 | the bytes, padded with zeros
//	longer:          length u32 | first 4 bytes | buffer u32 | offset u32
//
// Every view is in bounds, those of null rows too, and valid text is UTF-8.
type Bytes struct {
	nullable
	views   []byte
	buffers [][]byte
	offsets []uint32 // set if the values lie end to end in the one buffer
}

// NewBytes returns the array whose value i is data[offsets[i]:offsets[i+1]],
// after checking the offsets and any text. It keeps both slices.
func NewBytes(x *Exec, dt dtype.DType, data []byte, offsets []uint32, v Validity) (*Bytes, error) {
	n := len(offsets) - 1
	if n < 0 || !kernel.Sorted(offsets) || uint64(offsets[n]) > uint64(len(data)) {
		return nil, format.Invalidf("offsets decrease, or pass the end of %d bytes", len(data))
	}
	a, err := TrustedPacked(x, dt, data, offsets, v)
	if err == nil && dt.Kind() == dtype.KindUTF8 && !packedUTF8(data, offsets) {
		err = a.checkText()
	}
	return a, err
}

// TrustedPacked is [NewBytes] for decoders whose offsets are in order and in bounds,
// and whose text is UTF-8, by construction.
func TrustedPacked(x *Exec, dt dtype.DType, data []byte, offsets []uint32, v Validity) (*Bytes, error) {
	n := len(offsets) - 1
	if offsets[n] > math.MaxInt32 {
		return nil, format.Limitf("one array holds at most 2 GiB of %s", dt)
	}
	views, err := x.Alloc(n, ViewLen)
	if err != nil {
		return nil, err
	}
	kernel.Views(views, data, offsets, 0)
	a, err := TrustedBytes(dt, views, [][]byte{data}, v)
	if err != nil {
		return nil, err
	}
	a.offsets = offsets
	return a, nil
}

// packedUTF8 reports, in one pass, that values lying end to end are all UTF-8.
func packedUTF8(data []byte, offsets []uint32) bool {
	end := offsets[len(offsets)-1]
	text := data[offsets[0]:end]
	if kernel.IsASCII(text) {
		return true
	}
	for _, offset := range offsets {
		if offset < end && data[offset]&0xc0 == 0x80 {
			return false
		}
	}
	return kernel.ValidUTF8(text)
}

func (a *Bytes) checkText() error {
	for i := range a.n {
		if a.validity.IsValid(i) && !kernel.ValidUTF8(a.At(i)) {
			return format.Invalidf("the text in row %d is not valid UTF-8", i)
		}
	}
	return nil
}

// NewBytesFromViews returns an array over a checked copy of views. It keeps the buffers.
func NewBytesFromViews(x *Exec, dt dtype.DType, views []byte, buffers [][]byte, v Validity) (*Bytes, error) {
	checked, err := x.Alloc(len(views), 1)
	if err != nil {
		return nil, err
	}
	a, err := TrustedBytes(dt, checked, buffers, v)
	if err != nil {
		return nil, err
	}
	ascii, err := a.copyViews(views)
	if err != nil {
		return nil, err
	}
	if dt.Kind() == dtype.KindUTF8 && !ascii {
		return a, a.checkText()
	}
	return a, nil
}

// TrustedBytes returns an array over views and buffers without looking at them. It is
// for decoders whose output meets the invariants of [Bytes] by construction.
func TrustedBytes(dt dtype.DType, views []byte, buffers [][]byte, v Validity) (*Bytes, error) {
	if !dt.IsBytes() || len(views)%ViewLen != 0 {
		return nil, format.Invalidf("%d bytes are not views of %s", len(views), dt)
	}
	base, err := newNullable(dt, len(views)/ViewLen, v)
	if err != nil {
		return nil, err
	}
	return &Bytes{nullable: base, views: views, buffers: buffers}, nil
}

// Encoding returns "bytes".
func (*Bytes) Encoding() Encoding { return "bytes" }

// Views returns [ViewLen] bytes for each row.
func (a *Bytes) Views() []byte { return a.views }

// Buffers returns the memory that long views point into.
func (a *Bytes) Buffers() [][]byte { return a.buffers }

// At returns the value of row i, sharing the array's memory. A null's is arbitrary.
func (a *Bytes) At(i int) []byte {
	view := a.views[i*ViewLen:][:ViewLen]
	n := binary.LittleEndian.Uint32(view)
	if n <= inlineLen {
		return view[4:][:n:n]
	}
	return a.buffers[binary.LittleEndian.Uint32(view[8:])][binary.LittleEndian.Uint32(view[12:]):][:n:n]
}

// Packed returns the values end to end, with nulls empty: value i is
// data[offsets[i]:offsets[i+1]], and offsets[0] is 0. It may share the array's memory.
func (a *Bytes) Packed(x *Exec) (data []byte, offsets []uint32, err error) {
	if a.isPacked() {
		return a.buffers[0][:a.offsets[a.n]], a.offsets, nil
	}
	if offsets, err = Make[uint32](x, a.n+1); err != nil {
		return nil, nil, err
	}
	var total uint64
	offsets[0] = 0
	for i := range a.n {
		if a.validity.IsValid(i) {
			total += uint64(binary.LittleEndian.Uint32(a.views[i*ViewLen:]))
		}
		offsets[i+1] = uint32(total)
	}
	if total > math.MaxInt32 {
		return nil, nil, format.Limitf("one array holds at most 2 GiB of %s", a.dt)
	}
	if data, err = x.Alloc(int(total), 1); err != nil {
		return nil, nil, err
	}
	for i := range a.n {
		copy(data[offsets[i]:offsets[i+1]], a.At(i))
	}
	return data, offsets, nil
}

func (a *Bytes) isPacked() bool {
	if a.offsets == nil || a.offsets[0] != 0 {
		return false
	}
	for i := range a.validity.Nulls() {
		if a.offsets[i] != a.offsets[i+1] {
			return false
		}
	}
	return true
}

// Decode implements [Array].
func (a *Bytes) Decode(x *Exec, rows Rows) (Array, error) {
	views, err := pickValues(x, a.views, ViewLen, rows)
	if err != nil {
		return nil, err
	}
	return &Bytes{nullable: a.pick(rows), views: views, buffers: a.buffers}, nil
}

func (a *Bytes) mapChildren(func(Array) (Array, error)) (Array, error) { return a, nil }
