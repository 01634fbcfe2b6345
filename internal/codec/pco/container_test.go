package pco

import (
	"encoding/binary"
	"slices"
)

var typeNames = map[string]Type{
	"u8": Uint8, "u16": Uint16, "u32": Uint32, "u64": Uint64, "i8": Int8, "i16": Int16, "i32": Int32, "i64": Int64,
	"f16": Float16, "f32": Float32, "f64": Float64,
}

// container stands in for a Vortex array. As bytes, it is the header, then for each chunk its metadata and its count
// of pages, then for each page its count of values and its data. Counts are uint32s, and one precedes each byte string.
type container struct {
	header []byte
	chunks []EncodedChunk
}

func (c container) marshal() []byte {
	var out []byte
	count := func(n int) { out = binary.LittleEndian.AppendUint32(out, uint32(n)) }
	text := func(b []byte) { count(len(b)); out = append(out, b...) }
	text(c.header)
	for _, chunk := range c.chunks {
		text(chunk.Meta)
		count(len(chunk.Pages))
		for _, page := range chunk.Pages {
			count(page.Count)
			text(page.Data)
		}
	}
	return out
}

func unmarshal(src []byte) container {
	count := func() int { n := binary.LittleEndian.Uint32(src); src = src[4:]; return int(n) }
	text := func() []byte { n := count(); b := src[:n:n]; src = src[n:]; return b }
	c := container{header: text()}
	for len(src) > 0 {
		chunk := EncodedChunk{Meta: text()}
		for range count() {
			chunk.Pages = append(chunk.Pages, Page{Count: count(), Data: text()})
		}
		c.chunks = append(c.chunks, chunk)
	}
	return c
}

// decode appends all the values to dst.
func (c container) decode(dst []byte, t Type) ([]byte, error) {
	version, err := ParseHeader(c.header)
	if err != nil {
		return nil, err
	}
	for _, encoded := range c.chunks {
		chunk, err := ParseChunk(version, t, encoded.Meta)
		if err != nil {
			return nil, err
		}
		for _, page := range encoded.Pages {
			start := len(dst)
			dst = slices.Grow(dst, page.Count*t.Size())[:start+page.Count*t.Size()]
			if err := chunk.DecodeRange(dst[start:], page.Data, page.Count, 0); err != nil {
				return nil, err
			}
		}
	}
	return dst, nil
}
