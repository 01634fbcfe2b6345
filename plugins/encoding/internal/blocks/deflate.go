package blocks

import (
	"encoding/binary"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/codec/textrows"
	"github.com/vortex/vortex/plugins/encoding/internal/text"
)

// Deflater cuts text or binary into frames.
type Deflater struct {
	// A frame takes values until it has MaxValues, or the next would take it past MaxBytes.
	MaxValues, MaxBytes int
	// Deflate appends the compressed form of src to dst.
	Deflate func(dst, src []byte) ([]byte, error)
}

// next appends the frame that starts at a row to raw, and returns its values and the row after it.
func (d Deflater) next(raw []byte, c text.Column, row int) (_ []byte, count, end int) {
	for ; row < c.Len() && count < d.MaxValues; row++ {
		if !c.Validity.IsValid(row) {
			continue
		}
		value := c.Data[c.Offsets[row]:c.Offsets[row+1]]
		if count > 0 && len(value) > d.MaxBytes-len(raw) {
			break
		}
		raw = append(binary.LittleEndian.AppendUint32(raw, uint32(len(value))), value...)
		count++
	}
	return raw, count, row
}

func (d Deflater) scratch(x *array.Exec, c text.Column) ([]byte, error) {
	return x.Alloc(min(d.MaxBytes, len(c.Data)+PrefixLen*c.Len())+PrefixLen, 1)
}

// Fill gives an empty array the frames and the validity of a column.
func (d Deflater) Fill(x *array.Exec, a *Frames, c text.Column) error {
	scratch, err := d.scratch(x, c)
	if err != nil {
		return err
	}
	defer x.Free(scratch)
	a.Valid = c.Validity.AsArray()
	var packed []byte
	for row := 0; ; {
		raw, count, end := d.next(scratch[:0], c, row)
		row = end
		if count == 0 {
			return nil
		}
		if packed, err = d.Deflate(packed[:0], raw); err != nil {
			return err
		}
		data, err := x.Alloc(len(packed), 1)
		if err != nil {
			return err
		}
		copy(data, packed)
		a.Add(count)
		a.List = append(a.List, Frame{wire.RangedOf(data), len(raw)})
	}
}

// Estimate predicts the size of a column from one frame in its middle. A sample of
// scattered rows would hide the repeats that these codecs live on.
func (d Deflater) Estimate(x *array.Exec, c text.Column) (int, error) {
	scratch, err := d.scratch(x, c)
	if err != nil {
		return 0, err
	}
	defer x.Free(scratch)
	values := c.Len() - c.Validity.NullCount()
	total, start := int64(len(c.Data))+PrefixLen*int64(values), 0
	if frames := max(int(total/int64(d.MaxBytes)), values/d.MaxValues); frames > 1 {
		start = c.Len() / frames * (frames / 2)
	}
	if len(c.Data) > d.MaxBytes {
		// Going by bytes does not miss one long value among short ones.
		start = textrows.Find(c.Offsets, uint32(len(c.Data)/2))
	}
	raw, count, _ := d.next(scratch[:0], c, start)
	if count == 0 {
		raw, _, _ = d.next(scratch[:0], c, 0)
	}
	packed, err := d.Deflate(nil, raw)
	return 2*wire.NodeOverhead + len(c.Validity.Bits().Bytes()) + int(total*int64(len(packed))/int64(max(1, len(raw)))), err
}

// AppendTo adds each frame to a node: a buffer, and a message in the given field of its
// metadata that holds 1: the inflated size and 2: the number of values.
func (a *Frames) AppendTo(parts *wire.Parts, field int) error {
	for i, f := range a.List {
		data, err := f.Data.All()
		if err != nil {
			return err
		}
		parts.Metadata = wire.Message(parts.Metadata).Bytes(field, wire.Message{}.Count(1, f.Size).Count(2, a.Count(i)))
		parts.Buffers = append(parts.Buffers, wire.Buffer{Bytes: data})
	}
	parts.Children = wire.Children(a.Valid)
	return nil
}
