package sorting

import (
	"bytes"
	"iter"
	"slices"
	"sort"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/internal/values/rowkey"
)

// mergeAll merges runs. If they are too many to read at once, it first merges some into longer ones.
func (s *Sorter) mergeAll(runs []Run, runBytes int) (Run, error) {
	// A run has two pieces waiting, which are copied in each round while the last round's are still in use.
	const piecesForEach = 6
	for {
		most := max(2, s.Memory/2/max(runBytes, piecesForEach*s.pieceBytes()))
		if len(runs) <= most {
			return s.merge(runs, outputBytes), nil
		}
		var longer []Run
		for len(runs) > 0 && (runBytes > 0 || len(longer)+len(runs) > most) {
			n := min(most, len(runs))
			if runBytes == 0 {
				n = min(n, len(longer)+len(runs)-most+1)
			}
			run, err := s.spill(s.merge(runs[:n], s.pieceBytes()))
			if err != nil {
				return nil, err
			}
			longer, runs = append(longer, run), runs[n:]
		}
		runs, runBytes = append(longer, runs...), 0
	}
}

// cursor is the next rows of a run.
type cursor struct {
	next    func() (Piece, error, bool)
	ended   bool
	waiting []keyed
}

// keyed is a piece of which the rows from start are yet to be merged.
type keyed struct {
	Piece
	keys  rowkey.Keys
	start int
}

// fill keeps at least a whole piece waiting, so that every run has a fair part in each round.
func (c *cursor) fill(key KeyFunc) error {
	for !c.ended && (len(c.waiting) == 0 || len(c.waiting) == 1 && c.waiting[0].start > 0) {
		p, err, more := c.next()
		if c.ended = !more; c.ended || err != nil {
			return err
		}
		keys, err := key(p.Exec, p.Array)
		if err != nil {
			return err
		}
		c.waiting = append(c.waiting, keyed{Piece: p, keys: keys})
	}
	return nil
}

func (c *cursor) lastKey() []byte {
	keys := &c.waiting[len(c.waiting)-1].keys
	return keys.At(keys.Len() - 1)
}

// take appends to parts the waiting rows whose keys are due, and has x hold their memory.
func (c *cursor) take(x *array.Exec, parts []array.Array, due func(key []byte) bool) []array.Array {
	for len(c.waiting) > 0 {
		p := &c.waiting[0]
		end := p.start + sort.Search(p.keys.Len()-p.start, func(i int) bool { return !due(p.keys.At(p.start + i)) })
		if end > p.start {
			x.Hold(p.Exec)
			parts, p.start = append(parts, array.Select(p.Array, array.Range(p.start, end))), end
		}
		if end < p.keys.Len() {
			break
		}
		p.Exec.Release()
		c.waiting = slices.Delete(c.waiting, 0, 1)
	}
	return parts
}

// merge works in rounds. Each takes from every run the rows that nothing unread can come before,
// and orders those. That moves whole columns at a time, where a heap would move single rows.
func (s *Sorter) merge(runs []Run, size int) Run {
	return func(yield func(Piece, error) bool) {
		cursors := make([]cursor, len(runs))
		for i, run := range runs {
			next, stop := iter.Pull2(run)
			defer stop()
			cursors[i].next = next
		}
		for {
			round, err := s.round(cursors, size)
			if err != nil {
				yield(Piece{}, err)
			}
			if err != nil || round == nil {
				return
			}
			for p, err := range round {
				if !yield(p, err) {
					return
				}
			}
		}
	}
}

// round returns the next rows, or nil if there are no more.
func (s *Sorter) round(cursors []cursor, size int) (Run, error) {
	// The bound is the least of the last keys read, and first the earliest run that has it.
	var bound []byte
	first := -1
	for i := range cursors {
		c := &cursors[i]
		if err := c.fill(s.Key); err != nil {
			return nil, err
		}
		if !c.ended && (first < 0 || bytes.Compare(c.lastKey(), bound) < 0) {
			bound, first = append(bound[:0], c.lastKey()...), i
		}
	}
	x := s.x.Fork()
	var parts []array.Array
	sources := 0
	for i := range cursors {
		before := len(parts)
		parts = cursors[i].take(x, parts, func(key []byte) bool {
			order := bytes.Compare(key, bound)
			return first < 0 || order < 0 || order == 0 && i <= first
		})
		sources += min(1, len(parts)-before)
	}
	switch sources {
	case 0:
		return nil, nil
	case 1:
		return s.asTheyAre(x, parts), nil
	}
	all, err := builder.Concat(x, s.dt, parts...)
	if err == nil {
		all, err = array.DecodeAll(x, all)
	}
	return s.sorted(Piece{all, x}, size), err
}

func (s *Sorter) asTheyAre(owner *array.Exec, parts []array.Array) Run {
	return func(yield func(Piece, error) bool) {
		defer owner.Release()
		for _, part := range parts {
			x := s.x.Fork()
			if x.Hold(owner); !yield(Piece{part, x}, nil) {
				return
			}
		}
	}
}
