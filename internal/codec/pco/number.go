package pco

import (
	"encoding/binary"
	"math"
)

// Type is a type of number. The format does not record it: the container does.
type Type uint8

// The types of number.
const (
	Uint8 Type = iota
	Uint16
	Uint32
	Uint64
	Int8
	Int16
	Int32
	Int64
	Float16
	Float32
	Float64
)

// Size returns the bytes in one number.
func (t Type) Size() int {
	if t.isFloat() {
		return 2 << (t - Float16)
	}
	return 1 << (t % 4)
}

func (t Type) width() width  { return width(8 * t.Size()) }
func (t Type) isFloat() bool { return t >= Float16 }

// signFlip is what an integer is XORed with to order it as an unsigned one.
func (t Type) signFlip() uint64 {
	if t >= Int8 && t <= Int64 {
		return t.width().mid()
	}
	return 0
}

// mantissaBits counts the stored bits of a float's significand.
func (t Type) mantissaBits() uint {
	return [...]uint{10, 23, 52}[t-Float16]
}

// width is the count of bits in a latent.
type width uint

func (w width) mid() uint64  { return 1 << ((w - 1) & 63) }
func (w width) mask() uint64 { return w.mid()<<1 - 1 }

// orderFloat maps the bits of a float to a latent that sorts as the float does.
func (w width) orderFloat(bits uint64) uint64 {
	negative := -(bits >> ((w - 1) & 63) & 1)
	return (bits ^ (negative | w.mid())) & w.mask()
}

// unorderFloat undoes orderFloat, leaving junk above the width.
func (w width) unorderFloat(latent uint64) uint64 {
	negative := latent>>((w-1)&63)&1 - 1
	return latent ^ (negative | w.mid())
}

// float returns the value of a float's bits.
func (t Type) float(bits uint64) float64 {
	switch t {
	case Float64:
		return math.Float64frombits(bits)
	case Float32:
		return float64(math.Float32frombits(uint32(bits)))
	default:
		return halfToFloat(uint16(bits))
	}
}

// floatBits returns the bits of the float nearest to f.
func (t Type) floatBits(f float64) uint64 {
	switch t {
	case Float64:
		return math.Float64bits(f)
	case Float32:
		return uint64(math.Float32bits(float32(f)))
	default:
		return uint64(floatToHalf(f))
	}
}

const (
	halfSign     = 0x8000
	halfInfinity = 0x7c00
	halfQuiet    = 0x0200
	halfMantissa = 0x03ff
	halfToDouble = 52 - 10 // the shift between the two mantissas
)

func halfToFloat(h uint16) float64 {
	sign, mantissa := uint64(h&halfSign)<<48, uint64(h&halfMantissa)
	switch exponent := uint64(h&halfInfinity) >> 10; exponent {
	case 0:
		return math.Float64frombits(sign | math.Float64bits(float64(mantissa)*0x1p-24))
	case 31:
		return math.Float64frombits(sign | 0x7ff<<52 | mantissa<<halfToDouble)
	default:
		return math.Float64frombits(sign | (exponent-15+1023)<<52 | mantissa<<halfToDouble)
	}
}

func floatToHalf(f float64) uint16 {
	bits := math.Float64bits(f)
	sign, abs := uint16(bits>>48)&halfSign, math.Abs(f)
	switch {
	case math.IsNaN(f):
		return sign | halfInfinity | halfQuiet | uint16(bits>>halfToDouble)&halfMantissa
	case abs >= 0x1p16:
		return sign | halfInfinity
	case abs < 0x1p-14:
		return sign | uint16(math.RoundToEven(abs*0x1p24))
	}
	// The mantissa's leading one, and a carry out of it, add into the exponent.
	fraction, exponent := math.Frexp(abs)
	return sign | (uint16(exponent+13)<<10 + uint16(math.RoundToEven(fraction*0x1p11)))
}

// loadLatents fills dst with the numbers in src as latents that keep their order.
func (t Type) loadLatents(dst []uint64, src []byte) {
	flip := t.signFlip()
	switch t.Size() {
	case 1:
		for i := range dst {
			dst[i] = uint64(src[i]) ^ flip
		}
	case 2:
		for i := range dst {
			dst[i] = uint64(binary.LittleEndian.Uint16(src[2*i:2*i+2])) ^ flip
		}
	case 4:
		for i := range dst {
			dst[i] = uint64(binary.LittleEndian.Uint32(src[4*i:4*i+4])) ^ flip
		}
	default:
		for i := range dst {
			dst[i] = binary.LittleEndian.Uint64(src[8*i:8*i+8]) ^ flip
		}
	}
	if t.isFloat() {
		w := t.width()
		for i, bits := range dst {
			dst[i] = w.orderFloat(bits)
		}
	}
}
