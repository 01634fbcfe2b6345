// Package sorting sorts rows stably in bounded memory.
//
// Rows are gathered into blocks. Each full block is sorted, and spilled in the background as a
// run, and at the end the runs are merged. Rows that are in order already can be given as runs.
package sorting

import (
	"bytes"
	"cmp"
	"context"
	"iter"
	"math"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/query/spill"
	"github.com/vortex/vortex/internal/support/safely"
	"github.com/vortex/vortex/internal/values/rowkey"
)

// DefaultMemory is the budget where none is given.
const DefaultMemory = 1 << 30

// KeyFunc returns the keys of some rows.
type KeyFunc func(x *array.Exec, a array.Array) (rowkey.Keys, error)

// Options says how to sort.
type Options struct {
	Key KeyFunc
	// Memory is about the most bytes to hold, and Dir the folder for the rest.
	Memory int
	Dir    string
	// Limit, if not zero, says that only so many of the first rows are wanted. More may come.
	Limit int
}

// Piece is rows with the owner of their memory.
type Piece struct {
	Array array.Array
	Exec  *array.Exec
}

// Run is rows that are in order. It is ranged over once, and the pieces are released for it.
type Run = iter.Seq2[Piece, error]

// Sorter serves one goroutine at a time. End it with [Sorter.Close].
type Sorter struct {
	Options
	x  *array.Exec
	dt dtype.DType

	memory *array.Exec
	block  builder.Builder
	// cutoff, if set, is a key that Limit rows already come before or at.
	cutoff []byte

	store *spill.Store
	runs  []Run
	// spilled has the outcome of the block in the background, if there is one.
	spilled chan error
}

// New returns a sorter of rows of dt.
func New(ctx context.Context, dt dtype.DType, opts Options) *Sorter {
	opts.Memory = cmp.Or(opts.Memory, DefaultMemory)
	return &Sorter{Options: opts, dt: dt, x: array.NewExec(ctx, format.Limits{MaxBatchBytes: math.MaxInt})}
}

// The shares of the budget. A block is held twice, as one is spilled while the next fills,
// and takes up to twice its size while it grows, and again once it is sorted.
func (s *Sorter) blockBytes() int { return min(max(s.Memory/10, 32<<10), 64<<20) }
func (s *Sorter) keptBytes() int  { return max(0, s.Memory/2-128<<20) }
func (s *Sorter) pieceBytes() int { return min(max(s.Memory/1024, 16<<10), 1<<20) }

// Add copies the rows of a, and decodes them in x.
func (s *Sorter) Add(x *array.Exec, a array.Array) (err error) {
	if s.cutoff != nil {
		if a, err = s.beforeCutoff(x, a); err != nil {
			return err
		}
	}
	if a, err = array.DecodeAll(x, a); err != nil {
		return err
	}
	for start, step := 0, rowsIn(x, a, s.blockBytes()/4); start < a.Len(); start += step {
		if err := s.append(array.Select(a, array.Range(start, min(start+step, a.Len())))); err != nil {
			return err
		}
	}
	return nil
}

// rowsIn returns how many rows of a decoded array come to about size bytes.
func rowsIn(x *array.Exec, a array.Array, size int) int {
	total, _ := array.Size(x, a) // it is decoded
	return max(1, int(min(float64(a.Len()), float64(size)*float64(a.Len())/float64(max(1, total)))))
}

func (s *Sorter) beforeCutoff(x *array.Exec, a array.Array) (array.Array, error) {
	keys, err := s.Key(x, a)
	if err != nil {
		return nil, err
	}
	before, err := array.NewBitmap(x, a.Len())
	for i := 0; i < a.Len() && err == nil; i++ {
		before.Set(i, bytes.Compare(keys.At(i), s.cutoff) < 0)
	}
	return array.Select(a, array.Where(0, before)), err
}

func (s *Sorter) append(a array.Array) error {
	if s.block == nil {
		s.memory = s.x.Fork()
		s.block = builder.NewCopying(s.memory, s.dt)
	}
	if err := s.block.AppendArray(a); err != nil {
		return err
	}
	const sortBytes = 48 // what sorting takes for each row
	switch n := s.block.Len(); {
	case s.block.Size()+n*sortBytes >= s.blockBytes():
		return s.spillBlock()
	case s.Limit > 0 && n/2 >= s.Limit:
		return s.keepFirst()
	}
	return nil
}

func (s *Sorter) takeBlock() (Piece, error) {
	a, err := s.block.Finish()
	s.block = nil
	return Piece{a, s.memory}, err
}

// keepFirst cuts the block down to Limit rows.
func (s *Sorter) keepFirst() error {
	block, err := s.takeBlock()
	if err != nil {
		return err
	}
	defer block.Exec.Release()
	keys, order, err := s.order(block)
	if err != nil {
		return err
	}
	s.cutoff = append([]byte{}, keys.At(int(order[s.Limit-1]))...)
	first, err := Gather(block.Exec, block.Array, order[:s.Limit])
	if err != nil {
		return err
	}
	return s.append(first)
}

func (s *Sorter) order(p Piece) (rowkey.Keys, []uint32, error) {
	keys, err := s.Key(p.Exec, p.Array)
	if err != nil {
		return keys, nil, err
	}
	order, err := Order(p.Exec, keys)
	return keys, order, err
}

// sorted returns decoded rows as a run, in pieces of about size bytes. It releases them.
func (s *Sorter) sorted(p Piece, size int) Run {
	return func(yield func(Piece, error) bool) {
		defer p.Exec.Release()
		_, order, err := s.order(p)
		if err != nil {
			yield(Piece{}, err)
			return
		}
		if s.Limit > 0 {
			order = order[:min(len(order), s.Limit)]
		}
		for rows := range slices.Chunk(order, rowsIn(p.Exec, p.Array, size)) {
			x := s.x.Fork()
			x.Hold(p.Exec)
			a, err := Gather(x, p.Array, rows)
			if !yield(Piece{a, x}, cmp.Or(err, x.Context().Err())) {
				return
			}
		}
	}
}

// sortWhole moves all of one column before the next, which keeps its values in cache.
func (s *Sorter) sortWhole(p Piece) (Piece, error) {
	_, order, err := s.order(p)
	if err != nil {
		return p, err
	}
	if s.Limit > 0 {
		order = order[:min(len(order), s.Limit)]
	}
	p.Array, err = Gather(p.Exec, p.Array, order)
	return p, err
}

// inPieces cuts rows that are in order to the size in which they are spilled. It releases them.
func (s *Sorter) inPieces(p Piece) Run {
	var parts []array.Array
	for start, step := 0, rowsIn(p.Exec, p.Array, s.pieceBytes()); start < p.Array.Len(); start += step {
		parts = append(parts, array.Select(p.Array, array.Range(start, min(start+step, p.Array.Len()))))
	}
	return s.asTheyAre(p.Exec, parts)
}

func (s *Sorter) spillBlock() error {
	block, err := s.takeBlock()
	if err == nil {
		block, err = s.sortWhole(block)
	}
	if err = cmp.Or(err, s.wait()); err != nil {
		return err
	}
	s.spilled = make(chan error, 1)
	go func() {
		s.spilled <- safely.Do(func() error {
			run, err := s.spill(s.inPieces(block))
			s.runs = append(s.runs, run)
			return err
		})
	}()
	return nil
}

func (s *Sorter) wait() (err error) {
	if s.spilled != nil {
		err = <-s.spilled
		s.spilled = nil
	}
	return err
}

// spill stores a run, and returns the way to read it back.
func (s *Sorter) spill(run Run) (_ Run, err error) {
	if s.store == nil {
		if s.store, err = spill.New(s.dt, s.Dir, s.keptBytes()); err != nil {
			return nil, err
		}
	}
	var refs []spill.Ref
	for p, err := range run {
		if err != nil {
			return nil, err
		}
		ref, err := s.store.Put(p.Exec, p.Array)
		if err != nil {
			return nil, err
		}
		p.Exec.Release()
		refs = append(refs, ref)
	}
	return func(yield func(Piece, error) bool) {
		for _, ref := range refs {
			x := s.x.Fork()
			a, err := s.store.Get(x, ref)
			if !yield(Piece{a, x}, err) {
				return
			}
		}
	}, nil
}

// Sorted returns all the rows that were added, in order.
func (s *Sorter) Sorted() Run {
	return s.ahead(func(yield func(Piece, error) bool) {
		run, err := s.lastRun()
		if err != nil {
			yield(Piece{}, err)
			return
		}
		run(yield)
	})
}

// outputBytes is about the size of the pieces that the caller gets.
const outputBytes = 2 << 20

func (s *Sorter) lastRun() (Run, error) {
	if s.block != nil && s.spilled == nil {
		block, err := s.takeBlock()
		return s.sorted(block, outputBytes), err
	}
	if s.block != nil {
		if err := s.spillBlock(); err != nil {
			return nil, err
		}
	}
	if err := s.wait(); err != nil {
		return nil, err
	}
	return s.mergeAll(s.runs, 0)
}

// Merge returns the rows of runs in order; those of an earlier run come first among equals.
// Each run holds about runBytes while it is being read.
func (s *Sorter) Merge(runs []Run, runBytes int) Run {
	return s.ahead(func(yield func(Piece, error) bool) {
		run, err := s.mergeAll(runs, runBytes)
		if err != nil {
			yield(Piece{}, err)
			return
		}
		run(yield)
	})
}

// Close frees what was spilled.
func (s *Sorter) Close() {
	if _ = s.wait(); s.store != nil {
		s.store.Close()
	}
}

// ahead makes the pieces of a run on another goroutine, which has ended by the time the loop over them does.
func (s *Sorter) ahead(run Run) Run {
	return func(yield func(Piece, error) bool) {
		pieces, stop := make(chan Piece, min(max(s.Memory/16/outputBytes, 2), 8)), make(chan struct{})
		var failure error
		go func() {
			defer close(pieces)
			failure = safely.Do(func() error {
				for p, err := range run {
					if err != nil {
						return err
					}
					select {
					case pieces <- p:
					case <-stop:
						return nil
					}
				}
				return nil
			})
		}()
		defer func() {
			close(stop)
			for p := range pieces {
				p.Exec.Release()
			}
		}()
		for p := range pieces {
			if !yield(p, nil) {
				return
			}
		}
		if failure != nil {
			yield(Piece{}, failure)
		}
	}
}
