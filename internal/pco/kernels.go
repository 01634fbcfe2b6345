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
	var word uint64
	for i := uint(from); i < uint(n); i++ {
		if i%lanes == 0 {
			word = peek(src, pos)
		}
		state := states[i%lanes]
		node := nodes[state]
		b.latents[i%batchSize], b.offsetBits[i%batchSize] = lowers[state], node.offsetBits()
		states[i%lanes] = node.next(word)
		word >>= node.codeBits()
		pos += node.codeBits()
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
