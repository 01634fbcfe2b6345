package array

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/kernel"
)

// copyViews gives a the views, checked and with their padding cleared. It reports whether the text is surely ASCII.
func (a *Bytes) copyViews(views []byte) (ascii bool, _ error) {
	from, to := kernel.Cast[[2]uint64](views), kernel.Cast[[2]uint64](a.views)
	valid := a.Validity()
	ascii = a.DType().Kind() == dtype.KindUTF8
	// Short and long values are taken in separate loops, since no branch predicts their mix.
	var long [16]uint64
	for start := 0; start < len(from); start += 64 * len(long) {
		end := min(start+64*len(long), len(to))
		block, source := to[start:end], from[start:end]
		if !valid.AllValid() {
			copy(block, source)
			for i := range valid.bits.Slice(start, end).Not().Ones() {
				block[i] = [2]uint64{}
			}
			source = block
		}
		clear(long[:])
		inlineASCII := kernel.CleanViews(block, source, kernel.Bytes(long[:]))
		longASCII, err := a.checkLongViews(start, long[:], ascii)
		if err != nil {
			return false, err
		}
		ascii = inlineASCII && longASCII
	}
	return ascii, nil
}

// checkLongViews checks the rows after start that have a bit in long. If ascii is set, it also reports whether their text is.
func (a *Bytes) checkLongViews(start int, long []uint64, ascii bool) (bool, error) {
	// Values mostly follow one another, and are then searched for other characters in one go.
	const near = 64
	var run []byte
	var runBuffer, runStart, runEnd uint64
	views := kernel.Cast[[4]uint32](a.views)[start:]
	for i, word := range long {
		for ; word != 0; word &= word - 1 {
			row := 64*i + bits.TrailingZeros64(word)
			view := &views[row]
			buffer, offset, end := uint64(view[2]), uint64(view[3]), uint64(view[3])+uint64(view[0])
			if buffer >= uint64(len(a.buffers)) || end > uint64(min(len(a.buffers[buffer]), math.MaxInt32)) {
				return false, format.Invalidf("the view in row %d is outside its buffers", start+row)
			}
			if binary.LittleEndian.Uint32(a.buffers[buffer][offset:]) != view[1] {
				return false, format.Invalidf("the view in row %d does not start as its value does", start+row)
			}
			if run == nil || buffer != runBuffer || offset-runEnd > near {
				ascii = ascii && kernel.IsASCII(run[runStart:runEnd])
				run, runBuffer, runStart = a.buffers[buffer], buffer, offset
			}
			runEnd = end
		}
	}
	return ascii && kernel.IsASCII(run[runStart:runEnd]), nil
}
