package reader

import (
	"fmt"
	"iter"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
)

// FromArrays returns a stream of arrays of dt, so that rows from anywhere can be scanned as
// those of a file are. The arrays must not change once they are yielded.
func FromArrays(dt dtype.DType, arrays iter.Seq2[array.Array, error], opts ...Option) *Stream {
	s := &Stream{config: newConfig(opts), dt: dt}
	s.arrays = func(*array.Exec) iter.Seq2[array.Array, error] {
		return func(yield func(array.Array, error) bool) {
			for a, err := range arrays {
				if err == nil && !a.DType().Equal(dt) {
					err = format.Invalidf("an array of %s is among those of %s", a.DType(), dt)
				}
				if !yield(a, err) || err != nil {
					return
				}
			}
		}
	}
	return s
}

// Piece is a table for [Concat].
type Piece struct {
	// Name stands for the table in errors.
	Name   string
	DType  dtype.DType
	Arrays iter.Seq2[array.Array, error]
	// Constants are further columns, as for a [Part].
	Constants scalar.Scalar
}

// Concat is [FromArrays] for several tables, one after another. Their columns match as in a [Union].
func Concat(pieces []Piece, opts ...Option) (*Stream, error) {
	if len(pieces) == 0 {
		return nil, format.Invalidf("there is no table to read")
	}
	tables := make([]namedType, len(pieces))
	for i, piece := range pieces {
		tables[i] = namedType{piece.Name, withConstants(piece.DType, piece.Constants)}
	}
	dt, err := mergeAll(tables)
	if err != nil {
		return nil, err
	}
	s := &Stream{config: newConfig(opts), dt: dt}
	s.arrays = func(x *array.Exec) iter.Seq2[array.Array, error] {
		return func(yield func(array.Array, error) bool) {
			for _, piece := range pieces {
				for a, err := range piece.Arrays {
					if err == nil {
						a, err = (&merging{dt: s.dt, constants: piece.Constants}).convert(x.Fork(), a)
					}
					if err != nil {
						yield(nil, fmt.Errorf("%s: %w", piece.Name, err))
						return
					}
					if !yield(a, nil) {
						return
					}
				}
			}
		}
	}
	return s, nil
}
