// Package pco reads and writes the wrapped format of Pcodec, a codec for columns of numbers.
//
// The container (here, a Vortex array) keeps three kinds of byte strings and the count of values in each page:
//
//	header  the format version
//	chunk   mode | delta encoding | for each stream: tANS table size, bins (weight, lower bound, offset width)
//	page    for each stream: delta state, four tANS states | batches of 256 values
//	batch   for each stream: the tANS code of each latent's bin, then each latent's offset in its bin
//
// A latent is an unsigned integer. The mode splits each number into a primary latent and perhaps a secondary one; the
// delta encoding replaces latents with their differences from a prediction, and may add a stream of lookbacks, which
// comes first. All fields are packed from the least significant bit. Pages decode independently of one another.
//
// Numbers cross this package's boundary as little-endian bytes. Inside it, latents of every width are held in uint64s,
// so that one set of kernels serves all types. While decoding, the bits above the width hold junk.
package pco

import (
	"errors"
	"fmt"
)

// ErrCorrupt is wrapped by every error that damaged or unknown input causes.
var ErrCorrupt = errors.New("corrupt pco data")

func corruptf(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrCorrupt, fmt.Sprintf(format, args...))
}

const (
	// MaxChunkValues is the most values that Vortex allows in a chunk.
	MaxChunkValues = 1 << 18
	// PageValues is the count of values that Encode puts in each page but the last.
	PageValues = 8192

	batchSize = 256
)

// Version is a major version of the format. Minor versions only add variants, which are refused where they are met.
type Version uint8

const (
	versionDeltaVariants Version = 3 // the version of pco 0.4, and the oldest that Vortex has written
	versionMinorByte     Version = 4
	newestVersion                = versionMinorByte
)

// Header returns the header that goes with the chunks of Encode. Every Vortex release that has pco reads this version.
func Header() []byte { return []byte{byte(versionDeltaVariants)} }

// ParseHeader returns the format version that a header declares.
func ParseHeader(header []byte) (Version, error) {
	if len(header) == 0 {
		return 0, corruptf("empty header")
	}
	v := Version(header[0])
	if v < versionDeltaVariants || v > newestVersion {
		return 0, corruptf("format version %d is outside %d to %d", v, versionDeltaVariants, newestVersion)
	}
	if v >= versionMinorByte && len(header) < 2 {
		return 0, corruptf("header lacks the minor version")
	}
	return v, nil
}
