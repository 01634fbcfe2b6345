package builder_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	. "github.com/vortex/vortex/internal/test/testkit"
)

var i32 = dtype.I32.DType()

func TestAnyMixOfAppendsMatchesAModel(t *testing.T) {
	Seeded(t, 400, func(t *testing.T, r *rand.Rand) {
		dt := RandomDType(r, 3)
		b := OneOf(r, builder.New, builder.New, builder.NewCopying)(Exec(t), dt)
		for range 2 { // a finished builder starts again
			var model []scalar.Scalar
			for range r.IntN(10) {
				model = append(model, appendSomething(t, r, b)...)
				require.Equal(t, len(model), b.Len())
				require.GreaterOrEqual(t, b.Size(), 0)
			}
			built, err := b.Finish()
			require.NoError(t, err)
			assert.True(t, array.IsCanonical(built))
			assert.True(t, built.DType().Equal(dt))
			RequireValues(t, model, built)
		}
	})
}

// appendSomething makes a random append, and returns the values that it added.
func appendSomething(t *testing.T, r *rand.Rand, b builder.Builder) []scalar.Scalar {
	dt, n := b.DType(), OneOf(r, 0, 1, 3, 20)
	repeated := func(v scalar.Scalar) []scalar.Scalar { return slices.Repeat([]scalar.Scalar{v}, n) }
	switch r.IntN(7) {
	case 0:
		if !dt.Nullable() {
			require.ErrorIs(t, b.AppendNulls(n), format.ErrInvalid)
			return nil
		}
		require.NoError(t, b.AppendNulls(n))
		return repeated(scalar.Null(dt))
	case 1:
		require.NoError(t, b.Grow(n))
		require.NoError(t, b.AppendZeros(n))
		return repeated(scalar.Zero(dt))
	case 2:
		v := RandomValue(r, dt)
		require.NoError(t, b.AppendScalar(v, n))
		return repeated(v)
	case 3:
		v := RandomValue(r, dt)
		require.NoError(t, b.AppendArray(builder.NewConstant(v, n)))
		return repeated(v)
	}
	first, second := RandomValues(r, dt, n), RandomValues(r, dt, r.IntN(70))
	chunked := Must(builder.NewChunked(dt, FromScalars(t, dt, first), FromScalars(t, dt, second)))
	rows, all := RandomRows(r, chunked.Len()), slices.Concat(first, second)
	require.NoError(t, b.AppendArray(array.Select(chunked, rows)))
	var added []scalar.Scalar
	for row := range rows.All() {
		added = append(added, all[row])
	}
	validity := Must(array.DecodeValidity(Exec(t), chunked, rows))
	for i, v := range added {
		require.Equal(t, !v.IsNull(), validity.IsValid(i))
	}
	return added
}

func TestAWrongDTypeIsRefusedEvenWhenEmpty(t *testing.T) {
	other := dtype.Struct(dtype.Field{Name: "other", DType: i32})
	Seeded(t, 60, func(t *testing.T, r *rand.Rand) {
		b := builder.New(Exec(t), RandomDType(r, 2))
		require.ErrorIs(t, b.AppendArray(FromScalars(t, other, nil)), format.ErrInvalid)
		require.ErrorIs(t, b.AppendScalar(scalar.Zero(other), 1), format.ErrInvalid)
		require.ErrorIs(t, b.AppendZeros(-1), format.ErrInvalid)
		assert.Zero(t, b.Len())
	})
	_, err := builder.NewChunked(i32, array.FromSlice([]int64{}))
	require.ErrorIs(t, err, format.ErrInvalid)
}

func TestTypedAppends(t *testing.T) {
	x := Exec(t)
	finish := func(b builder.Builder) []string { return Strings(t, Must(b.Finish())) }

	ints := builder.New(x, i32.AsNullable()).(*builder.Primitive[int32])
	ints.Append(1)
	require.NoError(t, ints.AppendNulls(1))
	ints.AppendSlice([]int32{2, 3})
	assert.Equal(t, []string{"1", "null", "2", "3"}, finish(ints))

	bools := builder.New(x, dtype.Bool()).(*builder.Bool)
	bools.Append(true)
	bools.AppendSlice([]bool{false, true})
	assert.Equal(t, []string{"true", "false", "true"}, finish(bools))

	texts := builder.New(x, dtype.UTF8()).(*builder.Bytes)
	texts.Append([]byte("short"))
	require.NoError(t, texts.AppendSlice([]string{"", "longer than a view holds"}))
	require.ErrorContains(t, texts.AppendSlice([]string{"fine", "\xc3", "\xa9"}), "not valid UTF-8")
	assert.Equal(t, []string{`"short"`, `""`, `"longer than a view holds"`}, finish(texts))

	decimals := builder.New(x, Must(dtype.Decimal(4, 2))).(*builder.Decimal)
	require.NoError(t, decimals.Append(scalar.Int256Of(-5)))
	require.NoError(t, decimals.AppendSlice([]int64{9999}))
	require.ErrorContains(t, decimals.Append(scalar.Int256Of(10000)), "exceeds the precision")
	require.ErrorContains(t, decimals.AppendSlice([]int64{1, -10000}), "exceeds the precision")
	assert.Equal(t, []string{"-0.05", "99.99"}, finish(decimals))

	maps := builder.New(x, Must(dtype.Map(dtype.UTF8(), dtype.FixedSizeList(i32, 2), false))).(*builder.Wrapper)
	entries := maps.Storage().(*builder.List)
	entry := entries.Elements().(*builder.Struct)
	entry.Field(0).(*builder.Bytes).AppendString("k")
	pair := entry.Field(1).(*builder.FixedSizeList)
	pair.Elements().(*builder.Primitive[int32]).AppendSlice([]int32{7, 8})
	pair.EndLists(1)
	entry.EndRows(1)
	entries.EndList()
	entries.EndList()
	assert.Equal(t, []string{`{"k": [7, 8]}`, "{}"}, finish(maps))
}

func TestTypedAppendsDoNotAllocate(t *testing.T) {
	x := Exec(t)
	ints := builder.New(x, i32.AsNullable()).(*builder.Primitive[int32])
	bools := builder.New(x, dtype.Bool()).(*builder.Bool)
	texts := builder.New(x, dtype.UTF8()).(*builder.Bytes)
	lists := builder.New(x, dtype.List(i32)).(*builder.List)
	texts.Append(make([]byte, 1<<12))
	texts.Append([]byte("x")) // doubles the room for bytes
	for _, b := range []builder.Builder{ints, bools, texts, lists, lists.Elements()} {
		require.NoError(t, b.Grow(2000))
	}
	assert.Zero(t, testing.AllocsPerRun(1000, func() {
		ints.Append(1)
		bools.Append(true)
		texts.AppendString("ab")
		lists.Elements().(*builder.Primitive[int32]).Append(1)
		lists.EndList()
	}))
}

func TestBadTextNamesItsRow(t *testing.T) {
	for _, shared := range []int{0, 2} {
		b := builder.New(Exec(t), dtype.UTF8()).(*builder.Bytes)
		require.NoError(t, b.AppendArray(builder.NewConstant(Must(scalar.UTF8("ok")), shared)))
		b.AppendString("fine")
		b.AppendString("\xff\xfe")
		_, err := b.Finish()
		require.ErrorIs(t, err, format.ErrInvalid)
		assert.ErrorContains(t, err, "row 1 is not valid UTF-8")
	}
}

func TestHugeCountsMeetTheLimit(t *testing.T) {
	for _, dt := range []dtype.DType{dtype.Bool(), i32, dtype.UTF8(), dtype.List(i32), dtype.FixedSizeList(i32, 1<<20)} {
		t.Run(fmt.Sprint(dt), func(t *testing.T) {
			x := array.NewExec(t.Context(), format.Limits{MaxBatchBytes: 1 << 16})
			require.ErrorIs(t, builder.New(x, dt).AppendZeros(1<<30), format.ErrLimit)
			require.ErrorIs(t, builder.New(x, dt.AsNullable()).AppendNulls(1<<30), format.ErrLimit)
		})
	}
	b := builder.New(array.NewExec(t.Context(), format.Limits{MaxBatchBytes: 64}), i32).(*builder.Primitive[int32])
	b.AppendSlice(make([]int32, 100))
	_, err := b.Finish()
	require.ErrorIs(t, err, format.ErrLimit)
}

func TestSetValidityOfALeaf(t *testing.T) {
	valid := func(bits ...bool) array.Validity { return array.ValidWhere(array.PackBools(bits)) }
	b := builder.New(Exec(t), i32.AsNullable())
	require.NoError(t, b.AppendNulls(1))
	require.NoError(t, b.AppendZeros(2))
	require.ErrorContains(t, b.SetValidity(valid(true, false, true)), "row 0 is null")
	require.ErrorContains(t, b.SetValidity(valid(false)), "1 rows for 3 values")
	require.NoError(t, b.SetValidity(valid(false, true, false)))
	assert.Equal(t, []string{"null", "0", "null"}, Strings(t, Must(b.Finish())))
}

func TestConstantMatchesWithoutDecoding(t *testing.T) {
	seven := builder.NewConstant(scalar.Of[int32](7), 1<<30)
	for want, p := range map[int]*array.Predicate{10: array.In(scalar.Of[int32](7)), 0: array.In(scalar.Of[int32](8))} {
		matches, ok, err := seven.Match(Exec(t), array.Range(5, 15), p)
		require.NoError(t, err)
		assert.True(t, ok)
		assert.Equal(t, want, matches.Count())
	}
}
