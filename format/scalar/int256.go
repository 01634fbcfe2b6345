package scalar

import (
	"cmp"
	"encoding/binary"
	"math/big"
	"math/bits"
	"slices"

	"github.com/vortex/vortex/format/dtype"
)

// Int256 is a signed 256-bit integer, least significant word first. It holds the
// unscaled value of any decimal.
type Int256 [4]uint64

// Int256Of returns v widened.
func Int256Of(v int64) Int256 {
	sign := uint64(v >> 63)
	return Int256{uint64(v), sign, sign, sign}
}

// Int256FromBytes reads a little-endian two's-complement integer of 1 to 32 bytes.
func Int256FromBytes(b []byte) Int256 {
	var wide [32]byte
	sign := byte(int8(b[len(b)-1]) >> 7)
	for i := copy(wide[:], b); i < len(wide); i++ {
		wide[i] = sign
	}
	var v Int256
	for i := range v {
		v[i] = binary.LittleEndian.Uint64(wide[8*i:])
	}
	return v
}

// Int256FromBig converts v, and reports whether it fits.
func Int256FromBig(v *big.Int) (Int256, bool) {
	if v.BitLen() > 256 {
		return Int256{}, false
	}
	magnitude := v.FillBytes(make([]byte, 32))
	slices.Reverse(magnitude)
	wide := Int256FromBytes(magnitude)
	if v.Sign() < 0 {
		wide = wide.Neg()
	}
	return wide, wide.Cmp(Int256{}) == v.Sign()
}

// AppendBytes appends the low width bytes of v, least significant first.
func (v Int256) AppendBytes(dst []byte, width int) []byte {
	var wide [32]byte
	for i, word := range v {
		binary.LittleEndian.PutUint64(wide[8*i:], word)
	}
	return append(dst, wide[:width]...)
}

// Big returns v as a new big integer.
func (v Int256) Big() *big.Int {
	magnitude := v.abs().AppendBytes(nil, 32)
	slices.Reverse(magnitude)
	b := new(big.Int).SetBytes(magnitude)
	if v.negative() {
		b.Neg(b)
	}
	return b
}

// Int64 returns the low word, and whether it is the whole value.
func (v Int256) Int64() (int64, bool) { return int64(v[0]), v == Int256Of(int64(v[0])) }

// Add returns v+o, wrapping.
func (v Int256) Add(o Int256) Int256 {
	var carry uint64
	for i := range v {
		v[i], carry = bits.Add64(v[i], o[i], carry)
	}
	return v
}

// Neg returns -v, wrapping.
func (v Int256) Neg() Int256 { return Int256{^v[0], ^v[1], ^v[2], ^v[3]}.Add(Int256{1}) }

// Cmp returns -1, 0 or +1 as v is less than, equal to or greater than o.
func (v Int256) Cmp(o Int256) int {
	if v[3] != o[3] {
		return cmp.Compare(int64(v[3]), int64(o[3]))
	}
	return cmp.Or(cmp.Compare(v[2], o[2]), cmp.Compare(v[1], o[1]), cmp.Compare(v[0], o[0]))
}

// Digits returns the precision that v needs: 0 for zero, and 77 beyond any decimal.
func (v Int256) Digits() int {
	magnitude := v.abs()
	if magnitude.negative() { // only the lowest value has no magnitude
		return len(powersOfTen)
	}
	n, exact := slices.BinarySearchFunc(powersOfTen[:], magnitude, Int256.Cmp)
	if exact {
		n++
	}
	return n
}

func (v Int256) String() string { return v.Big().String() }

func (v Int256) negative() bool { return int64(v[3]) < 0 }

func (v Int256) abs() Int256 {
	if v.negative() {
		return v.Neg()
	}
	return v
}

var powersOfTen = func() (powers [dtype.MaxPrecision + 1]Int256) {
	powers[0] = Int256{1}
	for i := 1; i < len(powers); i++ {
		twice := powers[i-1].Add(powers[i-1])
		fourfold := twice.Add(twice)
		powers[i] = fourfold.Add(fourfold).Add(twice)
	}
	return powers
}()

// Bounds returns the least and greatest value of an integer dtype, or the least
// and greatest unscaled value of a decimal one.
func Bounds(dt dtype.DType) (lo, hi Int256) {
	if dt.Kind() == dtype.KindDecimal {
		hi = powersOfTen[dt.Precision()].Add(Int256Of(-1))
		return hi.Neg(), hi
	}
	ones := ^uint64(0) >> (64 - 8*dt.Width())
	if dt.PType().IsUnsigned() {
		return Int256{}, Int256{ones}
	}
	return Int256Of(^int64(ones >> 1)), Int256{ones >> 1}
}
