package container

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/internal/kernel"
)

// The checksums entry is a version byte and then CRC-32s, each a little-endian u32: of the
// dtype, layout, statistics and directory; of each other entry, in the postscript's order;
// of each segment; and last of the entry itself up to that point.
//
// The postscript, which says where that entry is, is covered by the seal just before it:
// its CRC-32 and then sealMark. Without the seal, damage could hide the entry.
const (
	checksumsVersion = 1
	sealMark         = "VXGOSUM1"
	sealLen          = 4 + len(sealMark)
)

// Sum returns the checksum of data. The IEEE polynomial is the one that Go computes fastest.
func Sum(data []byte) uint32 { return kernel.CRC32(0, data) }

// Check returns a [format.ErrChecksum] unless data is what was written to the span.
func (s Span) Check(data []byte) error { return s.CompareSum(Sum(data)) }

// CompareSum is [Span.Check] for the checksum of the data.
func (s Span) CompareSum(sum uint32) error {
	if sum != s.Sum {
		return fmt.Errorf("%w in bytes %d to %d", format.ErrChecksum, s.Offset, s.End())
	}
	return nil
}

func encodeChecksums(spans []*Span) []byte {
	entry := []byte{checksumsVersion}
	for _, s := range spans {
		entry = binary.LittleEndian.AppendUint32(entry, s.Sum)
	}
	return binary.LittleEndian.AppendUint32(entry, Sum(entry))
}

// decodeChecksums returns the sums in an entry, or nil if it is of a version that we do not know.
func decodeChecksums(entry []byte) (sums []uint32, err error) {
	end := len(entry) - 4
	if end < 1 || Sum(entry[:end]) != binary.LittleEndian.Uint32(entry[end:]) {
		return nil, fmt.Errorf("%w in the list of checksums", format.ErrChecksum)
	}
	if entry[0] != checksumsVersion {
		return nil, nil
	}
	sums = make([]uint32, (end-1)/4)
	_, err = binary.Decode(entry[1:end], binary.LittleEndian, sums)
	return sums, err
}

func seal(postscript []byte) []byte {
	return append(binary.LittleEndian.AppendUint32(nil, Sum(postscript)), sealMark...)
}

func endsInSeal(before []byte) bool {
	return len(before) >= sealLen && bytes.HasSuffix(before, []byte(sealMark))
}

// checkSeal verifies the postscript, if the bytes before it end in a seal.
func checkSeal(before, postscript []byte) error {
	if endsInSeal(before) && !bytes.HasSuffix(before, seal(postscript)) {
		return fmt.Errorf("%w in the postscript", format.ErrChecksum)
	}
	return nil
}
