package onpair

import (
	"math/bits"
	"slices"

	"github.com/vortex/vortex/internal/codec/textrows"
)

// A sieve passes the codes of all tokens that can hold one chosen byte of a needle, and few others.
// Each match has such a token, so a search need only look around the codes that pass.
type sieve struct {
	// groups has a table for each nibble of a code. A code passes if its four entries share a bit.
	groups [4][16]uint8
	// position is that of the byte in the needle.
	position int
}

const (
	// sampledCodes is how many codes a sieve is tried on.
	sampledCodes = 2 << 10
	// Looking around a code takes as long as stepping through about this many.
	lookingCost = 20
)

// newSieve returns the sieve for the byte that fewest tokens can hold, or nil if it passes too much of sample.
func (f *Finder) newSieve(sample []uint16) *sieve {
	// Few tokens can be in a match. Listing them first spares the loops below a branch that is hard to predict.
	codes, n := make([]uint16, len(f.steps)), 0
	for code, step := range f.steps {
		codes[n] = uint16(code)
		n += int(min(step.Ends(f.length), 1))
	}
	codes = codes[:n]
	var holders [textrows.MaxNeedle]int
	for _, code := range codes {
		for held := f.steps[code].Holds(f.length); held != 0; held &= held - 1 {
			holders[63-bits.TrailingZeros64(held)]++
		}
	}
	fewest := slices.Min(holders[:f.length])
	s := &sieve{position: slices.Index(holders[:], fewest)}
	bit := uint64(1) << (63 - s.position)
	codes = slices.DeleteFunc(codes, func(code uint16) bool { return f.steps[code].Holds(f.length)&bit == 0 })
	s.admit(codes)

	var marks [sampledCodes / 8]byte
	s.mark(marks[:], sample)
	passed := 0
	for _, eight := range marks {
		passed += bits.OnesCount8(eight)
	}
	if passed*lookingCost > len(sample) {
		return nil
	}
	return s
}

// admit makes ascending codes pass. Those that differ only in the last nibble share a bit at no cost.
func (s *sieve) admit(codes []uint16) {
	startsRun := func(i int) bool { return i == 0 || codes[i]>>4 != codes[i-1]>>4 }
	runs := 0
	for i := range codes {
		if startsRun(i) {
			runs++
		}
	}
	run := -1
	for i, code := range codes {
		if startsRun(i) {
			run++
		}
		for nibble := range s.groups {
			s.groups[nibble][code>>(4*nibble)&15] |= 1 << (8 * run / runs)
		}
	}
}

// markGo gives each code a bit in marks that is set if it passes. The first of each eight has the most significant.
func (s *sieve) markGo(marks []byte, codes []uint16) {
	clear(marks[:(len(codes)+7)/8])
	for i, code := range codes {
		if s.groups[0][code&15]&s.groups[1][code>>4&15]&s.groups[2][code>>8&15]&s.groups[3][code>>12] != 0 {
			marks[i/8] |= 0x80 >> (i % 8)
		}
	}
}
