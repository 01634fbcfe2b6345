package grouping

import (
	"bytes"
	"encoding/binary"

	"golang.org/x/sync/errgroup"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/internal/query/sorting"
	"github.com/vortex/vortex/internal/support/safely"
	"github.com/vortex/vortex/internal/values/rowkey"
)

// Results passes the groups to emit, some at a time and in the order of their keys, each with the
// owner of its memory. With no keys there is one group, even of no rows.
func (g *Grouper) Results(emit func(x *array.Exec, a array.Array) error) error {
	var dumps errgroup.Group
	for len(g.idle) > 0 {
		p := g.borrow()
		dumps.Go(func() error { return safely.Do(func() error { return g.dump(p) }) })
	}
	if err := dumps.Wait(); err != nil {
		return err
	}
	c := combiner{Grouper: g, emit: emit}
	for piece, err := range g.sorter.Sorted() {
		if err == nil {
			err = c.addEntries(piece)
		}
		if err != nil {
			return err
		}
	}
	if c.out == nil && len(g.keys) == 0 {
		if err := c.nextGroup(nil); err != nil {
			return err
		}
	}
	return c.flush()
}

// combiner turns sorted entries into rows.
type combiner struct {
	*Grouper
	emit func(*array.Exec, array.Array) error
	// last is the key of the entry before.
	last []byte

	memory       *array.Exec
	out          []builder.Builder // for the keys
	accumulators []accumulator
	groups       int
	size         int
}

func (c *combiner) addEntries(piece sorting.Piece) error {
	defer piece.Exec.Release()
	decoded, err := array.DecodeAll(piece.Exec, piece.Array)
	if err != nil {
		return err
	}
	fields := decoded.(*array.Struct).Fields()
	keys, states := fields[0].(*array.Bytes), fields[1].(*array.Bytes)
	for i := range keys.Len() {
		key, state := keys.At(i), states.At(i)
		length, n := binary.Uvarint(state)
		tag, repeated := binary.BigEndian.Uint32(key[length:]), bytes.Equal(key, c.last)
		switch c.last = append(c.last[:0], key...); {
		case tag > 0 && !repeated:
			c.accumulators[tag-1].(*distinct).counts[c.groups-1]++
		case tag == 0 && !repeated:
			if err := c.nextGroup(key[:length]); err != nil {
				return err
			}
		}
		if tag == 0 {
			state, c.size = state[n:], c.size+len(key)+len(state)
			for _, a := range c.accumulators {
				state = a.mergeState(c.groups-1, state)
			}
		}
	}
	return nil
}

func (c *combiner) nextGroup(key []byte) (err error) {
	const mostGroups, mostBytes = 16384, 8 << 20
	if c.groups == mostGroups || c.size > mostBytes {
		if err := c.flush(); err != nil {
			return err
		}
	}
	if c.groups == 0 {
		c.memory, c.accumulators, c.out = c.x.Fork(), c.newPartial().accumulators, []builder.Builder{}
		for _, dt := range c.keys {
			c.out = append(c.out, builder.New(c.memory, dt))
		}
	}
	c.groups++
	for _, a := range c.accumulators {
		a.grow(c.groups)
	}
	for i := 0; i < len(c.out) && err == nil; i++ {
		key, err = rowkey.Append(c.out[i], key)
	}
	return err
}

func (c *combiner) flush() (err error) {
	if c.groups == 0 {
		return nil
	}
	fields := make([]array.Array, len(c.dt.Fields()))
	for i := 0; i < len(fields) && err == nil; i++ {
		if i < len(c.out) {
			fields[i], err = c.out[i].Finish()
		} else {
			fields[i], err = c.accumulators[i-len(c.out)].finish(c.memory, c.dt.Fields()[i].DType)
		}
	}
	if err != nil {
		return err
	}
	rows, err := array.NewStruct(c.dt, c.groups, fields, array.Validity{})
	if c.groups, c.size = 0, 0; err != nil {
		return err
	}
	return c.emit(c.memory, rows)
}
