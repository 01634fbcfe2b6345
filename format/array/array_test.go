package array_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	. "github.com/vortex/vortex/internal/test/testkit"
)

func pick[T any](values []T, rows array.Rows) (picked []T) {
	for row := range rows.All() {
		picked = append(picked, values[row])
	}
	return picked
}

func TestRowsAgreeWithAList(t *testing.T) {
	Seeded(t, 200, func(t *testing.T, r *rand.Rand) {
		n := r.IntN(700)
		rows := RandomRows(r, n)
		list := slices.Collect(rows.All())
		require.Len(t, list, rows.Len())

		inner := RandomRows(r, len(list))
		require.Equal(t, pick(list, inner), slices.Collect(rows.Pick(inner).All()))

		start := r.IntN(n + 1)
		end := start + r.IntN(n+1-start)
		var clipped, inRuns []int
		for _, row := range list {
			if start <= row && row < end {
				clipped = append(clipped, row-start)
			}
		}
		require.Equal(t, clipped, slices.Collect(rows.Clip(start, end).Shift(-start).All()))
		require.Equal(t, append([]int{-1}, clipped...), rows.Clip(start, end).Shift(-start).AppendTo([]int{-1}))
		for start, end := range rows.Runs() {
			require.NotContains(t, inRuns, start-1, "a run is as long as it can be")
			inRuns = slices.AppendSeq(inRuns, array.Range(start, end).All())
		}
		require.Equal(t, list, inRuns)
	})
}

func TestBitmapsAgreeWithBools(t *testing.T) {
	Seeded(t, 200, func(t *testing.T, r *rand.Rand) {
		bools, share := make([]bool, r.IntN(700)), r.Float64()
		for i := range bools {
			bools[i] = r.Float64() < share
		}
		bits, rows := array.PackBools(bools), RandomRows(r, len(bools))
		selected := bits.Select(rows)
		require.Equal(t, slices.Collect(array.PackBools(pick(bools, rows)).Ones()), slices.Collect(selected.Ones()))

		at := r.IntN(len(bools) - rows.Len() + 1)
		bits = bits.Clone()
		bits.Copy(at, selected)
		copy(bools[at:], pick(bools, rows))
		require.Equal(t, slices.Collect(array.PackBools(bools).Ones()), slices.Collect(bits.Ones()))
		require.Equal(t, len(bools), bits.Count()+bits.Not().Count())
	})
}

func TestSelectionsOfAnyDType(t *testing.T) {
	Seeded(t, 100, func(t *testing.T, r *rand.Rand) {
		dt := RandomDType(r, 2)
		values := RandomValues(r, dt, r.IntN(200))
		outer := RandomRows(r, len(values))
		inner := RandomRows(r, outer.Len())
		RequireValues(t, pick(pick(values, outer), inner), array.Select(array.Select(FromScalars(t, dt, values), outer), inner))
	})
}

func TestConstructorsCheckTheirValues(t *testing.T) {
	x, none := Exec(t), array.Validity{}
	billion, digits9 := scalar.Int256Of(1e9).AppendBytes(nil, 4), Must(dtype.Decimal(9, 0)).AsNullable()
	failure := func(_ array.Array, err error) error { return err }
	for name, err := range map[string]error{
		"beyond the precision": failure(array.NewDecimal(x, digits9, billion, 4, none)),
		"not UTF-8":            failure(array.NewBytes(x, dtype.UTF8(), []byte{0xff, 0xfe}, []uint32{0, 2}, none)),
		"a split character":    failure(array.NewBytes(x, dtype.UTF8(), []byte("é"), []uint32{0, 1, 2}, none)),
		"offsets out of order": failure(array.NewBytes(x, dtype.Binary(), []byte("ab"), []uint32{0, 2, 1}, none)),
		"a list past the end":  failure(array.NewList(dtype.List(dtype.Null()), array.NewNull(2), []uint32{1}, []uint32{2}, none)),
		"uneven columns":       failure(array.Table(array.Child{Array: array.NewNull(1)}, array.Child{Array: array.NewNull(2)})),
		"a forbidden null":     failure(array.WithNulls(x, array.FromSlice([]int8{1}), false, Must(array.AllNull(x, 1)))),
	} {
		assert.ErrorIs(t, err, format.ErrInvalid, name)
	}
	require.NoError(t, failure(array.NewDecimal(x, digits9, billion, 4, Must(array.AllNull(x, 1)))), "a null may hide anything")
}

// broken decodes to whatever its function says.
type broken struct {
	array.Base
	decode func(self array.Array) array.Array
}

func (*broken) Encoding() array.Encoding { return "broken" }

func (a *broken) Decode(*array.Exec, array.Rows) (array.Array, error) { return a.decode(a), nil }

func TestAnEncodingThatBreaksTheContract(t *testing.T) {
	for name, decode := range map[string]func(array.Array) array.Array{
		"nothing":      func(array.Array) array.Array { return nil },
		"wrong length": func(array.Array) array.Array { return array.FromSlice([]int8{1, 2}) },
		"wrong dtype":  func(array.Array) array.Array { return array.FromSlice([]uint8{1}) },
	} {
		_, err := array.DecodeAll(Exec(t), &broken{array.NewBase(dtype.I8.DType(), 1), decode})
		assert.ErrorIs(t, err, format.ErrPlugin, name)
	}
	_, err := array.DecodeAll(Exec(t), &broken{array.NewBase(dtype.I8.DType(), 1), func(self array.Array) array.Array { return self }})
	require.ErrorContains(t, err, "MaxDepth")
}

func TestAnExecCountsItsMemory(t *testing.T) {
	x := array.NewExec(t.Context(), format.Limits{MaxBatchBytes: 1 << 20})
	x.Free(Must(x.Alloc(100_000, 8)))
	Must(x.Alloc(100_000, 8))
	_, err := x.Alloc(100_000, 8)
	require.ErrorIs(t, err, format.ErrLimit)
	require.ErrorContains(t, err, "MaxBatchBytes")
	require.NoError(t, x.Fork().Reserve(100_000, 8))
}
