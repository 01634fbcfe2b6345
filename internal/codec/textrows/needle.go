package textrows

// MaxNeedle is how many bytes of a needle fit in a State, beside the 15 bits
// that a match can travel within a token and the 6 that hold a token's length.
const MaxNeedle = 64 - 15 - 6

// A Needle finds a substring by the shift-or method, extended so that one shift
// and one OR consume a token of up to 16 bytes.
type Needle struct {
	// mismatch has bit 63-i set for each byte that is not the needle's ith.
	mismatch [256]uint64
	// found covers the bits in which a completed match can lie.
	found State
}

// A State has bit 63-i clear if the text so far ends with the needle's first
// i+1 bytes.
type State uint64

// Start is the State before any text.
const Start = ^State(0)

// A Step is the effect of one token on a State: its mismatches in the high
// bits and its length in the low six. The zero Step is an empty token.
type Step uint64

// NewNeedle returns a matcher for the first MaxNeedle bytes of a needle that is
// not empty.
func NewNeedle(needle []byte) *Needle {
	needle = needle[:min(len(needle), MaxNeedle)]
	n := &Needle{found: 0xffff << (64 - 15 - len(needle))}
	for b := range n.mismatch {
		n.mismatch[b] = ^uint64(0) << (64 - len(needle))
	}
	for i, b := range needle {
		n.mismatch[b] &^= 1 << (63 - i)
	}
	return n
}

// Step returns the effect of a token of at most 16 bytes.
func (n *Needle) Step(token []byte) Step {
	var mismatches uint64
	for _, b := range token {
		mismatches = mismatches>>1 | n.mismatch[b]
	}
	return Step(mismatches | uint64(len(token)))
}

// PaddedStep is [Needle.Step] for a token of 1 to 16 bytes at the start of padded.
// It does more work, but no branch depends on the length.
func (n *Needle) PaddedStep(padded *[16]byte, length int) Step {
	var after [16]uint64
	var mismatches uint64
	for i := 0; i < len(padded); i += 4 {
		a := mismatches>>1 | n.mismatch[padded[i]]
		b := a>>1 | n.mismatch[padded[i+1]]
		c := b>>1 | n.mismatch[padded[i+2]]
		mismatches = c>>1 | n.mismatch[padded[i+3]]
		after[i], after[i+1], after[i+2], after[i+3] = a, b, c, mismatches
	}
	return Step(after[(length-1)&15] | uint64(length))
}

// Forgetting returns a step that also clears the matches that earlier tokens completed, so that each is reached once.
func (n *Needle) Forgetting(s Step) Step { return s | Step(n.found>>(s&63))&^63 }

// Len returns the length of the token.
func (s Step) Len() int { return int(s & 63) }

// Ends returns where in a needle of n bytes a match can be as the token ends: bit 63-i for byte i, which may be past the last.
func (s Step) Ends(n int) uint64 { return ^uint64(s) &^ (1<<((65-n-s.Len())&63) - 1) }

// Holds returns which bytes of a needle of n bytes a match can have within the token: bit 63-i for byte i.
func (s Step) Holds(n int) (held uint64) {
	for ends := s.Ends(n); ends != 0; ends &= ends - 1 {
		held |= (1<<s.Len() - 1) * (ends & -ends)
	}
	return held &^ (1<<((64-n)&63) - 1)
}

// HoldsBetween reports whether a match can have the needle's byte at position within the token, if it is between the two others.
func (s Step) HoldsBetween(before, after Step, position int, goal State) bool {
	within := ^(^uint64(0) >> s.Len()) >> (position & 63)
	ends := within &^ uint64(State(before).Next(s))
	return ends&uint64(goal)|ends>>after.Len()&^uint64(after) != 0
}

// Goal returns the argument for [State.Reached].
func (n *Needle) Goal() State { return n.found }

// Next returns the state after a token.
func (s State) Next(token Step) State { return s>>(token&63) | State(token) }

// Reached reports whether the needle has occurred. It must be asked after every
// token, since a State forgets.
func (s State) Reached(goal State) bool { return s&goal != goal }

// ClearBitmap zeroes the bits of a bitmap for so many rows, up to a whole byte.
func ClearBitmap(bitmap []byte, rows int) { clear(bitmap[:(rows+7)/8]) }

// SetBit sets the bit for a row; the least significant bit comes first.
func SetBit(bitmap []byte, row int) { bitmap[row>>3] |= 1 << (row & 7) }
