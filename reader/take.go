package reader

import (
	"errors"
	"math"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/internal/support/safely"
)

// scanFunc delivers the batches of some rows, in their order.
type scanFunc func(p *plan, rows array.Rows, deliver func(*Batch) error) error

// take serves positions a window at a time: it scans the distinct ones in the file's
// order, and then puts them in the caller's.
func take(x *array.Exec, p *plan, out *output, windowLen int, scan scanFunc) error {
	wanted := p.take
	if p.ranged {
		wanted = slices.DeleteFunc(slices.Clone(wanted), func(row int64) bool { return row < p.start || row >= p.end })
	}
	if p.limited && p.filter == nil {
		wanted = wanted[:min(int64(len(wanted)), p.limit)]
	}
	for window := range slices.Chunk(wanted, windowLen) {
		found, positions, err := gather(x, p, window, scan)
		if err != nil {
			return err
		}
		var ranks []int64
		for _, row := range window {
			if rank, passed := slices.BinarySearch(positions, int(row)); passed {
				ranks = append(ranks, int64(rank))
			}
		}
		for ranks := range slices.Chunk(ranks, p.batchRows) {
			if err := reorder(x, out, found, positions, ranks); err != nil {
				return err
			}
		}
	}
	return nil
}

// gather returns the distinct rows among wanted that pass the filter, and their positions.
func gather(x *array.Exec, p *plan, wanted []int64, scan scanFunc) (found array.Array, positions []int, err error) {
	distinct := make([]int, len(wanted))
	for i, row := range wanted {
		distinct[i] = int(row)
	}
	slices.Sort(distinct)
	rows, err := array.Positions(slices.Compact(distinct))
	if err != nil {
		return nil, nil, err
	}
	// Copying the few rows lets each batch, and the segments behind it, be recycled.
	copies := builder.NewCopying(array.NewExec(x.Context(), format.Limits{MaxBatchBytes: math.MaxInt}), p.dt)
	inner := *p
	inner.finish, inner.positions, inner.wholeChunks = nil, false, false
	err = scan(&inner, rows, func(b *Batch) error {
		defer b.Release()
		positions = b.rows.AppendTo(positions)
		return copies.AppendArray(b.Array)
	})
	if err != nil {
		return nil, nil, err
	}
	found, err = copies.Finish()
	return found, positions, err
}

// reorder delivers the rows of found at ranks, in halves if they are too much for one batch.
func reorder(x *array.Exec, out *output, found array.Array, positions []int, ranks []int64) error {
	b := &Batch{x: x.Fork()}
	for i := 0; i < len(ranks) && out.positions; i++ {
		b.Positions = append(b.Positions, int64(positions[ranks[i]]))
	}
	err := safely.Do(func() (err error) {
		if b.Array = found; !isIdentity(ranks, found.Len()) {
			if b.Array, err = compute.Take(b.x, found, array.FromSlice(ranks)); err != nil {
				return err
			}
		}
		return out.complete(b)
	})
	if errors.Is(err, format.ErrLimit) && len(ranks) > 1 {
		if err := reorder(x, out, found, positions, ranks[:len(ranks)/2]); err != nil {
			return err
		}
		return reorder(x, out, found, positions, ranks[len(ranks)/2:])
	}
	if err != nil {
		return err
	}
	return out.deliver(b)
}

func isIdentity(ranks []int64, n int) bool {
	for i, rank := range ranks {
		if rank != int64(i) {
			return false
		}
	}
	return len(ranks) == n
}
