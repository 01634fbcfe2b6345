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
	// The views alone settle most rows.
	var marks [4]uint64
	for start := first + 1; start < len(views); start += 64 * len(marks) {
		clear(marks[:])
		block, ends := views[start:min(start+64*len(marks), len(views))], [2][2]uint64{least.view, greatest.view}
		kernel.ViewsOutside(kernel.Bytes(marks[:]), block, &ends, least.head.first, greatest.head.first)
		for k, word := range marks {
			for ; word != 0; word &= word - 1 {
				i := start + 64*k + bits.TrailingZeros64(word)
				if !valid.IsValid(i) {
					continue
				}
				value := a.At(i)
				h := headOf(value)
				if !least.head.less(h) && bytes.Compare(value, least.value) < 0 {
					least = extremeAt(a, i)
				} else if !h.less(greatest.head) && bytes.Compare(value, greatest.value) > 0 {
					greatest = extremeAt(a, i)
				}
			}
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
	return extreme{row, a.At(row), kernel.Cast[[2]uint64](a.Views())[row], headOf(a.At(row))}
}

const headLen = 16

// head is the first 16 bytes of a value, which order most of those with a common start, such as URLs.
type head struct{ first, second uint64 }

// headOf pads a short value with zeros.
func headOf(value []byte) head {
	if len(value) < headLen {
		var padded [headLen]byte
		copy(padded[:], value)
		value = padded[:]
	}
	return head{binary.BigEndian.Uint64(value), binary.BigEndian.Uint64(value[8:])}
}

func (h head) less(o head) bool {
	_, borrow := bits.Sub64(h.second, o.second, 0)
	_, borrow = bits.Sub64(h.first, o.first, borrow)
	return borrow != 0
}
