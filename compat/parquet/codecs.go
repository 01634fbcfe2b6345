package parquet

import (
	"encoding/binary"

	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/pierrec/lz4/v4"
)

// arrow-go finds a codec in one table for the whole process. Ours go there under numbers that no
// file has, so that other users of arrow-go see no change, and a footer is restated to name them.
const ownCodecs = 0x7600

func init() {
	c := compress.Codecs
	for _, number := range []compress.Compression{c.Snappy, c.Gzip, c.Brotli, c.Zstd, c.Lz4Raw} {
		if codec, err := compress.GetCodec(number); err == nil {
			compress.RegisterCodec(ownCodecs+number, pageCodec{Codec: codec})
		}
	}
	if codec, err := compress.GetCodec(c.Lz4Raw); err == nil {
		compress.RegisterCodec(ownCodecs+c.Lz4, pageCodec{Codec: codec, hadoop: true})
	}
}

// ownCodec returns the number of our codec for a stored one, if we have one.
func ownCodec[T ~int64 | ~int32](stored T) T {
	if _, err := compress.GetCodec(compress.Compression(ownCodecs + stored)); err != nil {
		return stored
	}
	return ownCodecs + stored
}

// pageCodec decodes what arrow-go's own codec does not.
type pageCodec struct {
	compress.Codec
	// hadoop says that the blocks may be in Hadoop's frames.
	hadoop bool
}

// DecodeWithError is given room for just what the page's header promises.
func (c pageCodec) DecodeWithError(dst, src []byte) ([]byte, error) {
	// A page of only nulls has no values, and writers do not compress nothing.
	if len(src) == 0 {
		return dst[:0], nil
	}
	if c.hadoop && decodeHadoop(dst, src) {
		return dst, nil
	}
	return compress.Decode(c.Codec, dst, src)
}

// decodeHadoop reports whether src is frames that fill dst: each its two lengths, and an LZ4 block.
func decodeHadoop(dst, src []byte) bool {
	const header = 8
	for len(src) >= header {
		plain, packed := int64(binary.BigEndian.Uint32(src)), int64(binary.BigEndian.Uint32(src[4:]))
		if src = src[header:]; plain > int64(len(dst)) || packed > int64(len(src)) {
			return false
		}
		if n, err := lz4.UncompressBlock(src[:packed], dst[:plain]); err != nil || int64(n) != plain {
			return false
		}
		dst, src = dst[plain:], src[packed:]
	}
	return len(src) == 0 && len(dst) == 0
}
