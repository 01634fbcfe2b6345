package container

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"slices"

	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/codec/fb"
)

// postscript locates the parts of the footer. A part that is absent has no length.
type postscript struct {
	dtype, layout, statistics, directory Span
	entries                              []Entry
	// offset is where the postscript itself starts, or its seal if it has one.
	offset int64
}

// parts returns the four tables, in the order of their checksums.
func (p *postscript) parts() []*Span {
	return []*Span{&p.dtype, &p.layout, &p.statistics, &p.directory}
}

var partNames = [...]string{"the dtype", "the layout", "the statistics", "the directory"}

func (p *postscript) entry(key string) *Span {
	if i := slices.IndexFunc(p.entries, func(e Entry) bool { return e.Key == key }); i >= 0 {
		return &p.entries[i].Span
	}
	return nil
}

// Diagnose returns the error for a file that does not end as Vortex files do, given its first bytes.
func Diagnose(head []byte) error {
	for magic, name := range map[string]string{"PAR1": "a Parquet file", "ARROW1": "an Arrow IPC file"} {
		if bytes.HasPrefix(head, []byte(magic)) {
			return fmt.Errorf("%w: this is %s; run vortex convert", format.ErrNotVortex, name)
		}
	}
	switch {
	case len(head) == 0:
		return fmt.Errorf("%w: it is empty", format.ErrNotVortex)
	case bytes.HasPrefix(head, []byte(Magic)) || bytes.HasPrefix([]byte(Magic), head):
		return format.Corruptf("the file is cut short, or its end is damaged")
	}
	return format.ErrNotVortex
}

// HasEnd reports whether tail ends as a Vortex file does.
func HasEnd(tail []byte) bool {
	return len(tail) >= len(Magic)+endLen && bytes.HasSuffix(tail, []byte(Magic))
}

func decodePostscript(tail []byte, size int64, verify bool) (*postscript, error) {
	end := len(tail) - endLen
	if v := binary.LittleEndian.Uint16(tail[end:]); v != version {
		return nil, format.Unsupportedf("file format version %d", v)
	}
	start := end - int(binary.LittleEndian.Uint16(tail[end+2:]))
	if start < 0 {
		return nil, format.Corruptf("the postscript is longer than the file")
	}
	if err := checkSeal(tail[:start], tail[start:end]); err != nil && verify {
		return nil, err
	}
	const depth = 4
	if err := fb.Verify(tail[start:end], fb.PostscriptSchema, depth); err != nil {
		return nil, fmt.Errorf("postscript: %w", err)
	}
	stored := fb.GetRootAsPostscript(tail[start:end], 0)
	p := &postscript{
		decodeSpan(stored.Type(nil)), decodeSpan(stored.Layout(nil)), decodeSpan(stored.Statistics(nil)), decodeSpan(stored.Directory(nil)),
		make([]Entry, stored.EntriesLength()), size - int64(len(tail)-start),
	}
	if endsInSeal(tail[:start]) {
		p.offset -= int64(sealLen)
	}
	spans := p.parts()
	for i := range p.entries {
		var e fb.Entry
		stored.Entries(&e, i)
		p.entries[i] = Entry{string(e.Key()), decodeSpan(e.Span(nil))}
		spans = append(spans, &p.entries[i].Span)
	}
	for _, s := range spans {
		if err := s.within(size); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func decodeSpan(s *fb.Span) Span {
	if s == nil {
		return Span{}
	}
	var codec uint8
	if c := s.Codec(nil); c != nil {
		codec = c.Id()
	}
	return newSpan(s.Offset(), s.Length(), s.AlignLog2(), codec, s.Cipher(nil) != nil)
}

func newSpan(offset uint64, length uint32, alignLog2, codec uint8, encrypted bool) Span {
	s := Span{Offset: int64(min(offset, math.MaxInt64/2)), Length: int(length), Align: 1 << min(alignLog2, 16)}
	if encrypted {
		s.Codec = "encryption"
	} else if codec != 0 {
		s.Codec = wire.CodecName(codec)
	}
	return s
}

func (s Span) within(size int64) error {
	if s.Length < 0 || s.End() > size {
		return format.Corruptf("a part of the file ends at byte %d of %d", s.End(), size)
	}
	return nil
}

// Readable returns an error if the span's bytes are compressed or encrypted.
func (s Span) Readable() error {
	if s.Codec != "" {
		return format.Unsupportedf("bytes %d to %d are stored with %s", s.Offset, s.End(), s.Codec)
	}
	return nil
}

func alignLog2(s Span) uint8 { return uint8(bits.TrailingZeros(uint(max(1, s.Align)))) }

func (p *postscript) encode() []byte {
	b := flatbuffers.NewBuilder(256)
	span := func(s Span) flatbuffers.UOffsetT {
		fb.SpanStart(b)
		fb.SpanAddOffset(b, uint64(s.Offset))
		fb.SpanAddLength(b, uint32(s.Length))
		fb.SpanAddAlignLog2(b, alignLog2(s))
		return fb.SpanEnd(b)
	}
	entries := fb.Offsets(b, p.entries, func(e Entry) flatbuffers.UOffsetT {
		key, at := b.CreateString(e.Key), span(e.Span)
		fb.EntryStart(b)
		fb.EntryAddKey(b, key)
		fb.EntryAddSpan(b, at)
		return fb.EntryEnd(b)
	})
	var parts [len(partNames)]flatbuffers.UOffsetT
	for i, s := range p.parts() {
		if s.Length > 0 {
			parts[i] = span(*s)
		}
	}
	fb.PostscriptStart(b)
	fb.PostscriptAddType(b, parts[0])
	fb.PostscriptAddLayout(b, parts[1])
	fb.PostscriptAddStatistics(b, parts[2])
	fb.PostscriptAddDirectory(b, parts[3])
	fb.PostscriptAddEntries(b, entries)
	b.Finish(fb.PostscriptEnd(b))
	return b.FinishedBytes()
}
