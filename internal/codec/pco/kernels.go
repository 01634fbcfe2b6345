package pco

import "encoding/binary"

// These are the decoder's inner loops in plain Go. Where there is assembly, they finish what does not fill a vector.
// Positions are in bits, and src holds the longest possible batch plus readSlack.

// peek returns at least maxWordBits bits from pos.
func peek(src []byte, pos uint) uint64 {
	return binary.LittleEndian.Uint64(src[pos/8:pos/8+8]) >> (pos % 8)
}

// readBinsGo decodes the bins of latents from to n, where from is a multiple of lanes, and returns the new position.
func readBinsGo(b *batch, from, n int, t *ansTable, states *[lanes]uint32, src []byte, pos uint) uint {
	nodes := t.nodes
	lowers := t.lowers[:len(nodes)]
	step := func(i uint, state uint32, word uint64) (uint32, uint64) {
		node := nodes[state]
		b.latents[i%batchSize], b.offsetBits[i%batchSize] = lowers[state], node.offsetBits()
		pos += node.codeBits()
		return node.next(word), word >> node.codeBits()
	}
	i := uint(from)
	s0, s1, s2, s3 := states[0], states[1], states[2], states[3]
	for ; i+lanes <= uint(n); i += lanes {
		word := peek(src, pos)
		s0, word = step(i, s0, word)
		s1, word = step(i+1, s1, word)
		s2, word = step(i+2, s2, word)
		s3, _ = step(i+3, s3, word)
	}
	*states = [lanes]uint32{s0, s1, s2, s3}
	for ; i < uint(n); i++ {
		states[i%lanes], _ = step(i, states[i%lanes], peek(src, pos))
	}
	return pos
}

// readOffsetsGo adds their offsets to the lower bounds from to n in bins, and returns the new position.
func readOffsetsGo(dst *[batchSize]uint64, bins *batch, from, n int, src []byte, pos uint) uint {
	for i := uint(from); i < uint(n); i++ {
		bits := uint(bins.offsetBits[i%batchSize])
		offset := peek(src, pos)
		if bits <= maxWordBits {
			offset &= 1<<(bits&63) - 1
		} else {
			offset = (offset&(1<<32-1) | peek(src, pos+32)<<32) & width(bits).mask()
		}
		dst[i%batchSize] = bins.latents[i%batchSize] + offset
		pos += bits
	}
	return pos
}

// runningSumGo replaces each latent with sum plus the latents before it, and returns the total.
func runningSumGo(latents []uint64, sum uint64) uint64 {
	for i, x := range latents {
		latents[i] = sum
		sum += x
	}
	return sum
}

func multiplyAddGo(primary, secondary []uint64, base uint64) {
	secondary = secondary[:len(primary)]
	for i, p := range primary {
		primary[i] = p*base + secondary[i]
	}
}

// storeNumbersGo undoes Type.loadLatents. It may overwrite latents.
func storeNumbersGo(dst []byte, latents []uint64, t Type) {
	if t.isFloat() {
		w := t.width()
		for i, x := range latents {
			latents[i] = w.unorderFloat(x)
		}
	}
	flip := t.signFlip()
	switch t.Size() {
	case 1:
		for i, x := range latents {
			dst[i] = byte(x ^ flip)
		}
	case 2:
		for i, x := range latents {
			binary.LittleEndian.PutUint16(dst[2*i:2*i+2], uint16(x^flip))
		}
	case 4:
		for i, x := range latents {
			binary.LittleEndian.PutUint32(dst[4*i:4*i+4], uint32(x^flip))
		}
	default:
		for i, x := range latents {
			binary.LittleEndian.PutUint64(dst[8*i:8*i+8], x^flip)
		}
	}
}
