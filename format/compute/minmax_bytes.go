package compute

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/kernel"
)

func bytesExtremes(x *array.Exec, a *array.Bytes) (lo, hi scalar.Scalar, err error) {
	views, valid := kernel.Cast[[2]uint64](a.Views()), a.Validity()
	first := valid.Bits().Next(0, true)
	if first == a.Len() {
		return lo, hi, nil
	}
	least := extremeAt(a, first)
	greatest := least
	for i := first + 1; i < len(views); i++ {
		// The first four bytes, which the views hold, settle most rows. One branch for
		// all three cases is predictable where a few values repeat, and three are not.
		view := &views[i]
		prefix := uint64(bits.ReverseBytes32(uint32(view[0] >> 32)))
		between := (least.head.first>>32 - prefix) & (prefix - greatest.head.first>>32) >> 63
		if min(between^1, least.differs(view), greatest.differs(view)) == 0 || !valid.IsValid(i) {
			continue
		}
		value := a.At(i)
		if len(value) >= headLen {
			if h := headOf(value); least.head.less(h) && h.less(greatest.head) {
				continue
			}
		}
		if prefix <= least.head.first>>32 && bytes.Compare(value, least.value) < 0 {
			least = extremeAt(a, i)
		} else if prefix >= greatest.head.first>>32 && bytes.Compare(value, greatest.value) > 0 {
			greatest = extremeAt(a, i)
		}
	}
	if lo, err = array.ScalarAt(x, a, least.row); err == nil {
		hi, err = array.ScalarAt(x, a, greatest.row)
	}
	return lo, hi, err
}

// extreme is the least or the greatest value so far.
type extreme struct {
	row   int
	value []byte
	view  [2]uint64
	head  head
}

func extremeAt(a *array.Bytes, row int) extreme {
	var padded [headLen]byte
	copy(padded[:], a.At(row))
	return extreme{row, a.At(row), kernel.Cast[[2]uint64](a.Views())[row], headOf(padded[:])}
}

// differs returns zero for the same view.
func (e *extreme) differs(view *[2]uint64) uint64 {
	return (e.view[0] ^ view[0]) | (e.view[1] ^ view[1])
}

const headLen = 16

// head is the first 16 bytes of a value, which order most of those with a common start, such as URLs.
type head struct{ first, second uint64 }

func headOf(value []byte) head {
	return head{binary.BigEndian.Uint64(value), binary.BigEndian.Uint64(value[8:])}
}

func (h head) less(o head) bool {
	_, borrow := bits.Sub64(h.second, o.second, 0)
	_, borrow = bits.Sub64(h.first, o.first, borrow)
	return borrow != 0
}
