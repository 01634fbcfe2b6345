package wire

import (
	"iter"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
)

// FetchFunc makes part, a slice of a segment's memory, hold its verified bytes. It does nothing for
// bytes that it has fetched before, or for other memory. Many goroutines may call it at once.
type FetchFunc func(part []byte) error

// ReadPartly is [Read] for a tree whose buffers have yet to be fetched. A plugin that asks for
// [Node.Buffer] gets all of it at once, and one that asks for [Node.Ranged] only what it reads.
func ReadPartly(x *array.Exec, r Resolver, t *Tree, dt dtype.DType, n int, fetch FetchFunc) (array.Array, error) {
	return (&Node{x: x, resolver: r, fetch: fetch}).read(t, dt, n)
}

// Ranged is a buffer whose bytes may be fetched only as they are asked for. An array that keeps
// one in place of a slice lets a take read just the blocks that hold its rows.
//
// It is safe for concurrent use. The bytes must not be changed, and may be at any address.
type Ranged struct {
	data  []byte
	fetch FetchFunc
}

// RangedOf returns a buffer that is already in memory.
func RangedOf(data []byte) Ranged { return Ranged{data: data} }

// Len returns the number of bytes.
func (r Ranged) Len() int { return len(r.data) }

// InMemory returns the bytes, if none ever needed fetching.
func (r Ranged) InMemory() ([]byte, bool) {
	if r.fetch != nil {
		return nil, false
	}
	return r.data, true
}

// Read returns the bytes from start up to end, which are in bounds.
func (r Ranged) Read(start, end int) ([]byte, error) {
	part := r.data[start:end]
	if r.fetch == nil {
		return part, nil
	}
	return part, r.fetch(part)
}

// All returns all the bytes.
func (r Ranged) All() ([]byte, error) { return r.Read(0, r.Len()) }

// Spans returns the whole buffer, of which only the spans, each a start and an end, are sure to hold their bytes.
func (r Ranged) Spans(spans iter.Seq2[int, int]) ([]byte, error) {
	if r.fetch == nil {
		return r.data, nil
	}
	pending := joiner{Ranged: r}
	spans(pending.add)
	return pending.finish()
}

// joiner fetches near spans as one.
type joiner struct {
	Ranged
	from, to int
	err      error
}

func (j *joiner) add(start, end int) bool {
	const near = 1 << 10
	if j.err == nil && (start < j.from || start > j.to+near || j.from == j.to) {
		j.err = j.fetch(j.data[j.from:j.to])
		j.from, j.to = start, start
	}
	j.to = max(j.to, end)
	return j.err == nil
}

func (j *joiner) finish() ([]byte, error) {
	if j.err != nil {
		return nil, j.err
	}
	return j.data, j.fetch(j.data[j.from:j.to])
}

// Rows is [Ranged.Spans] for the chosen values of a buffer in which each has the given width.
func (r Ranged) Rows(rows array.Rows, width int) ([]byte, error) {
	if r.fetch == nil {
		return r.data, nil
	}
	pending := joiner{Ranged: r}
	for start, end := range rows.Runs() {
		if !pending.add(start*width, end*width) {
			break
		}
	}
	return pending.finish()
}
