// Package blocks holds what the encodings share that compress their values in
// independent blocks and leave out the nulls: pco, zstd and LZ4.
package blocks

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/kernel"
)

// Index is the part of an array that finds the blocks and values of its rows.
type Index struct {
	array.Base
	Valid array.Array // nil for no nulls

	ends  []int // for each block, the values in it and before it
	ranks array.Lazy[ranks]
}

// Add appends a block of count values.
func (a *Index) Add(count int) { a.ends = append(a.ends, a.start(len(a.ends))+count) }

// AddStored is [Index.Add] for a count from a file, which the rows must have room for.
func (a *Index) AddStored(n *wire.Node, count int) {
	room := a.Len() - a.start(len(a.ends))
	n.Require(count <= room, "the blocks hold more values than the %d rows", a.Len())
	a.Add(min(count, room))
}

func (a *Index) start(block int) int {
	if block == 0 {
		return 0
	}
	return a.ends[block-1]
}

// Count returns the number of values in a block.
func (a *Index) Count(block int) int { return a.ends[block] - a.start(block) }

// Children implements [array.Parent].
func (a *Index) Children() []array.Child { return []array.Child{{Name: "validity", Array: a.Valid}} }

// DecodeValidity implements [array.ValidityDecoder].
func (a *Index) DecodeValidity(x *array.Exec, rows array.Rows) (array.Validity, error) {
	return array.ValidityFrom(x, a.Valid, rows)
}

// ranks turns a row into the number of valid rows before it.
type ranks struct {
	validity array.Validity
	words    []uint64
	before   []int // each word, and the end
}

func (r ranks) of(row int) int {
	if row%64 == 0 {
		return r.before[row/64]
	}
	return r.before[row/64] + bits.OnesCount64(r.words[row/64]<<(64-row%64))
}

func (a *Index) findRanks(x *array.Exec) (r ranks, err error) {
	if r.validity, err = a.DecodeValidity(x, array.Range(0, a.Len())); err != nil {
		return r, err
	}
	if valid, stored := a.Len()-r.validity.NullCount(), a.start(len(a.ends)); valid != stored {
		return r, format.Corruptf("the blocks hold %d values for %d valid rows", stored, valid)
	}
	r.words = make([]uint64, (r.validity.Bits().Len()+63)/64)
	copy(kernel.Bytes(r.words), r.validity.Bits().Bytes())
	r.before = make([]int, len(r.words)+1)
	for i, word := range r.words {
		r.before[i+1] = r.before[i] + bits.OnesCount64(word)
	}
	return r, nil
}

// locate returns the validity of the chosen rows, and where the valid ones are among the stored values.
func (a *Index) locate(x *array.Exec, rows array.Rows) (validity array.Validity, values array.Rows, err error) {
	r, err := a.ranks.Get(x, a.findRanks)
	if err != nil || r.validity.AllValid() {
		return validity, rows, err
	}
	validity = r.validity.Select(rows)
	if start, end := rows.Bounds(); rows.IsRange() {
		return validity, array.Range(r.of(start), r.of(end)), nil
	}
	list := make([]int, 0, rows.Len()-validity.NullCount())
	for row := range rows.All() {
		if r.validity.IsValid(row) {
			list = append(list, r.of(row))
		}
	}
	values, err = array.Positions(list)
	return validity, values, err
}

// split yields each block that holds some of the values, and their positions in it.
func (a *Index) split(values array.Rows) iter.Seq2[int, array.Rows] {
	return func(yield func(int, array.Rows) bool) {
		from, to := values.Bounds()
		block, _ := slices.BinarySearch(a.ends, from+1)
		for ; block < len(a.ends) && a.start(block) < to; block++ {
			part := values.Clip(a.start(block), a.ends[block])
			if part.Len() > 0 && !yield(block, part.Shift(-a.start(block))) {
				return
			}
		}
	}
}

// PickFunc writes the chosen values of a block to dst, which they fill.
type PickFunc func(dst []byte, block int, values array.Rows) error

// DeliverFixed implements DecodeInto.
func (a *Index) DeliverFixed(x *array.Exec, rows array.Rows, sink array.Sink, pick PickFunc) (array.Validity, error) {
	validity, values, err := a.locate(x, rows)
	if err != nil {
		return validity, err
	}
	width, dst := a.DType().Width(), sink.Dst
	if sink.Each != nil {
		if dst, err = x.Alloc(rows.Len(), width); err != nil {
			return validity, err
		}
		defer x.Free(dst)
	}
	dst = dst[:rows.Len()*width]
	// The values go to the end, from where they move forward to their rows.
	rest := dst[validity.NullCount()*width:]
	for block, part := range a.split(values) {
		if err := pick(rest[:part.Len()*width], block, part); err != nil {
			return validity, err
		}
		rest = rest[part.Len()*width:]
	}
	spread(dst, width, validity)
	if sink.Add != 0 {
		kernel.Add(dst, dst, width, sink.Add)
	}
	if sink.Each == nil {
		return validity, nil
	}
	return validity, array.Sink{Each: sink.Each}.Write(x, dst, width)
}

// spread moves the values at the end of data to the valid rows. A null gets a zero, as
// parents such as a dictionary may look at it.
func spread(data []byte, width int, v array.Validity) {
	valid, gap := v.Bits(), v.NullCount()
	for row := 0; gap > 0; {
		null := valid.Next(row, false)
		copy(data[row*width:null*width], data[(row+gap)*width:])
		row = valid.Next(null, true)
		clear(data[null*width : row*width])
		gap -= row - null
	}
}
