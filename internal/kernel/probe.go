package kernel

import "math/bits"

// Seeds make a hash of keys of 16 bytes.
type Seeds struct{ First, Second uint64 }

// Hash returns 32 bits.
func (s Seeds) Hash(key [2]uint64) uint64 {
	return Mix(key[0]^s.First, key[1]^s.Second) * s.First >> 32
}

// Mix folds the product of two words.
func Mix(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	return hi ^ lo
}

// Probe looks for 1 to 64 keys in the first slots that their hashes lead to, and returns a bit for each that is there.
// Those get their places in known as codes. Slots are a power of two, and each is 0 or a place in known plus one.
// Known is not empty.
func Probe(codes []uint32, keys, known [][2]uint64, slots []uint32, s Seeds) (found uint64) {
	codes = first(codes, len(keys))
	if found, ok := probeVector(codes, keys, known, slots, s); ok {
		return found
	}
	for i, key := range keys {
		codes[i] = max(slots[s.Hash(key)&uint64(len(slots)-1)], 1) - 1
	}
	for i, code := range codes {
		differs := (known[code][0] ^ keys[i][0]) | (known[code][1] ^ keys[i][1])
		found |= ^(differs | -differs) >> 63 << (i & 63)
	}
	return found
}
