package meter

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"

	"github.com/vortex/vortex/format"
)

const (
	kindFunction = 0

	typeI32               = 0x7f
	typeV128              = 0x7b
	typeFunctionReference = 0x70
	typeFunction          = 0x60
)

// cursor reads the binary format. After the first error it gives zeros.
type cursor struct {
	rest []byte
	err  error
}

func (r *cursor) more() bool { return len(r.rest) > 0 && r.err == nil }

func (r *cursor) fail(err error) { r.err = cmp.Or(r.err, err) }

func (r *cursor) require(ok bool, reason string, args ...any) {
	if !ok {
		r.fail(fmt.Errorf("is malformed, or uses what is not offered: "+reason, args...))
	}
}

func (r *cursor) limit(n uint32, most int, what string) {
	if uint64(n) > uint64(most) {
		r.fail(format.Limitf("a module may have %d %s, not %d", most, what, n))
	}
}

// since returns what has been read of the bytes that were once the rest.
func (r *cursor) since(earlier []byte) []byte { return earlier[:len(earlier)-len(r.rest)] }

func (r *cursor) take(n uint32) []byte {
	if r.err != nil || uint64(n) > uint64(len(r.rest)) {
		r.require(false, "it is cut short")
		return nil
	}
	taken := r.rest[:n:n]
	r.rest = r.rest[n:]
	return taken
}

func (r *cursor) byte() byte {
	if b := r.take(1); b != nil {
		return b[0]
	}
	return 0
}

// number reads at most so many bytes of LEB128.
func (r *cursor) number(longest int) (n uint64) {
	for i := range longest {
		b := r.byte()
		n |= uint64(b&0x7f) << (7 * i)
		if b < 0x80 {
			return n
		}
	}
	r.require(false, "a number is too long")
	return 0
}

func (r *cursor) uint() uint32 {
	n := r.number(binary.MaxVarintLen32)
	if n > math.MaxUint32 {
		r.require(false, "a number is too large")
	}
	return uint32(n)
}

func (r *cursor) bytes() []byte { return r.take(r.uint()) }

// each reads a vector, and returns its length.
func (r *cursor) each(most int, what string, read func()) int {
	n := r.uint()
	r.limit(n, most, what)
	for i := uint32(0); i < n && r.err == nil; i++ {
		read()
	}
	return int(min(n, uint32(most)))
}

func (r *cursor) valueType() {
	if t := r.byte(); t < typeV128 || t > typeI32 {
		r.require(false, "the value type %#x", t)
	}
}

// limits returns the size at which a memory or a table starts.
func (r *cursor) limits() uint32 {
	hasMost, least := r.byte(), r.uint()
	r.require(hasMost <= 1, "a memory is shared, or has 64 bits")
	if hasMost == 1 {
		r.uint()
	}
	return least
}

func (r *cursor) constant() {
	op := r.byte()
	r.require(opI32Const <= op && op <= opF64Const, "an initial value is not a number")
	r.immediates(op)
	r.require(r.byte() == opEnd, "an initial value is computed")
}

func (r *cursor) dataSegment() {
	const active, passive = 0, 1
	mode := r.byte()
	r.require(mode <= passive, "a data segment names a memory")
	if mode == active {
		r.constant()
	}
	r.bytes()
}

func appendUint(dst []byte, n uint32) []byte { return binary.AppendUvarint(dst, uint64(n)) }

func appendBytes(dst, b []byte) []byte { return append(appendUint(dst, uint32(len(b))), b...) }

// appendConstant appends an i32.const that is not negative.
func appendConstant(dst []byte, n uint32) []byte {
	dst = appendUint(append(dst, opI32Const), n)
	if last := len(dst) - 1; dst[last]&0x40 != 0 { // which would be taken for the sign
		dst[last] |= 0x80
		return append(dst, 0)
	}
	return dst
}
