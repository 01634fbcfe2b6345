package kernel

import "hash/crc32"

// CRC32 continues the IEEE checksum sum, which starts at 0, over data.
func CRC32(sum uint32, data []byte) uint32 {
	sum, done := crc32Vector(sum, data)
	return crc32.Update(sum, crc32.IEEETable, data[done:])
}
