package builder

import (
	"iter"
	"math"
	"sort"
	"strconv"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
)

// Chunked is arrays of one dtype, each in its own encoding, one after another.
type Chunked struct {
	array.Base
	chunks []array.Array
	ends   []int
}

// NewChunked returns the array of chunks, which it keeps.
func NewChunked(dt dtype.DType, chunks ...array.Array) (*Chunked, error) {
	ends, n := make([]int, len(chunks)), 0
	for i, chunk := range chunks {
		if err := checkArray(dt, chunk); err != nil {
			return nil, err
		}
		if chunk.Len() > math.MaxInt-n {
			return nil, format.Limitf("the chunks have more than %d rows", math.MaxInt)
		}
		n += chunk.Len()
		ends[i] = n
	}
	return &Chunked{array.NewBase(dt, n), chunks, ends}, nil
}

// Chunks is [NewChunked], except that a single chunk is returned as it is.
func Chunks(dt dtype.DType, chunks ...array.Array) (array.Array, error) {
	if len(chunks) == 1 {
		return chunks[0], checkArray(dt, chunks[0])
	}
	return NewChunked(dt, chunks...)
}

// Encoding returns "chunked".
func (*Chunked) Encoding() array.Encoding { return "chunked" }

// Chunks returns the chunks. Do not modify the slice.
func (a *Chunked) Chunks() []array.Array { return a.chunks }

// Children implements [array.Parent].
func (a *Chunked) Children() []array.Child {
	children := make([]array.Child, len(a.chunks))
	for i, chunk := range a.chunks {
		children[i] = array.Child{Name: strconv.Itoa(i), Array: chunk}
	}
	return children
}

// Split yields each chunk that holds some of rows, with those rows in its own numbering.
func (a *Chunked) Split(rows array.Rows) iter.Seq2[array.Array, array.Rows] {
	return func(yield func(array.Array, array.Rows) bool) {
		first, last := rows.Bounds()
		for i := sort.SearchInts(a.ends, first+1); i < len(a.ends); i++ {
			start := a.ends[i] - a.chunks[i].Len()
			if start >= last {
				return
			}
			if part := rows.Clip(start, a.ends[i]); part.Len() > 0 && !yield(a.chunks[i], part.Shift(-start)) {
				return
			}
		}
	}
}

// Decode implements [array.Array].
func (a *Chunked) Decode(x *array.Exec, rows array.Rows) (array.Array, error) {
	var parts []array.Array
	for chunk, part := range a.Split(rows) {
		parts = append(parts, array.Select(chunk, part))
	}
	if len(parts) == 1 {
		return parts[0], nil
	}
	return Concat(x, a.DType(), parts...)
}

// DecodeInto implements [array.IntoDecoder].
func (a *Chunked) DecodeInto(x *array.Exec, chosen array.Rows, sink array.Sink) (array.Validity, error) {
	first, last := chosen.Bounds()
	if i := sort.SearchInts(a.ends, first+1); i < len(a.ends) && last <= a.ends[i] {
		return array.DecodeInto(x, a.chunks[i], chosen.Shift(a.chunks[i].Len()-a.ends[i]), sink)
	}
	done := rows{env: env{x: x}}
	for chunk, part := range a.Split(chosen) {
		rest := array.Sink{Add: sink.Add}
		if sink.Each == nil {
			rest.Dst = sink.Dst[done.n*a.DType().Width():]
		} else {
			rest.Each = func(at int, values []byte) error { return sink.Each(done.n+at, values) }
		}
		v, err := array.DecodeInto(x, chunk, part, rest)
		if err != nil {
			return v, err
		}
		done.note(done.add(part.Len(), v))
	}
	return done.finish()
}

// DecodeValidity implements [array.ValidityDecoder].
func (a *Chunked) DecodeValidity(x *array.Exec, chosen array.Rows) (array.Validity, error) {
	done := rows{env: env{x: x}}
	for chunk, part := range a.Split(chosen) {
		v, err := array.DecodeValidity(x, chunk, part)
		if err != nil {
			return v, err
		}
		done.note(done.add(part.Len(), v))
	}
	return done.finish()
}
