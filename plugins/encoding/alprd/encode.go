package alprd

import (
	"errors"
	"math"
	"math/bits"
	"slices"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/plugins/internal/deliver"
	"github.com/vortex/vortex/plugins/toolkit"
	"github.com/vortex/vortex/registry"
)

// Rust Vortex makes no larger dictionary, and no longer left part.
const maxDictionary, maxLeftBits = 8, 16

// cut is where to divide the floats, with the commonest left parts and the size that a sample promises.
type cut struct {
	rightBits  int
	dictionary []uint16
	size       int
}

func choose(in *registry.Input) cut {
	return registry.Memo(in, func() cut {
		a := in.Array.(array.Fixed)
		n, width := a.Len(), a.DType().Width()
		tops := make([]uint16, min(n, 256))
		for i := range tops {
			tops[i] = uint16(deliver.Word(a.Data(), width, toolkit.SampleRow(i, len(tops), n)) >> (8*width - maxLeftBits))
		}
		slices.Sort(tops)
		best := cut{size: math.MaxInt}
		for leftBits := maxLeftBits; leftBits > 0; leftBits-- {
			c, covered := cut{rightBits: 8*width - leftBits}, 0
			for _, t := range commonest(tops, maxLeftBits-leftBits) {
				c.dictionary, covered = append(c.dictionary, t.left), covered+t.count
				size := wire.NodeOverhead + toolkit.PackedSize(n, c.rightBits, width) + toolkit.PackedSize(n, bits.Len(uint(len(c.dictionary)-1)), 2)
				if missed := int(int64(len(tops)-covered) * int64(n) / int64(len(tops))); missed > 0 {
					size += toolkit.IndexSize(missed, n) + toolkit.PackedSize(missed, leftBits, 2)
				}
				c.size = size
				if size < best.size {
					best = c
				}
			}
		}
		return best
	})
}

type tally struct {
	left  uint16
	count int
}

// commonest returns the most frequent of sorted tops, once each has lost so many low bits.
func commonest(tops []uint16, drop int) []tally {
	best := make([]tally, 0, maxDictionary+1)
	for len(tops) > 0 {
		t := tally{left: tops[0] >> drop}
		for len(tops) > 0 && tops[0]>>drop == t.left {
			t.count, tops = t.count+1, tops[1:]
		}
		place := len(best)
		for place > 0 && best[place-1].count < t.count {
			place--
		}
		best = slices.Insert(best, place, t)
		best = best[:min(len(best), maxDictionary)]
	}
	return best
}

func estimate(_ *array.Exec, in *registry.Input) (int, error) {
	return choose(in).size + toolkit.ValiditySize(in.Array.(array.Fixed).Validity()), nil
}

func encode(x *array.Exec, in *registry.Input) (array.Array, error) {
	values, dt, c := in.Array.(array.Fixed), in.Array.DType(), choose(in)
	codes, err := array.Make[uint16](x, values.Len())
	if err != nil {
		return nil, err
	}
	rights, err := x.Alloc(values.Len(), dt.Width())
	if err != nil {
		return nil, err
	}
	// A left part's entry is its code plus one, or zero if it has none.
	entries, err := x.Alloc(1<<(8*dt.Width()-c.rightBits), 1)
	if err != nil {
		return nil, err
	}
	defer x.Free(entries)
	clear(entries)
	for code, left := range c.dictionary {
		entries[left] = byte(code + 1)
	}
	var missed []uint32
	var lefts []uint16
	if dt.Width() == 4 {
		missed, lefts = split(codes, kernel.Cast[uint32](rights), array.Values[uint32](values), c.rightBits, entries)
	} else {
		missed, lefts = split(codes, kernel.Cast[uint64](rights), array.Values[uint64](values), c.rightBits, entries)
	}
	a := &alprd{Base: array.NewBase(dt, values.Len()), rightBits: c.rightBits, dictionary: c.dictionary}
	var errs [3]error
	a.codes, errs[0] = array.NewFixed(dtype.U16.DType().WithNullable(dt.Nullable()), kernel.Bytes(codes), values.Validity())
	a.rights, errs[1] = array.NewFixed(rightType(dt), rights, array.Validity{})
	a.patches, errs[2] = toolkit.NewPatches(x, a.Len(), missed, array.FromSlice(lefts))
	return a, errors.Join(errs[:]...)
}

// split fills codes and rights, and returns the rows whose left parts have no entry, with those parts.
func split[T uint32 | uint64](codes []uint16, rights, values []T, rightBits int, entries []byte) (missed []uint32, lefts []uint16) {
	shift, mask := uint(rightBits)%64, T(1)<<rightBits-1
	// The inner loop makes no call, which keeps its variables in registers.
	var found [256]uint8
	for start := 0; start < len(values); start += len(found) {
		block := values[start:min(start+len(found), len(values))]
		blockCodes, blockRights, count := codes[start:][:len(block)], rights[start:][:len(block)], 0
		for i, v := range block {
			code := uint32(entries[v>>shift]) - 1
			if int32(code) < 0 {
				code, found[uint8(count)] = 0, uint8(i)
				count++
			}
			blockCodes[i], blockRights[i] = uint16(code), v&mask
		}
		for _, i := range found[:count] {
			missed, lefts = append(missed, uint32(start)+uint32(i)), append(lefts, uint16(values[start+int(i)]>>shift))
		}
	}
	return missed, lefts
}
