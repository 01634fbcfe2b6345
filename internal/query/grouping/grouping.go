// Package grouping computes aggregates for each group of rows, in parallel and in bounded memory.
//
// Each worker keeps a hash table of its own. At the end, or when the tables pass the budget, their
// entries go to a sorter as a key and a state. Sorting brings those of a group together, and
// makes the order of the groups independent of the workers.
package grouping

import (
	"cmp"
	"context"
	"encoding/binary"
	"math"
	"sync"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/internal/query/sorting"
	"github.com/vortex/vortex/internal/values/rowkey"
)

// Grouper takes rows from many goroutines at once. End it with [Grouper.Close].
type Grouper struct {
	keys       []dtype.DType
	aggregates []Aggregate
	dt         dtype.DType
	x          *array.Exec
	budget     int

	mu   sync.Mutex
	idle []*partial
	held int
	// sorting guards the sorter.
	sorting sync.Mutex
	sorter  *sorting.Sorter
}

// entryType is what is sorted. The key is a group's; then 0, or an aggregate's number from 1 and one of its
// distinct values. The state is the length of the group's key, and then that of each aggregate.
var entryType = dtype.Struct(dtype.Field{Name: "key", DType: dtype.Binary()}, dtype.Field{Name: "state", DType: dtype.Binary()})

const tagLen = 4

// New returns a grouper whose results have dt: a field for each key, and then one for each aggregate.
func New(ctx context.Context, dt dtype.DType, aggregates []Aggregate, memory int, dir string) *Grouper {
	memory = cmp.Or(memory, sorting.DefaultMemory)
	g := &Grouper{aggregates: aggregates, dt: dt, budget: memory / 4, x: array.NewExec(ctx, format.Limits{MaxBatchBytes: math.MaxInt})}
	for _, f := range dt.Fields()[:len(dt.Fields())-len(aggregates)] {
		g.keys = append(g.keys, f.DType)
	}
	g.sorter = sorting.New(ctx, entryType, sorting.Options{Memory: memory / 2, Dir: dir, Key: func(x *array.Exec, a array.Array) (rowkey.Keys, error) {
		entries, err := array.As[*array.Struct](x, a, array.All(a))
		if err != nil {
			return rowkey.Keys{}, err
		}
		return rowkey.Stored(x, entries.Fields()[0])
	}})
	return g
}

// Close frees what was spilled.
func (g *Grouper) Close() { g.sorter.Close() }

// partial is the groups that one worker has seen.
type partial struct {
	groups       *table
	accumulators []accumulator
	// counted is the size that the grouper knows of.
	counted int
}

func (g *Grouper) newPartial() *partial {
	p := &partial{groups: newTable()}
	for _, a := range g.aggregates {
		p.accumulators = append(p.accumulators, a.start())
	}
	return p
}

// Batch is rows that have been decoded for [Grouper.Add].
type Batch struct {
	keys   Numbered
	inputs []input
}

// Prepare decodes n rows of columns, which are the keys and then the arguments of the aggregates.
// It changes nothing, so it can be tried again.
func (g *Grouper) Prepare(x *array.Exec, n int, columns []array.Array) (b Batch, err error) {
	if b.keys, err = Number(x, n, columns[:len(g.keys)]); err != nil {
		return b, err
	}
	b.inputs = make([]input, len(g.aggregates))
	for i, a := range g.aggregates {
		if b.inputs[i], err = a.prepare(x, columns[len(g.keys)+i]); err != nil {
			return b, err
		}
	}
	return b, nil
}

// Add counts the rows of a batch.
func (g *Grouper) Add(b Batch) error {
	p := g.borrow()
	x := g.x.Fork()
	defer x.Release()
	numbers, err := array.Make[uint32](x, b.keys.Keys.Len())
	if err != nil {
		return err
	}
	if err := p.groups.number(x, &b.keys.Keys, numbers); err != nil {
		return err
	}
	groups, size := b.keys.Spread(numbers), p.groups.size()
	for i, in := range b.inputs {
		own := groups
		if in.rows.Len() < len(groups) {
			if own, err = array.Make[uint32](x, in.rows.Len()); err != nil {
				return err
			}
			in.rows.Gather(kernel.Bytes(own), kernel.Bytes(groups), 4)
		}
		p.accumulators[i].grow(p.groups.len())
		p.accumulators[i].add(own, in)
		size += p.accumulators[i].size()
	}
	if g.giveBack(p, size) {
		return nil
	}
	return g.dump(p)
}

func (g *Grouper) borrow() *partial {
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(g.idle) == 0 {
		return g.newPartial()
	}
	last := len(g.idle) - 1
	p := g.idle[last]
	g.idle[last], g.idle = nil, g.idle[:last]
	return p
}

// giveBack keeps a partial for the next batch, unless that would pass the budget.
func (g *Grouper) giveBack(p *partial, size int) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	const mostGroups = 1 << 30
	if g.held -= p.counted; g.held+size > g.budget || p.groups.len() > mostGroups {
		return false
	}
	g.held, p.counted, g.idle = g.held+size, size, append(g.idle, p)
	return true
}

// dump passes the entries of a partial to the sorter.
func (g *Grouper) dump(p *partial) error {
	var out *builder.Struct
	var x *array.Exec
	flush := func() error {
		if out == nil {
			return nil
		}
		defer x.Release()
		entries, err := out.Finish()
		if out = nil; err != nil {
			return err
		}
		g.sorting.Lock()
		defer g.sorting.Unlock()
		return g.sorter.Add(x, entries)
	}
	for key, state := range p.entries {
		if out == nil {
			x = g.x.Fork()
			out = builder.New(x, entryType).(*builder.Struct)
		}
		out.Field(0).(*builder.Bytes).Append(key)
		out.Field(1).(*builder.Bytes).Append(state)
		const pieceBytes = 256 << 10
		if out.EndRows(1); out.Size() > pieceBytes {
			if err := flush(); err != nil {
				return err
			}
		}
	}
	return flush()
}

// entries yields those of [entryType], in memory that it uses again.
func (p *partial) entries(yield func(key, state []byte) bool) {
	var key, state []byte
	begin := func(group, tag int) {
		key = binary.BigEndian.AppendUint32(append(key[:0], p.groups.key(group)...), uint32(tag))
		state = binary.AppendUvarint(state[:0], uint64(len(key)-tagLen))
	}
	for group := range p.groups.len() {
		begin(group, 0)
		for _, a := range p.accumulators {
			state = a.appendState(state, group)
		}
		if !yield(key, state) {
			return
		}
	}
	for i, a := range p.accumulators {
		d, ok := a.(*distinct)
		for j := 0; ok && j < d.seen.len(); j++ {
			group, value := d.at(j)
			begin(group, i+1)
			if key = append(key, value...); !yield(key, state) {
				return
			}
		}
	}
}
