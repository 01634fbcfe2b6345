package wire

import (
	"encoding/binary"
	"math"
	"math/bits"

	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/internal/codec/fb"
	"github.com/vortex/vortex/internal/support/pool"
)

// Tree is a node and its descendants as they are stored, before any plugin has
// given them a meaning.
type Tree struct {
	ID       format.WireID
	Metadata []byte
	Buffers  []Buffer
	Children []*Tree
}

// Buffer is a run of bytes that belongs to a node.
type Buffer struct {
	Bytes []byte
	// Align is the width of the buffer's elements, at most 16. Rust Vortex needs it
	// to be exact. Zero means 1.
	Align int
}

// What the trailer takes for each node and each buffer, roughly.
const (
	NodeOverhead   = 28
	bufferOverhead = 16
)

// Size returns about how many bytes the tree takes in a file.
func (t *Tree) Size() int {
	size := NodeOverhead + len(t.Metadata)
	for _, b := range t.Buffers {
		size += bufferOverhead + len(b.Bytes)
	}
	for _, child := range t.Children {
		size += child.Size()
	}
	return size
}

// Walk calls visit for t and then for each descendant.
func (t *Tree) Walk(visit func(*Tree)) {
	visit(t)
	for _, child := range t.Children {
		child.Walk(visit)
	}
}

// DecodeTree parses a segment whose nodes name their IDs by position in ids. The
// result shares the segment's memory.
func DecodeTree(segment []byte, ids []format.WireID, limits format.Limits) (*Tree, error) {
	end := len(segment) - 4
	if end < 0 || uint64(binary.LittleEndian.Uint32(segment[end:])) > uint64(end) {
		return nil, format.Corruptf("a segment of %d bytes is too short for its trailer", len(segment))
	}
	start := end - int(binary.LittleEndian.Uint32(segment[end:]))
	if err := fb.Verify(segment[start:end], fb.TrailerSchema, limits.WithDefaults().MaxDepth); err != nil {
		return nil, err
	}
	trailer := fb.GetRootAsTrailer(segment[start:end], 0)
	buffers, rest := make([]Buffer, trailer.BuffersLength()), segment[:start]
	for i := range buffers {
		var span fb.BufferSpan
		trailer.Buffers(&span, i)
		if span.Codec() != 0 {
			return nil, format.Unsupportedf("buffer %d is compressed with %s", i, CodecName(span.Codec()))
		}
		from, to := uint64(span.Padding()), uint64(span.Padding())+uint64(span.Length())
		if to > uint64(len(rest)) {
			return nil, format.Corruptf("buffer %d ends after its segment", i)
		}
		buffers[i], rest = Buffer{rest[from:to:to], 1 << min(span.AlignLog2(), 8)}, rest[to:]
	}
	var root fb.Node
	if trailer.Root(&root) == nil {
		return nil, format.Corruptf("a segment has no array")
	}
	// That is about a quarter of the nodes.
	step := min((end-start)/(8*NodeOverhead), 64)
	d := treeDecoder{ids: ids, buffers: buffers, trees: pool.Slab[Tree]{Step: step}, children: pool.Slab[*Tree]{Step: step}}
	t := new(Tree)
	return t, d.decode(t, root)
}

// CodecName names the general-purpose codec that a file declares for a buffer or a segment.
func CodecName(codec uint8) string {
	if names := []string{"nothing", "LZ4", "zlib", "zstd"}; int(codec) < len(names) {
		return names[codec]
	}
	return "an unknown codec"
}

type treeDecoder struct {
	ids      []format.WireID
	buffers  []Buffer
	trees    pool.Slab[Tree]
	children pool.Slab[*Tree]
}

func (d *treeDecoder) decode(t *Tree, node fb.Node) error {
	id := int(node.Id())
	if id >= len(d.ids) {
		return format.Corruptf("a node has ID number %d of %d", id, len(d.ids))
	}
	t.ID, t.Metadata = d.ids[id], node.MetadataBytes()
	for i := range node.BuffersLength() {
		number := int(node.Buffers(i))
		if number >= len(d.buffers) {
			return format.Corruptf("a node has buffer number %d of %d", number, len(d.buffers))
		}
		if i == 0 { // most nodes have no more, and need no slice of their own
			t.Buffers = d.buffers[number : number+1 : number+1]
		} else {
			t.Buffers = append(t.Buffers, d.buffers[number])
		}
	}
	trees := d.trees.Make(node.ChildrenLength())
	t.Children = d.children.Make(len(trees))
	for i := range trees {
		var child fb.Node
		node.Children(&child, i)
		t.Children[i] = &trees[i]
		if err := d.decode(&trees[i], child); err != nil {
			return err
		}
	}
	return nil
}

// Encode returns the pieces that make the tree's segment when written end to end,
// and the alignment that the segment needs. Number gives each ID its position in
// the file's list. The pieces share the buffers' memory.
func (t *Tree) Encode(number func(format.WireID) uint16) (pieces [][]byte, align int, err error) {
	var buffers []Buffer
	b := flatbuffers.NewBuilder(256)
	root := t.encode(b, number, &buffers)

	const trailerAlign, maxAlign = 8, 256
	var zeros [maxAlign]byte
	size, align := 0, trailerAlign
	spans := make([]bufferSpan, len(buffers))
	for i, buffer := range buffers {
		a := max(1, buffer.Align)
		if a > maxAlign || a&(a-1) != 0 {
			return nil, 0, format.Invalidf("a buffer of %s cannot be aligned to %d", t.ID, a)
		}
		spans[i] = bufferSpan{-size & (a - 1), a, len(buffer.Bytes)}
		pieces = append(pieces, zeros[:spans[i].padding], buffer.Bytes)
		size, align = size+spans[i].padding+len(buffer.Bytes), max(align, a)
	}
	list := fb.Vector(b, spans, 8, 4, func(s bufferSpan) {
		fb.CreateBufferSpan(b, uint16(s.padding), uint8(bits.TrailingZeros(uint(s.align))), 0, uint32(s.length))
	})
	fb.TrailerStart(b)
	fb.TrailerAddRoot(b, root)
	fb.TrailerAddBuffers(b, list)
	b.Finish(fb.TrailerEnd(b))
	trailer := b.FinishedBytes()
	if len(buffers) > math.MaxUint16 || uint64(size)+uint64(len(trailer))+2*trailerAlign > math.MaxUint32 {
		return nil, 0, format.Limitf("a segment holds at most 4 GiB in 65,535 buffers, not %d bytes in %d", size, len(buffers))
	}
	return append(pieces, zeros[:-size&(trailerAlign-1)], trailer, binary.LittleEndian.AppendUint32(nil, uint32(len(trailer)))), align, nil
}

type bufferSpan struct{ padding, align, length int }

func (t *Tree) encode(b *flatbuffers.Builder, number func(format.WireID) uint16, all *[]Buffer) flatbuffers.UOffsetT {
	id, positions := number(t.ID), make([]uint16, len(t.Buffers))
	for i := range positions {
		positions[i] = uint16(len(*all) + i)
	}
	*all = append(*all, t.Buffers...)
	children := fb.Offsets(b, t.Children, func(child *Tree) flatbuffers.UOffsetT { return child.encode(b, number, all) })
	metadata := fb.Blob(b, t.Metadata)
	var buffers flatbuffers.UOffsetT
	if len(positions) > 0 {
		buffers = fb.Vector(b, positions, 2, 2, b.PrependUint16)
	}
	fb.NodeStart(b)
	fb.NodeAddMetadata(b, metadata)
	fb.NodeAddChildren(b, children)
	fb.NodeAddBuffers(b, buffers)
	fb.NodeAddId(b, id)
	return fb.NodeEnd(b)
}
