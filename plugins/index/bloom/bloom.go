// Package bloom is the index "bloom": a Bloom filter for each zone, for = and IN on any dtype
// that has equality, and for the elements of lists and the values of maps.
//
// A value sets 12 bits in one block of 64 bytes. Its hash picks one of several stripes, and each
// stripe holds a share of the blocks of every zone, so a probe reads one stripe for all the zones.
//
//	vortexgo.bloom
//	  stripes   each has, for each zone in turn, that zone's number of blocks
//	  widths    u32 for each zone: its blocks in one stripe
//	  stripes   u32: their number
//	  contents  u8: 1 if the values are there, plus 2 if their members are
//
// hash.go defines the hashes, which are a part of the format.
package bloom

import (
	"encoding/binary"
	"math/bits"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/registry"
)

const id format.IndexID = "vortexgo.bloom"

// Plugin returns the prober and the index "bloom".
func Plugin() registry.Plugin {
	return registry.Plugin{
		Name:         "index/bloom",
		IndexReaders: []registry.IndexReader{{ID: id, Probe: probe}},
		IndexWriters: []registry.IndexWriter{{Name: "bloom", ID: id, New: newBuilder}},
	}
}

const (
	blockLen = 64
	// bitsPerValue makes about one zone in 15,000 a false hit.
	bitsPerValue = 23
)

// contents says which hashes a part has.
type contents uint8

const (
	hasValues contents = 1 << iota
	hasMembers
)

// memberType returns the dtype of the elements of a list or of the values of a map.
func memberType(dt dtype.DType) (_ dtype.DType, ok bool) {
	switch dt.Kind() {
	case dtype.KindList, dtype.KindFixedSizeList:
		return dt.Elem(), true
	case dtype.KindMap:
		return dt.Elem().Fields()[1].DType, true
	default:
		return dt, false
	}
}

// pick maps 32 bits evenly to the numbers below n.
func pick(word uint32, n int) int {
	high, _ := bits.Mul64(uint64(word)<<32, uint64(n))
	return int(high)
}

func stripeOf(hash uint64, stripes int) int { return pick(uint32(hash>>32), stripes) }

// blockOf returns the block of a hash among a zone's share of its stripe.
func blockOf(hash uint64, share []byte) *[blockLen]byte {
	return (*[blockLen]byte)(share[pick(uint32(hash), len(share)/blockLen)*blockLen:])
}

// pattern is the bits that a value sets in its block.
type pattern [blockLen / 8]uint64

func patternOf(hash uint64) (p pattern) {
	first := mix(hash)
	second := mix(first)
	for range 6 {
		p[first>>6&7] |= 1 << (first & 63)
		p[second>>6&7] |= 1 << (second & 63)
		first, second = first>>9, second>>9
	}
	return p
}

func (p *pattern) addTo(block *[blockLen]byte) {
	for i, word := range p {
		binary.LittleEndian.PutUint64(block[8*i:], binary.LittleEndian.Uint64(block[8*i:])|word)
	}
}

func (p *pattern) isIn(block *[blockLen]byte) bool {
	var missing uint64
	for i, word := range p {
		missing |= word &^ binary.LittleEndian.Uint64(block[8*i:])
	}
	return missing == 0
}
