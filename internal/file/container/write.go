package container

import (
	"encoding/binary"
	"math"
	"slices"

	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/internal/codec/fb"
)

// Numbering gives IDs their positions in a file's list, in order of first use.
type Numbering[T ~string] struct{ IDs []T }

// Number returns the position of id, adding it if it is new.
func (n *Numbering[T]) Number(id T) uint16 {
	i := slices.Index(n.IDs, id)
	if i < 0 {
		i, n.IDs = len(n.IDs), append(n.IDs, id)
	}
	return uint16(i)
}

// Value is a metadata entry to be written.
type Value struct {
	Key  string
	Data []byte
}

// Encode returns the end of a file whose segments stop at offset. It ignores f.Entries in favour of values.
func (f *Footer) Encode(offset int64, values []Value) ([]byte, error) {
	var out []byte
	add := func(data []byte) Span {
		const align = 8
		out = append(out, make([]byte, -(offset+int64(len(out)))&(align-1))...)
		s := Span{Offset: offset + int64(len(out)), Length: len(data), Align: align, Sum: Sum(data)}
		out = append(out, data...)
		return s
	}
	if f.FullDType != nil {
		values = append(slices.Clip(values), Value{DTypeKey, f.FullDType})
	}
	var p postscript
	for _, v := range values {
		if uint64(len(v.Data)) > math.MaxUint32 {
			return nil, format.Limitf("metadata %q has more than 4 GiB", v.Key)
		}
		p.entries = append(p.entries, Entry{v.Key, add(v.Data)})
	}
	layouts, layoutIDs, err := encodeLayout(f.Layout)
	if err != nil {
		return nil, err
	}
	directory := f.encodeDirectory(layoutIDs)
	p.dtype, p.layout, p.statistics, p.directory = add(f.DType), add(layouts), add(f.Statistics), add(directory)
	var checksums []byte
	if f.Checksummed {
		spans := p.parts()
		for i := range p.entries {
			spans = append(spans, &p.entries[i].Span)
		}
		for i := range f.Segments {
			spans = append(spans, &f.Segments[i])
		}
		checksums = encodeChecksums(spans)
		p.entries = append(p.entries, Entry{ChecksumsKey, add(checksums)})
	}
	if !f.Appendix.isEmpty() {
		out = append(out, f.Appendix.encode(binding(f.DType, layouts, directory, checksums))...)
	}
	encoded := p.encode()
	if f.Checksummed {
		out = append(out, seal(encoded)...)
	}
	out = binary.LittleEndian.AppendUint16(append(out, encoded...), version)
	return append(binary.LittleEndian.AppendUint16(out, uint16(len(encoded))), Magic...), nil
}

func encodeLayout(root *layout.Tree) ([]byte, []format.LayoutID, error) {
	b := flatbuffers.NewBuilder(1024)
	var ids Numbering[format.LayoutID]
	count := 0
	var encode func(t *layout.Tree) flatbuffers.UOffsetT
	encode = func(t *layout.Tree) flatbuffers.UOffsetT {
		count++
		children, metadata := fb.Offsets(b, t.Children, encode), fb.Blob(b, t.Metadata)
		var segments flatbuffers.UOffsetT
		if len(t.Segments) > 0 {
			segments = fb.Vector(b, t.Segments, 4, 4, b.PrependUint32)
		}
		fb.LayoutStart(b)
		fb.LayoutAddRows(b, uint64(t.Len))
		fb.LayoutAddMetadata(b, metadata)
		fb.LayoutAddChildren(b, children)
		fb.LayoutAddSegments(b, segments)
		fb.LayoutAddId(b, ids.Number(t.ID))
		return fb.LayoutEnd(b)
	}
	b.Finish(encode(root))
	if count > maxLayouts {
		return nil, nil, format.Limitf("Rust Vortex opens at most %d layouts, not %d: write several files, or larger chunks", maxLayouts, count)
	}
	return b.FinishedBytes(), ids.IDs, nil
}

func (f *Footer) encodeDirectory(layoutIDs []format.LayoutID) []byte {
	b := flatbuffers.NewBuilder(1024)
	arrays, layouts := encodeNames(b, f.ArrayIDs), encodeNames(b, layoutIDs)
	segments := fb.Vector(b, f.Segments, 16, 8, func(s Span) {
		fb.CreateSegmentSpan(b, uint64(s.Offset), uint32(s.Length), alignLog2(s), 0, 0)
	})
	fb.DirectoryStart(b)
	fb.DirectoryAddArrayIds(b, arrays)
	fb.DirectoryAddLayoutIds(b, layouts)
	fb.DirectoryAddSegments(b, segments)
	b.Finish(fb.DirectoryEnd(b))
	return b.FinishedBytes()
}

func encodeNames[T ~string](b *flatbuffers.Builder, ids []T) flatbuffers.UOffsetT {
	return fb.RequiredOffsets(b, ids, func(id T) flatbuffers.UOffsetT {
		name := b.CreateString(string(id))
		fb.NameStart(b)
		fb.NameAddId(b, name)
		return fb.NameEnd(b)
	})
}
