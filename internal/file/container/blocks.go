package container

import (
	"encoding/binary"
	"fmt"
	"unsafe"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/internal/kernel"
)

// A segment is cut into blocks, so that a part of it can be read and verified alone. Right after a long
// segment come its block checksums, a u32 for each block but the last: the CRC-32 of the segment up to
// the end of that block. The segment's own checksum is the last of the series.
//
// Since each sum continues the one before, any run of blocks is verified in one pass, and damage to a
// sum fails the reads that use it.
const (
	// BlockLen is the bytes in each block but the last.
	BlockLen = 4 << 10
	// wholeLen is the longest segment that is as quick to read whole.
	wholeLen = 4 * BlockLen
)

// Blocks returns the number of blocks in a segment of the given length.
func Blocks(length int) int { return (length + BlockLen - 1) / BlockLen }

// BlockSumsLen returns the bytes that the block checksums of a segment take.
func BlockSumsLen(length int) int {
	if length <= wholeLen {
		return 0
	}
	return 4 * (Blocks(length) - 1)
}

// AppendBlockSums appends the block checksums of segment to dst, and also returns the checksum of the whole.
func AppendBlockSums(dst, segment []byte) (_ []byte, whole uint32) {
	for range BlockSumsLen(len(segment)) / 4 {
		whole = kernel.CRC32(whole, segment[:BlockLen])
		dst, segment = binary.LittleEndian.AppendUint32(dst, whole), segment[BlockLen:]
	}
	return dst, kernel.CRC32(whole, segment)
}

// CheckBlocks returns a [format.ErrChecksum] unless data, whole blocks from the given one on, is what was written.
func (s Span) CheckBlocks(sums []byte, first int, data []byte) error {
	sumBefore := func(block int) uint32 {
		switch {
		case block == 0:
			return 0
		case block > len(sums)/4:
			return s.Sum
		}
		return binary.LittleEndian.Uint32(sums[4*(block-1):])
	}
	if kernel.CRC32(sumBefore(first), data) != sumBefore(first+Blocks(len(data))) {
		start := s.Offset + int64(first*BlockLen)
		return fmt.Errorf("%w in bytes %d to %d", format.ErrChecksum, start, start+int64(len(data)))
	}
	return nil
}

// OffsetIn returns where part starts within whole, if it is a slice of it and not empty.
func OffsetIn(whole, part []byte) (offset int, ok bool) {
	// For other memory the difference is out of bounds, or wraps.
	difference := uintptr(unsafe.Pointer(unsafe.SliceData(part))) - uintptr(unsafe.Pointer(unsafe.SliceData(whole)))
	return int(difference), len(part) > 0 && difference < uintptr(len(whole))
}
