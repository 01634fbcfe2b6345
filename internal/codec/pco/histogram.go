package pco

import (
	"math"
	"math/bits"
	"slices"
)

const (
	// maxCells bounds the work of choosing bins, and with it the size of the tANS table.
	maxCells = 1 << 12
	// maxCutSample bounds the sample from which the cells of widely spread latents are cut.
	maxCutSample = 1 << 12
)

// cell counts the latents from low to high. Bins are runs of cells.
type cell struct {
	low, high uint64
	count     uint32
}

// histogram divides latents into ordered cells. It keeps its memory from one use to the next.
type histogram struct {
	cells         []cell
	tally         []uint32
	sample, spare []uint64
	cuts          []uint64
}

// resize returns a slice of length n with unspecified contents, reusing s if it can.
func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// build returns the cells of one or more latents. Unless it is nil, cellOf receives the cell of each.
func (h *histogram) build(latents []uint64, cellOf []uint16) []cell {
	low, high := latents[0], latents[0]
	for _, x := range latents {
		low, high = min(low, x), max(high, x)
	}
	switch {
	case high-low < 2*uint64(len(latents))+256:
		h.count(latents, low, high, cellOf)
	case cellOf == nil:
		h.sample = append(h.sample[:0], latents...)
		h.cells = coarsen(h.distinct(), len(latents), maxCells/16)
	default:
		h.chooseCuts(latents)
		h.classify(latents, cellOf)
	}
	return h.cells
}

// count tallies latents whose range is narrow.
func (h *histogram) count(latents []uint64, low, high uint64, cellOf []uint16) {
	h.tally = resize(h.tally, int(high-low)+1)
	tally, cells := h.tally, h.cells[:0]
	clear(tally)
	for _, x := range latents {
		tally[x-low]++
	}
	for i, n := range tally {
		if n > 0 {
			cells = append(cells, cell{low + uint64(i), low + uint64(i), n})
		}
	}
	if cellOf == nil {
		h.cells = coarsen(cells, len(latents), maxCells/16)
		return
	}
	h.cells = coarsen(cells, len(latents), min(maxCells, max(len(latents)/8, 512)))
	for i, c := range h.cells {
		for x := c.low - low; x <= c.high-low; x++ {
			tally[x] = uint32(i)
		}
	}
	for i, x := range latents {
		cellOf[i] = uint16(tally[x-low])
	}
}

// distinct sorts the sample and returns a cell for each of its values.
func (h *histogram) distinct() []cell {
	h.sortSample()
	cells := h.cells[:0]
	for _, x := range h.sample {
		if last := len(cells) - 1; last >= 0 && cells[last].low == x {
			cells[last].count++
		} else {
			cells = append(cells, cell{x, x, 1})
		}
	}
	h.cells = cells
	return cells
}

// sortSample is a radix sort of the bytes in which the sample's distances from its least value differ.
func (h *histogram) sortSample() {
	from, to := h.sample, resize(h.spare, len(h.sample))
	low := slices.Min(from)
	var varying uint64
	for _, x := range from {
		varying |= x - low
	}
	for shift := bits.TrailingZeros64(varying); shift < bits.Len64(varying); shift += 8 {
		var slots [256]uint32
		for _, x := range from {
			slots[byte((x-low)>>(shift&63))]++
		}
		var start uint32
		for i, n := range slots {
			slots[i], start = start, start+n
		}
		for _, x := range from {
			slot := &slots[byte((x-low)>>(shift&63))]
			to[*slot] = x
			*slot++
		}
		from, to = to, from
	}
	h.sample, h.spare = from, to
}

// coarsen merges neighbours among cells of single values, in place, until about limit at most remain. Frequent values
// and far ones stay apart, as do the extremes, where a wide cell would cost the most.
func coarsen(cells []cell, total, limit int) []cell {
	if len(cells) <= limit {
		return cells
	}
	const extremes, farGap = 4, 32
	share := uint32(3*total/limit + 1)
	merged, open := cells[:0], false
	for i, c := range cells {
		alone := c.count >= max(share/2, 2) || i < extremes || i >= len(cells)-extremes
		if open && !alone {
			last := &merged[len(merged)-1]
			far := last.count > share/2 && last.count > 2 && (c.low-last.high)/farGap > last.high-last.low
			if last.count < share && !far {
				last.high, last.count = c.high, last.count+c.count
				continue
			}
		}
		merged, open = append(merged, c), !alone
	}
	return merged
}

// chooseCuts picks the lower bounds of cells from a sample.
func (h *histogram) chooseCuts(latents []uint64) {
	n := min(len(latents), max(len(latents)/8, 512), maxCutSample)
	h.sample = scatteredSample(h.sample[:0], latents, n)
	cells := coarsen(h.distinct(), n, n/3+16)

	// What the sample missed at either end falls into cells that grow geometrically.
	const growth = 2
	first, last := cells[0].low, cells[len(cells)-1].high
	cuts := h.cuts[:0]
	cuts = append(cuts, 0)
	for shift := 0; shift < 64; shift += growth {
		if step := uint64(1) << shift; step <= first {
			cuts = append(cuts, first-step)
		}
	}
	slices.Reverse(cuts[1:])
	for i, c := range cells {
		cuts = append(cuts, c.low)
		fence := c.high + 1 // after a value that repeats, and before a gap
		if i+1 < len(cells) && (c.low == c.high && c.count > 1 || c.count > 2 && (cells[i+1].low-fence)/4 > fence-c.low) {
			cuts = append(cuts, fence)
		}
	}
	for shift := 0; shift < 64; shift += growth {
		if step := uint64(1) << shift; last+step > last {
			cuts = append(cuts, last+step)
		}
	}
	h.cuts = slices.Compact(cuts)
}

// classify puts each latent in the cell of the last cut at or below it, and drops the cells that stay empty.
func (h *histogram) classify(latents []uint64, cellOf []uint16) {
	size := 1 << bits.Len(uint(len(h.cuts)-1))
	for len(h.cuts) < size {
		h.cuts = append(h.cuts, math.MaxUint64)
	}
	searchCuts(cellOf, latents, h.cuts)

	cells := resize(h.cells, size)
	for i := range cells {
		cells[i] = cell{low: math.MaxUint64}
	}
	for i, x := range latents {
		c := &cells[cellOf[i]]
		c.low, c.high, c.count = min(c.low, x), max(c.high, x), c.count+1
	}
	h.cells, h.tally = cells[:0], resize(h.tally, size)
	for i, c := range cells {
		if c.count > 0 {
			h.tally[i] = uint32(len(h.cells))
			h.cells = append(h.cells, c)
		}
	}
	for i, c := range cellOf {
		cellOf[i] = uint16(h.tally[c])
	}
}

// searchCuts runs a binary search for a block of latents at a time, without branches, so that their loads overlap.
// The count of cuts is a power of two.
func searchCuts(found []uint16, latents, cuts []uint64) {
	clear(found)
	for at := 0; at < len(latents); at += batchSize {
		block := latents[at:min(at+batchSize, len(latents))]
		places := found[at:][:len(block)]
		for step := uint64(len(cuts)) / 2; step > 0; step /= 2 {
			ahead := cuts[step:]
			for i, x := range block {
				_, below := bits.Sub64(x, ahead[places[i]], 0)
				places[i] += uint16(step & (below - 1))
			}
		}
	}
}

// scatteredSample appends one latent from each of n equal stretches, at places that follow no period of the data.
func scatteredSample(dst, latents []uint64, n int) []uint64 {
	total := uint64(len(latents))
	for i := range uint64(n) {
		start, end := i*total/uint64(n), (i+1)*total/uint64(n)
		dst = append(dst, latents[start+(scramble(scramble(i)>>32)>>32)*(end-start)>>32])
	}
	return dst
}

// scramble mixes x into the high bits of the result.
func scramble(x uint64) uint64 { return (x ^ x>>32) * 0x9e3779b97f4a7c15 }
