package grouping

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/values/rowkey"
)

// Aggregate is one function of the rows of a group. It ignores those where its argument is null.
type Aggregate struct {
	Result  dtype.DType
	prepare func(x *array.Exec, a array.Array) (input, error)
	start   func() accumulator
}

// input is the rows of a batch that count, and their values in the form that an accumulator takes.
type input struct {
	rows   array.Rows
	values array.Fixed
	keys   rowkey.Keys
}

// accumulator is the state of an aggregate for each group.
type accumulator interface {
	// grow makes room for so many groups in all.
	grow(groups int)
	// add counts each value of the input in its group.
	add(groups []uint32, in input)
	size() int
	appendState(dst []byte, group int) []byte
	// mergeState adds what appendState wrote to a group, and returns the bytes after that.
	mergeState(group int, state []byte) []byte
	finish(x *array.Exec, dt dtype.DType) (array.Array, error)
}

// IsAggregate reports whether a name is that of an aggregate.
func IsAggregate(name string) bool {
	return slices.Contains([]string{"count", "count_distinct", "sum", "avg", "min", "max"}, name)
}

// Bind returns the named aggregate of an argument of dt.
func Bind(name string, dt dtype.DType) (Aggregate, error) {
	i64 := dtype.I64.DType()
	switch {
	case name == "count":
		return Aggregate{i64, validRows, func() accumulator { return new(counter) }}, nil
	case name == "count_distinct" && dt.Equatable():
		return Aggregate{i64, validKeys, func() accumulator { return &distinct{seen: newTable()} }}, nil
	case name == "count_distinct":
		return Aggregate{}, format.Invalidf("values of %s cannot be compared", dt)
	case name == "sum" || name == "avg":
		return bindSum(dt, name == "avg")
	case !dt.Ordered():
		return Aggregate{}, format.Invalidf("%s has no order", dt)
	}
	return Aggregate{dt.AsNullable(), validKeys, func() accumulator { return &extreme{greatest: name == "max"} }}, nil
}

func validRows(x *array.Exec, a array.Array) (input, error) {
	valid, err := array.DecodeValidity(x, a, array.All(a))
	return input{rows: valid.Rows(a.Len())}, err
}

func validKeys(x *array.Exec, a array.Array) (in input, err error) {
	if in, err = validRows(x, a); err == nil {
		in.keys, _, err = rowkey.Values(x, array.Select(a, in.rows))
	}
	return in, err
}

// extended returns s with zero values up to a length of n.
func extended[T any](s []T, n int) []T {
	if n > cap(s) {
		s = slices.Grow(s, max(n-len(s), len(s))) // append would grow by a quarter
	}
	return append(s, make([]T, n-len(s))...)
}

type counter struct{ counts []int64 }

func (c *counter) grow(groups int) { c.counts = extended(c.counts, groups) }
func (c *counter) size() int       { return 8 * cap(c.counts) }

func (c *counter) add(groups []uint32, _ input) {
	counts := c.counts
	if len(counts) == 1 {
		counts[0] += int64(len(groups))
		return
	}
	for _, group := range groups {
		counts[group]++
	}
}

func (c *counter) appendState(dst []byte, group int) []byte {
	return binary.AppendVarint(dst, c.counts[group])
}

func (c *counter) mergeState(group int, state []byte) []byte {
	count, n := binary.Varint(state)
	c.counts[group] += count
	return state[n:]
}

func (c *counter) finish(*array.Exec, dtype.DType) (array.Array, error) {
	return array.FromSlice(c.counts), nil
}

// distinct has the pairs of a group and a value. They are counted only once all the workers' are sorted.
type distinct struct {
	counter
	seen *table
}

func (d *distinct) size() int { return d.counter.size() + d.seen.size() }

func (d *distinct) add(groups []uint32, in input) {
	var pair []byte
	for i, group := range groups {
		pair = append(binary.LittleEndian.AppendUint32(pair[:0], group), in.keys.At(i)...)
		d.seen.find(pair)
	}
}

func (d *distinct) at(i int) (group int, value []byte) {
	pair := d.seen.key(i)
	return int(binary.LittleEndian.Uint32(pair)), pair[4:]
}

// extreme has the key of the least or the greatest value.
type extreme struct {
	greatest bool
	best     []candidate
	// long is the bytes in the keys of more than a word.
	long int
}

type candidate struct {
	word uint64
	// length counts from 1, and is 0 if there is no value yet.
	length int
	rest   []byte
}

func (e *extreme) grow(groups int) { e.best = extended(e.best, groups) }
func (e *extreme) size() int       { return int(unsafe.Sizeof(candidate{}))*cap(e.best) + e.long }

func (e *extreme) add(groups []uint32, in input) {
	for i, group := range groups {
		key, c := in.keys.At(i), &e.best[group]
		if word := rowkey.Word(key); c.length == 0 || word == c.word && len(key) > 8 || word != c.word && (word > c.word) == e.greatest {
			e.offer(c, key)
		}
	}
}

func (e *extreme) offer(c *candidate, key []byte) {
	word, rest := rowkey.Word(key), key[min(8, len(key)):]
	if order := cmp.Or(cmp.Compare(word, c.word), bytes.Compare(rest, c.rest)); c.length > 0 && (order > 0) != e.greatest {
		return
	}
	e.long -= cap(c.rest)
	*c = candidate{word, 1 + len(key), append(c.rest[:0], rest...)}
	e.long += cap(c.rest)
}

func (c *candidate) appendKey(dst []byte) []byte {
	end := len(dst) + max(0, c.length-1)
	return append(binary.BigEndian.AppendUint64(dst, c.word), c.rest...)[:end]
}

func (e *extreme) appendState(dst []byte, group int) []byte {
	return e.best[group].appendKey(binary.AppendUvarint(dst, uint64(e.best[group].length)))
}

func (e *extreme) mergeState(group int, state []byte) []byte {
	length, n := binary.Uvarint(state)
	if state = state[n:]; length == 0 {
		return state
	}
	e.offer(&e.best[group], state[:length-1])
	return state[length-1:]
}

func (e *extreme) finish(x *array.Exec, dt dtype.DType) (_ array.Array, err error) {
	out := builder.New(x, dt)
	var key []byte
	for i := range e.best {
		if key = e.best[i].appendKey(key[:0]); e.best[i].length == 0 {
			err = out.AppendNulls(1)
		} else {
			_, err = rowkey.AppendValue(out, key)
		}
		if err != nil {
			return nil, err
		}
	}
	return out.Finish()
}
