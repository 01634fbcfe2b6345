package reader

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/vortex/vortex/format"
)

// Sample draws n rows, or all if there are fewer, from those that the options' [Rows], [Take] and
// [Where] choose. It returns their positions in the table's order, to be given to [Take].
// The same seed gives the same rows. Without a filter it reads nothing.
func Sample(ctx context.Context, t Table, n int, seed uint64, opts ...ScanOption) ([]int64, error) {
	if n < 0 {
		return nil, format.Invalidf("cannot sample %d rows", n)
	}
	if _, err := t.ScanDType(opts...); err != nil {
		return nil, err
	}
	q := query{end: t.NumRows()}
	for _, opt := range opts {
		opt(&q)
	}
	random := rand.New(rand.NewPCG(seed, 0))
	if len(q.where) == 0 && !q.taking {
		return sampleRange(random, n, min(q.start, t.NumRows()), min(q.end, t.NumRows())), nil
	}
	rowsOnly := func(to *query) {
		to.where, to.take, to.taking = q.where, q.take, q.taking
		to.start, to.end, to.ranged = q.start, q.end, q.ranged
	}
	var chosen []int64
	var seen int64
	for batch, err := range t.Scan(ctx, rowsOnly, Fields(), WithPositions()) {
		if err != nil {
			return nil, err
		}
		for _, position := range batch.Positions {
			seen++
			if len(chosen) < n {
				chosen = append(chosen, position)
			} else if i := random.Int64N(seen); i < int64(n) {
				chosen[i] = position
			}
		}
		batch.Release()
	}
	slices.Sort(chosen)
	return chosen, nil
}

// sampleRange draws by Floyd's method, in time that grows only with n.
func sampleRange(random *rand.Rand, n int, start, end int64) []int64 {
	chosen := map[int64]bool{}
	for last := max(start, end-int64(n)); last < end; last++ {
		row := start + random.Int64N(last-start+1)
		if chosen[row] {
			row = last
		}
		chosen[row] = true
	}
	return slices.Sorted(maps.Keys(chosen))
}
