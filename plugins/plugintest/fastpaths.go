package plugintest

import (
	"errors"
	"fmt"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/internal/kernel"
)

func checkValidity(x *array.Exec, a array.Array, rows array.Rows, want *model) error {
	if _, ok := a.(array.ValidityDecoder); !ok {
		return nil
	}
	got, err := array.DecodeValidity(x, a, rows)
	if err != nil {
		return err
	}
	valid, err := array.DecodeValidity(x, want.array, array.All(want.array))
	if err != nil {
		return err
	}
	if !got.AllValid() && got.Bits().Len() != rows.Len() {
		return fmt.Errorf("got the validity of %d rows", got.Bits().Len())
	}
	for row := range rows.Len() {
		if got.IsValid(row) != valid.IsValid(row) {
			return fmt.Errorf("value %d is valid: %t, want %t", row, got.IsValid(row), valid.IsValid(row))
		}
	}
	return nil
}

// checkSinks decodes into a buffer and piece by piece, with and without a number to add.
func checkSinks(x *array.Exec, a array.Array, rows array.Rows, want *model) error {
	width := a.DType().Width()
	if _, ok := a.(array.IntoDecoder); !ok || width == 0 {
		return nil
	}
	adds := []uint64{0}
	if a.DType().IsInteger() {
		adds = append(adds, 0x8123456789abcdef)
	}
	for _, add := range adds {
		for _, inPieces := range []bool{false, true} {
			got, err := drain(x, a, rows, add, inPieces)
			if err == nil {
				err = want.compare(x, got)
			}
			if err != nil {
				return fmt.Errorf("with Add %#x, Each %t: %w", add, inPieces, err)
			}
		}
	}
	return nil
}

// drain returns what a delivers to a sink, less the number that the sink had it add.
func drain(x *array.Exec, a array.Array, rows array.Rows, add uint64, inPieces bool) (array.Array, error) {
	width := a.DType().Width()
	data, err := x.Alloc(rows.Len(), width)
	if err != nil {
		return nil, err
	}
	kernel.Fill(data, []byte{0xcd})
	sink, filled := array.Sink{Add: add, Dst: data}, len(data)
	if inPieces {
		filled = 0
		sink = array.Sink{Add: add, Each: func(at int, piece []byte) error {
			if at*width != filled || len(piece) > min(array.PieceLen*width, len(data)-filled) || len(piece)%width != 0 {
				return fmt.Errorf("a piece of %d bytes at value %d follows %d values", len(piece), at, filled/width)
			}
			filled += copy(data[filled:], piece)
			return nil
		}}
	}
	validity, err := array.DecodeInto(x, a, rows, sink)
	if err != nil {
		return nil, err
	}
	if filled != len(data) {
		return nil, errors.New("the pieces end early")
	}
	if add != 0 {
		kernel.Add(data, data, width, -add)
	}
	return array.NewFixed(a.DType(), data, validity)
}

func (c *checker) checkMatch(x *array.Exec, a array.Array, rows array.Rows, want *model) error {
	if _, ok := a.(array.Matcher); !ok || rows.Len() == 0 || !a.DType().Equatable() {
		return nil
	}
	values, err := array.DecodeAll(x, want.array)
	if err != nil {
		return err
	}
	predicates, err := c.predicates(x, values)
	if err != nil {
		return err
	}
	for _, p := range predicates {
		if c.rng.IntN(3) == 0 {
			p = predicate{"not " + p.name, p.test.Not()}
		}
		got, err := compute.Match(x, a, rows, p.test)
		if err != nil {
			return fmt.Errorf("%.200s: %w", p.name, err)
		}
		expected, err := compute.Match(x, values, array.All(values), p.test)
		if err != nil {
			return err
		}
		if row := got.And(expected.Not()).Or(expected.And(got.Not())).Next(0, true); row < got.Len() {
			v, err := array.ScalarAt(x, values, row)
			return errors.Join(fmt.Errorf("%.200s is %t for value %d, which is %.80s", p.name, got.Get(row), row, v), err)
		}
	}
	return nil
}

func checkMinMax(x *array.Exec, a array.Array, want *model) error {
	if _, ok := a.(array.MinMaxer); !ok || !a.DType().Ordered() {
		return nil
	}
	lo, hi, err := compute.MinMax(x, a)
	if err != nil {
		return fmt.Errorf("method MinMax: %w", err)
	}
	wantLo, wantHi, err := compute.MinMax(x, want.array)
	if err == nil && (!lo.Identical(wantLo) || !hi.Identical(wantHi)) {
		err = fmt.Errorf("method MinMax: got %.80s and %.80s, want %.80s and %.80s", lo, hi, wantLo, wantHi)
	}
	return err
}
