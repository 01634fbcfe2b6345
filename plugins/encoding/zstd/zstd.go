// Package zstd stores values in Zstandard frames.
//
// In vortex.zstd, nulls are left out and each frame holds a run of values: primitives as
// they are, text and binary each after its length as a u32. Only the frames that hold
// the chosen rows are inflated.
//
//	vortex.zstd
//	  metadata  1: bytes in the dictionary; 2, for each frame: {1: inflated bytes, 2: values}
//	  buffers   the dictionary, if it has any bytes; the frames
//	  child     the validity, if there are nulls
//
// A vortex.zstd_buffers node is any other node with each buffer compressed. It is inflated
// whole when it is read.
//
//	vortex.zstd_buffers
//	  metadata  1: the other node's ID, 2: its metadata, 3: the size and 4: the alignment of
//	            each buffer, 5: the dtype and 6: the length of each child,
//	            7: how many children are the other node's, 8: which child is the validity
//	  buffers   a frame for each buffer of the other node
//	  children  those of the other node, then the validity if it is not among them
package zstd

import (
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/support/quirk"
	"github.com/vortex/vortex/plugins/encoding/internal/blocks"
	"github.com/vortex/vortex/plugins/encoding/internal/text"
	"github.com/vortex/vortex/registry"
)

const (
	name                      = "zstd"
	buffersName               = "zstd_buffers"
	id          format.WireID = "vortex.zstd"
	buffersID   format.WireID = "vortex.zstd_buffers"
)

// Plugin returns the readers, the writers, and the compact schemes "zstd" and
// "zstd_buffers" for text and binary. The second is used only when asked for by name.
func Plugin() registry.Plugin {
	return registry.Plugin{
		Name:    name,
		Readers: []registry.Reader{{ID: id, Read: read}, {ID: buffersID, Read: readBuffers}},
		Writers: []registry.Writer{registry.WriterOf(name, id, write), registry.WriterOf(buffersName, buffersID, writeBuffers)},
		Schemes: []registry.Scheme{
			{
				Name: name, IDs: []format.WireID{id}, Compact: true, OldestReader: quirk.CodecWithNulls.FixedIn(),
				Accepts: dtype.DType.IsBytes, Encode: encode, Estimate: estimate,
			},
			{
				Name: buffersName, IDs: []format.WireID{buffersID, varbinID}, Compact: true, Accepts: dtype.DType.IsBytes,
				Encode: encodeBuffers, Estimate: func(*array.Exec, *registry.Input) (int, error) { return registry.Skip, nil },
			},
		},
	}
}

type encoded struct {
	blocks.Frames
	dictionary []byte
}

func newEncoded(dt dtype.DType, n int, dictionary []byte) *encoded {
	a := &encoded{dictionary: dictionary}
	a.Base, a.Inflate = array.NewBase(dt, n), inflateWith(plainDecoder)
	if dictionary != nil {
		a.Inflate = inflateWith(newDecoder(zstd.WithDecoderDicts(dictionary)))
	}
	return a
}

func (*encoded) Encoding() array.Encoding { return name }

func (a *encoded) Decode(x *array.Exec, rows array.Rows) (array.Array, error) {
	if a.DType().IsBytes() {
		return a.DecodeBytes(x, rows)
	}
	return array.DecodeFixed(x, a, rows)
}

// newDecoder returns a decoder that is made on first use. It starts no goroutines, so it needs no closing.
func newDecoder(opts ...zstd.DOption) func() (*zstd.Decoder, error) {
	return sync.OnceValues(func() (*zstd.Decoder, error) {
		return zstd.NewReader(nil, append(opts, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))...)
	})
}

var plainDecoder = newDecoder()

func inflateWith(decoder func() (*zstd.Decoder, error)) blocks.InflateFunc {
	return func(dst, src []byte) (int, error) {
		d, err := decoder()
		if err != nil {
			return 0, err
		}
		out, err := d.DecodeAll(src, dst[:0])
		// The decoder may have moved to memory with more room to spare.
		if len(out) > 0 && len(dst) > 0 && &out[0] != &dst[0] {
			copy(dst, out)
		}
		return len(out), err
	}
}

// A single segment makes each frame declare its size, which Rust Vortex requires.
var encoder = sync.OnceValues(func() (*zstd.Encoder, error) {
	return zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedBetterCompression),
		zstd.WithSingleSegment(true), zstd.WithEncoderCRC(false), zstd.WithZeroFrames(true), zstd.WithLowerEncoderMem(true))
})

func deflate(dst, src []byte) ([]byte, error) {
	e, err := encoder()
	if err != nil {
		return nil, err
	}
	return e.EncodeAll(src, dst), nil
}

var deflater = blocks.Deflater{MaxValues: 16 << 10, MaxBytes: 1 << 20, Deflate: deflate}

func read(_ *array.Exec, n *wire.Node) (array.Array, error) {
	n.RequireDType(n.DType.IsBytes() || n.DType.Kind() == dtype.KindPrimitive, "neither primitive, text nor binary")
	m := n.Fields()
	var dictionary []byte
	first, frames := 0, m.Messages(2)
	if size := m.Count(1); size > 0 {
		first, dictionary = 1, n.Values(0, size, 1)
	}
	n.Expect(first+len(frames), 0, 1)
	a := newEncoded(n.DType, n.Len, dictionary)
	a.Valid = n.Valid(0)
	for i, f := range frames {
		size, count := f.Count(1), f.Count(2)
		// Early releases did not store the count.
		if width := n.DType.Width(); count == 0 && width > 0 {
			count = size / width
		} else if count == 0 && len(frames) == 1 {
			count = n.Len - n.Validity(0).NullCount()
		}
		a.AddStored(n, count)
		a.List = append(a.List, blocks.Frame{Data: n.Ranged(first + i), Size: size})
	}
	return a, nil
}

func write(_ *array.Exec, a *encoded) (*wire.Parts, error) {
	parts := new(wire.Parts)
	if a.dictionary != nil {
		parts.Metadata, parts.Buffers = wire.Message{}.Count(1, len(a.dictionary)), []wire.Buffer{{Bytes: a.dictionary}}
	}
	return parts, a.AppendTo(parts, 2)
}

func estimate(x *array.Exec, in *registry.Input) (int, error) {
	c, err := text.ColumnOf(x, in)
	if err != nil {
		return 0, err
	}
	return deflater.Estimate(x, c)
}

func encode(x *array.Exec, in *registry.Input) (array.Array, error) {
	c, err := text.ColumnOf(x, in)
	if err != nil {
		return nil, err
	}
	a := newEncoded(in.Array.DType(), c.Len(), nil)
	return a, deflater.Fill(x, &a.Frames, c)
}
