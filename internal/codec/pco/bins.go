package pco

import (
	"math"
	"math/bits"
	"slices"
)

// usualTableLog gives a table that is precise enough for most data and stays in the first-level cache.
const usualTableLog = 10

// partitioner groups cells into bins. It keeps its memory from one use to the next.
type partitioner struct {
	before []uint32 // latents in the cells before each
	best   []cost   // the least cost of the cells before each
	start  []int32  // where the last bin of that solution starts
}

// binPrice is what a bin adds to the metadata.
type binPrice struct {
	usual cost
	lone  cost // for a bin of one latent; a sample has to pay in full for those, or it would memorise itself
}

// partition finds a cheap grouping and returns its cost. p.start then holds the groups.
//
// Trying every start for a bin that ends at a given cell would take quadratic time. But good bins either use all of
// their offsets' range, or start where the density changes, and such a start stays good for many ends. So it tries the
// farthest start for each offset width, and the starts that won most recently.
func (p *partitioner) partition(cells []cell, price binPrice) cost {
	p.before, p.best, p.start = resize(p.before, len(cells)+1), resize(p.best, len(cells)+1), resize(p.start, len(cells))
	before, best := p.before, p.best
	before[0], best[0] = 0, 0
	for i, c := range cells {
		before[i+1] = before[i] + c.count
	}
	logTotal := log2(before[len(cells)])

	var farthest [65]int32
	var recent [8]int32
	var starts [len(farthest) + len(recent) + 1]int32
	wins := 0
	for i, c := range cells {
		tried := append(append(starts[:0], recent[:min(wins, len(recent))]...), int32(i))
		for from := int32(i); from > 0; {
			n := bits.Len64(c.high - cells[from-1].low)
			from = farthest[n]
			for bits.Len64(c.high-cells[from].low) > n {
				from++
			}
			farthest[n] = from
			tried = append(tried, from)
		}
		least, winner := cost(math.MaxInt64), int32(0)
		for _, from := range tried {
			count, total := before[i+1]-before[from], best[from]+price.usual
			if count == 1 {
				total = best[from] + price.lone
			}
			total += cost(count) * (logTotal - log2(count) + cost(bits.Len64(c.high-cells[from].low))*oneBit)
			if total < least {
				least, winner = total, from
			}
		}
		best[i+1], p.start[i] = least, winner
		if !slices.Contains(recent[:min(wins, len(recent))], winner) {
			recent[wins%len(recent)] = winner
			wins++
		}
	}
	return best[len(cells)]
}

// binning is the bins chosen for a stream.
type binning struct {
	bins     []bin
	tableLog uint
	cost     cost // of the metadata and the latents together
}

// chooseBins groups the cells of latents of width w, and fills binOf with the bin of each cell.
func (p *partitioner) chooseBins(cells []cell, w width, pages int, binOf []uint16) binning {
	price := cost(w.binBits(usualTableLog)) * oneBit
	p.partition(cells, binPrice{price, price})

	var ends []int
	for end := len(cells); end > 0; end = int(p.start[end-1]) {
		ends = append(ends, end)
	}
	slices.Reverse(ends)
	bins, counts := make([]bin, len(ends)), make([]uint32, len(ends))
	var offsets cost
	from := 0
	for i, end := range ends {
		low := cells[from].low
		bins[i] = bin{lower: low, offsetBits: uint8(bits.Len64(cells[end-1].high - low))}
		counts[i] = p.before[end] - p.before[from]
		offsets += cost(counts[i]) * cost(bins[i].offsetBits) * oneBit
		for ; from < end; from++ {
			binOf[from] = uint16(i)
		}
	}

	// One bin needs no tANS, and so none of its states in each page.
	total, low := p.before[len(cells)], cells[0].low
	only := bin{lower: low, weight: 1, offsetBits: uint8(bits.Len64(cells[len(cells)-1].high - low))}
	single := binning{bins: []bin{only}, cost: (cost(total)*cost(only.offsetBits) + cost(w.binBits(0))) * oneBit}
	if len(bins) > 1 {
		if b := chooseTable(bins, counts, total, offsets, w, pages); b.cost < single.cost {
			return b
		}
	}
	clear(binOf)
	return single
}

// chooseTable weighs the bins for the smallest table that loses little. Larger ones decode more slowly.
func chooseTable(bins []bin, counts []uint32, total uint32, offsets cost, w width, pages int) binning {
	smallest := max(bits.Len(uint(len(bins)-1)), min(usualTableLog, bits.Len32(total)-3))
	best := binning{bins: bins, cost: math.MaxInt64}
	for tableLog := uint(smallest); tableLog <= maxTableLog; tableLog++ {
		weights := weigh(counts, total, 1<<tableLog)
		size := offsets + cost(uint(len(bins))*w.binBits(tableLog)+uint(pages)*lanes*tableLog)*oneBit
		for i, weight := range weights {
			size += cost(counts[i]) * (cost(tableLog)*oneBit - log2(weight))
		}
		if worthwhile := size/1000 + oneBit<<tableLog/32; size+worthwhile > best.cost {
			break
		}
		best.tableLog, best.cost = tableLog, size
		for i, weight := range weights {
			bins[i].weight = weight
		}
	}
	return best
}

// weigh shares states among bins in proportion to their counts, at least one each.
func weigh(counts []uint32, total, states uint32) []uint32 {
	order := make([]uint64, len(counts))
	for i, n := range counts {
		order[i] = uint64(n)<<32 | uint64(i)
	}
	slices.Sort(order)

	// The rarest go first, so that what rounding takes or leaves is spread over the bins that feel it least.
	weights := make([]uint32, len(counts))
	for done, entry := range order {
		n := entry >> 32
		share := uint32((n*uint64(states) + uint64(total)/2) / uint64(total))
		weight := min(max(share, 1), states-uint32(len(order)-done-1))
		weights[uint32(entry)] = weight
		states, total = states-weight, total-uint32(n)
	}
	return weights
}
