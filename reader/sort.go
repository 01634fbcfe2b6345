package reader

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/internal/file/container"
	"github.com/vortex/vortex/internal/query/sorting"
	"github.com/vortex/vortex/internal/support/safely"
	"github.com/vortex/vortex/internal/values/rowkey"
)

// Order returns the order that the file records for its rows, or nil.
func (f *File) Order(ctx context.Context) ([]expr.Ordering, error) {
	if !slices.Contains(f.AttachmentNames(), container.OrderAttachment) {
		return nil, nil
	}
	text, err := f.Attachment(ctx, container.OrderAttachment)
	if err != nil {
		return nil, err
	}
	if order, err := expr.ParseOrder(string(text)); err == nil {
		return order, nil
	}
	return nil, nil // a later release may know more ways to order, and the rows can do without
}

func (f *File) follows(ctx context.Context, order []expr.Ordering) (bool, error) {
	own, err := f.Order(ctx)
	same := func(a, b expr.Ordering) bool { return a.String() == b.String() }
	return len(own) >= len(order) && slices.EqualFunc(own[:len(order)], order, same), err
}

func (f *File) sortedRuns(ctx context.Context, p *plan) ([]Split, int, error) {
	if sorted, err := f.follows(ctx, p.orderBy); !sorted {
		return nil, 0, err
	}
	return []Split{{0, f.NumRows()}}, 0, nil
}

// sorted is the columns that go through a sort: those of the output and the keys, each once, and perhaps the positions.
type sorted struct {
	*plan
	source *plan
	dt     dtype.DType
	// outputs and keyColumns say where the plan's columns, and those of its keys, are among them.
	outputs, keyColumns []expr.Path
}

func (p *plan) newSorted() *sorted {
	s := &sorted{plan: p}
	var needed []expr.Path
	numbers := map[string]int{}
	place := func(paths []expr.Path) (places []expr.Path) {
		for _, path := range paths {
			if len(needed) > 0 && len(needed[0].Steps) == 0 {
				places = append(places, expr.Path{Steps: append([]int{0}, path.Steps...)})
				continue
			}
			id := fmt.Sprint(path.Steps)
			if _, ok := numbers[id]; !ok {
				numbers[id], needed = len(needed), append(needed, path)
			}
			places = append(places, expr.Path{Steps: []int{numbers[id]}})
		}
		return places
	}
	s.outputs = place(p.paths)
	s.keyColumns = place(p.keys.Columns())
	s.source = p.reading(needed, nil)
	if s.dt, s.source.positions = s.source.dt, p.positions; p.positions {
		s.dt = dtype.Struct(append(slices.Clip(s.dt.Fields()), dtype.Field{DType: dtype.I64.DType()})...)
	}
	return s
}

func columnsAt(x *array.Exec, a array.Array, places []expr.Path) ([]array.Array, error) {
	columns := make([]array.Array, len(places))
	for i, place := range places {
		var err error
		if columns[i], err = expr.Descend(x, a, place.Steps); err != nil {
			return nil, err
		}
	}
	return columns, nil
}

func (s *sorted) key(x *array.Exec, a array.Array) (rowkey.Keys, error) {
	columns, err := columnsAt(x, a, s.keyColumns)
	if err != nil {
		return rowkey.Keys{}, err
	}
	keys, err := s.keys.Eval(x, a.Len(), columns)
	if err != nil {
		return rowkey.Keys{}, err
	}
	return rowkey.Encode(x, a.Len(), keys.Fields(), sorting.Directions(s.orderBy))
}

func (s *sorted) newSorter(ctx context.Context) *sorting.Sorter {
	opts := sorting.Options{Key: s.key, Memory: s.memory}
	if s.limited {
		opts.Limit = int(min(s.limit, math.MaxInt))
	}
	return sorting.New(ctx, s.dt, opts)
}

// rowsOf returns a batch of the source as rows of s.dt.
func (s *sorted) rowsOf(b *Batch) (array.Array, error) {
	if !s.positions {
		return b.Array, nil
	}
	fields := append(slices.Clip(b.Array.(*array.Struct).Fields()), array.FromSlice(b.Positions))
	return array.NewStruct(s.dt, b.Len(), fields, array.Validity{})
}

func (p *plan) sort(from origin, out *output) (err error) {
	var runs []Split
	var runBytes int
	if from.table != nil && !p.taking {
		if runs, runBytes, err = from.table.sortedRuns(from.x.Context(), p); err != nil {
			return err
		}
		if len(runs) == 1 {
			return from.scan(p, p.rows().Clip(int(runs[0].Start), int(runs[0].End)), out.deliver)
		}
		if runs == nil && p.limited && p.limit <= mostTopRows && !p.sortsAll && len(p.paths) > 0 {
			return p.top(from, out)
		}
	}
	s := p.newSorted()
	sorter := s.newSorter(from.x.Context())
	defer sorter.Close()
	if runs != nil {
		return s.deliver(sorter.Merge(s.runs(from, runs), runBytes), out)
	}
	if err := s.source.each(from, func(b *Batch) error {
		a, err := s.rowsOf(b)
		if err != nil {
			return err
		}
		return sorter.Add(b.x, a)
	}); err != nil {
		return err
	}
	return s.deliver(sorter.Sorted(), out)
}

// runs returns the scans of stretches that are in order.
func (s *sorted) runs(from origin, splits []Split) (runs []sorting.Run) {
	source := *s.source
	source.concurrency, source.batchRows = 1, min(source.batchRows, 8192)
	for _, split := range splits {
		runs = append(runs, func(yield func(sorting.Piece, error) bool) {
			err := from.scan(&source, s.rows().Clip(int(split.Start), int(split.End)), func(b *Batch) error {
				a, err := s.rowsOf(b)
				if err == nil && !yield(sorting.Piece{Array: a, Exec: b.x}, nil) {
					return errEnough
				}
				return err
			})
			if err != nil && !errors.Is(err, errEnough) {
				yield(sorting.Piece{}, err)
			}
		})
	}
	return runs
}

// deliver makes batches of sorted rows.
func (s *sorted) deliver(run sorting.Run, out *output) error {
	for piece, err := range run {
		if err != nil {
			return err
		}
		for rows := range cut(array.All(piece.Array), nil, 1, s.batchRows) {
			b := &Batch{x: piece.Exec.Fork()}
			b.x.Hold(piece.Exec)
			if err := safely.Do(func() error { return s.fill(b, array.Select(piece.Array, rows)) }); err != nil {
				return err
			}
			if err := out.deliver(b); err != nil {
				return err
			}
		}
		piece.Exec.Release()
	}
	return nil
}

func (s *sorted) fill(b *Batch, a array.Array) error {
	columns, err := columnsAt(b.x, a, s.outputs)
	if err != nil {
		return err
	}
	if b.Array, err = s.assemble(b.x, a.Len(), columns); err != nil {
		return err
	}
	if s.positions {
		column, err := expr.Descend(b.x, a, []int{len(s.dt.Fields()) - 1})
		if err != nil {
			return err
		}
		positions, _, err := array.Numbers[int64](b.x, column)
		if b.Positions = slices.Clone(positions); err != nil {
			return err
		}
	}
	return s.complete(b)
}
