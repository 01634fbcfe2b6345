package array

import (
	"encoding/binary"
	"math"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/kernel"
)

// viewMasks has, for each length up to the first that is not inline, the bits of a view that
// count, and those of its second word that are text.
var viewMasks = func() (masks [inlineLen + 2]struct{ first, second, text uint64 }) {
	for n := range inlineLen + 1 {
		masks[n].first = 1<<(32+8*n) - 1
		masks[n].second = 1<<(8*max(n-4, 0)) - 1
		masks[n].text = masks[n].second
	}
	masks[inlineLen+1].first, masks[inlineLen+1].second = math.MaxUint64, math.MaxUint64
	return masks
}()

// copyViews gives a the views, checked and with their padding cleared. It reports whether the text is surely ASCII.
func (a *Bytes) copyViews(views []byte) (ascii bool, _ error) {
	from, to := kernel.Cast[[2]uint64](views), kernel.Cast[[2]uint64](a.views)
	valid := a.Validity()
	ascii = a.DType().Kind() == dtype.KindUTF8
	// Short and long values are taken in separate loops, since no branch predicts their mix.
	var long [256]uint8
	for start := 0; start < len(from); start += len(long) {
		block := to[start:min(start+len(long), len(to))]
		copy(block, from[start:])
		for i := 0; !valid.AllValid() && i < len(block); i++ {
			if !valid.IsValid(start + i) {
				block[i] = [2]uint64{}
			}
		}
		count, inlineASCII := clearPadding(block, &long)
		longASCII, err := a.checkLongViews(start, long[:count], ascii)
		if err != nil {
			return false, err
		}
		ascii = inlineASCII && longASCII
	}
	return ascii, nil
}

// clearPadding also lists the views that are long.
func clearPadding(views [][2]uint64, long *[256]uint8) (count int, ascii bool) {
	var text uint64
	for i := range views {
		view := &views[i]
		class := min(uint32(view[0]), inlineLen+1)
		masks := &viewMasks[class]
		first, second := view[0]&masks.first, view[1]&masks.second
		view[0], view[1] = first, second
		text |= first>>32 | second&masks.text
		long[uint8(count)] = uint8(i)
		count += int((inlineLen - class) >> 31)
	}
	return count, text&0x8080808080808080 == 0
}

// checkLongViews checks some rows after start. If ascii is set, it also reports whether their text is.
func (a *Bytes) checkLongViews(start int, rows []uint8, ascii bool) (bool, error) {
	// Values mostly follow one another, and are then searched for other characters in one go.
	const near = 64
	var run []byte
	var runBuffer, runStart, runEnd uint64
	views := kernel.Cast[[4]uint32](a.views)[start:]
	for _, row := range rows {
		view := &views[row]
		buffer, offset, end := uint64(view[2]), uint64(view[3]), uint64(view[3])+uint64(view[0])
		if buffer >= uint64(len(a.buffers)) || end > uint64(min(len(a.buffers[buffer]), math.MaxInt32)) {
			return false, format.Invalidf("the view in row %d is outside its buffers", start+int(row))
		}
		if binary.LittleEndian.Uint32(a.buffers[buffer][offset:]) != view[1] {
			return false, format.Invalidf("the view in row %d does not start as its value does", start+int(row))
		}
		if run == nil || buffer != runBuffer || offset-runEnd > near {
			ascii = ascii && kernel.IsASCII(run[runStart:runEnd])
			run, runBuffer, runStart = a.buffers[buffer], buffer, offset
		}
		runEnd = end
	}
	return ascii && kernel.IsASCII(run[runStart:runEnd]), nil
}
