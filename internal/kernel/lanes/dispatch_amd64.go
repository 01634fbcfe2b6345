//go:build !purego

package lanes

import "github.com/vortex/vortex/internal/kernel/tier"

func unpackVector(dst, packed []byte, blocks, width, bits int, base uint64) bool {
	switch {
	case tier.Current == tier.Plain:
		return false
	case tier.Current == tier.AVX512 && width > 1:
		unpackAVX512(dst, packed, blocks, width, bits, base)
	default:
		unpackAVX2(dst, packed, blocks, width, bits, base)
	}
	return true
}

func packVector(dst, src []byte, blocks, width, bits int, base uint64) bool {
	if tier.Current == tier.Plain {
		return false
	}
	packAVX2(dst, src, blocks, width, bits, -base)
	return true
}
