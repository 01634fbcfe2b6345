package runend

import (
	"math"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/plugins/internal/positions"
)

// runs is the runs that hold some chosen rows.
type runs struct {
	// which selects them from the values.
	which array.Rows
	// ends counts the chosen rows up to the end of each.
	ends []uint32
}

func (r runs) free(x *array.Exec) { x.Free(kernel.Bytes(r.ends)) }

// locate finds the runs of rows, of which there is at least one.
func (a *runEnd) locate(x *array.Exec, rows array.Rows) (r runs, err error) {
	offset := uint64(a.offset)
	last, err := a.ends.Last(x)
	switch {
	case err != nil:
		return r, err
	case last < offset+uint64(a.Len()):
		return r, format.Corruptf("runs end at %d, before the last of %d rows at offset %d", last, a.Len(), offset)
	case uint64(rows.Len()) > math.MaxUint32:
		return r, format.Limitf("%d rows are too many to decode at once", rows.Len())
	}
	start, end := rows.Bounds()
	// These are the ends of every run in the bounds but the last.
	w, err := a.ends.Between(x, offset+uint64(start)+1, offset+uint64(end))
	if err != nil {
		return r, err
	}
	defer w.Free(x)
	if !rows.IsRange() {
		return scattered(w, rows, offset)
	}
	if r.ends, err = array.Make[uint32](x, len(w.Positions)+1); err != nil {
		return r, err
	}
	inner := kernel.Bytes(r.ends[:len(w.Positions)])
	kernel.Narrow(inner, 4, kernel.Bytes(w.Positions), 8)
	kernel.Add(inner, inner, 4, -(offset + uint64(start)))
	r.ends[len(w.Positions)] = uint32(rows.Len())
	r.which = array.Range(w.First, w.First+len(r.ends))
	return r, nil
}

func scattered(w positions.Window, rows array.Rows, offset uint64) (r runs, err error) {
	most := min(rows.Len(), len(w.Positions)+1)
	which := make([]int, 0, most)
	r.ends = make([]uint32, 0, most)
	run, rank := 0, uint32(0)
	for row := range rows.All() {
		if next := positions.Advance(w.Positions, run, offset+uint64(row)+1); next != run || rank == 0 {
			run, which, r.ends = next, append(which, w.First+next), append(r.ends, 0)
		}
		rank++
		r.ends[len(r.ends)-1] = rank
	}
	r.which, err = array.Positions(which)
	return r, err
}

func (r runs) rows() int { return int(r.ends[len(r.ends)-1]) }

// expandBits repeats a bit for each run over its rows.
func (r runs) expandBits(x *array.Exec, each array.Bitmap) (array.Bitmap, error) {
	out, err := array.NewBitmap(x, r.rows())
	if err != nil {
		return out, err
	}
	for first := each.Next(0, true); first < each.Len(); {
		next, start := each.Next(first, false), 0
		if first > 0 {
			start = int(r.ends[first-1])
		}
		out.Fill(start, int(r.ends[next-1]), true)
		first = each.Next(next, true)
	}
	return out, nil
}

func (r runs) expandValidity(x *array.Exec, each array.Validity) (array.Validity, error) {
	if each.AllValid() {
		return each, nil
	}
	valid, err := r.expandBits(x, each.Bits())
	if err != nil {
		return array.Validity{}, err
	}
	return array.ValidWhere(valid), nil
}

// expand repeats a value for each run over its rows, in new memory.
func (r runs) expand(x *array.Exec, each []byte, width int) ([]byte, error) {
	out, err := x.Alloc(r.rows(), width)
	if err == nil {
		kernel.ExpandRuns(out, each, width, r.ends)
	}
	return out, err
}

// stream delivers the same a piece at a time.
func (r runs) stream(x *array.Exec, each []byte, width int, sink array.Sink) error {
	if sink.Each == nil {
		kernel.ExpandRuns(sink.Dst[:r.rows()*width], each, width, r.ends)
		return nil
	}
	local, err := array.Make[uint32](x, len(r.ends))
	if err != nil {
		return err
	}
	defer x.Free(kernel.Bytes(local))
	first := 0
	return sink.Fill(x, r.rows(), width, func(at int, dst []byte) error {
		n := len(dst) / width
		inner, _ := slices.BinarySearch(r.ends[first:], uint32(at+n))
		ends := local[:inner+1]
		kernel.Add(kernel.Bytes(ends), kernel.Bytes(r.ends[first:][:inner+1]), 4, -uint64(at))
		ends[inner] = uint32(n)
		kernel.ExpandRuns(dst, each[first*width:], width, ends)
		first += inner
		return nil
	})
}
