package pco

import "math/bits"

const (
	maxTableLog = 14
	// lanes is the count of tANS states that take turns over a stream.
	lanes = 4
)

// spreadBins returns the bin that owns each tANS state. The format fixes this order.
func spreadBins(bins []bin, tableLog uint) []uint16 {
	size := uint32(1) << tableLog
	owners := make([]uint16, size)
	stride, state := 3*size/5|1, uint32(0)
	for i, b := range bins {
		for range b.weight {
			owners[state] = uint16(i)
			state = (state + stride) & (size - 1)
		}
	}
	return owners
}

// ansNode is what the decoder does in one state. The assembly depends on the layout:
//
//	bits 0-7    how many bits to read
//	bits 8-15   the width of the bin's offsets
//	bits 16-31  the next state, before the bits read are added
type ansNode uint32

func (n ansNode) codeBits() uint    { return uint(n & 63) }
func (n ansNode) offsetBits() uint8 { return uint8(n >> 8) }

// next returns the state that follows when the stream continues with word.
func (n ansNode) next(word uint64) uint32 { return uint32(n>>16) + uint32(word)&(1<<(n&31)-1) }

// ansTable maps each state to its node and its bin's lower bound. No node leads outside the table, whatever is read.
type ansTable struct {
	nodes  []ansNode
	lowers []uint64
}

func newANSTable(bins []bin, tableLog uint) ansTable {
	size := uint32(1) << tableLog
	t := ansTable{make([]ansNode, size), make([]uint64, size)}
	seen := make([]uint32, len(bins))
	for state, owner := range spreadBins(bins, tableLog) {
		b := &bins[owner]
		x := b.weight + seen[owner]
		seen[owner]++
		codeBits := uint32(tableLog+1) - uint32(bits.Len32(x))
		t.nodes[state] = ansNode(codeBits | uint32(b.offsetBits)<<8 | (x<<(codeBits&31)-size)<<16)
		t.lowers[state] = b.lower
	}
	return t
}

// ansEncoder runs an ansTable backwards. Its states are those of the table plus the table's size.
type ansEncoder struct {
	rules []ansRule
	next  []uint16 // the states of each bin in turn
}

type ansRule struct {
	bitsBias uint32 // (state + bitsBias) >> 16 is how many bits to emit
	nextBias uint32 // what remains of the state, plus this, indexes next
}

func newANSEncoder(bins []bin, tableLog uint) ansEncoder {
	size := 1 << tableLog
	e := ansEncoder{make([]ansRule, len(bins)), make([]uint16, size)}
	slots := make([]uint32, len(bins))
	var start uint32
	for i, b := range bins {
		most := uint32(tableLog+1) - uint32(bits.Len32(b.weight))
		e.rules[i] = ansRule{bitsBias: most<<16 - b.weight<<most, nextBias: start - b.weight}
		slots[i] = start
		start += b.weight
	}
	for state, owner := range spreadBins(bins, tableLog) {
		e.next[slots[owner]] = uint16(size + state)
		slots[owner]++
	}
	return e
}

// ansCode is the bits that one latent emits, above a byte that counts them.
type ansCode uint32

// encode fills codes for the bins of a page's latents and returns the states from which the decoder starts.
func (e *ansEncoder) encode(codes []ansCode, symbols []uint16) (states [lanes]uint32) {
	rules, next := e.rules, e.next
	size := uint32(len(next))
	states = [lanes]uint32{size, size, size, size}
	codes = codes[:len(symbols)]
	for i := len(symbols) - 1; i >= 0; i-- {
		rule, state := rules[symbols[i]], states[i&(lanes-1)]
		n := (state + rule.bitsBias) >> 16 & 31
		kept := state >> n
		codes[i] = ansCode((state-kept<<n)<<8 | n)
		states[i&(lanes-1)] = uint32(next[kept+rule.nextBias])
	}
	for i := range states {
		states[i] -= size
	}
	return states
}
