package compute_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/writer"
)

func column[T any](t *testing.T, values ...T) array.Array {
	return testkit.Must(writer.Column(t.Context(), values))
}

func TestMinMax(t *testing.T) {
	for want, a := range map[string]array.Array{
		"-Inf -1":                   column(t, math.NaN(), math.Inf(-1), -1),
		"-0 0":                      column(t, 0, math.Copysign(0, -1)),
		"null null":                 column(t, math.NaN()),
		"1 9223372036854775808":     column[uint64](t, 1, 1<<63),
		"\"\uFF5E\" \"\U0001F600\"": column(t, "\U0001F600", "\uFF5E"),
		"false true":                column(t, new(true), nil, new(false)),
	} {
		lo, hi, err := compute.MinMax(testkit.Exec(t), a)
		require.NoError(t, err)
		assert.Equal(t, want, fmt.Sprint(lo, hi))
	}
}

func TestSumIsExactOrFails(t *testing.T) {
	x := testkit.Exec(t)
	assert.EqualValues(t, math.MaxInt64, testkit.Must(compute.Sum(x, column[int64](t, math.MaxInt64, 1, -1))).Int())
	_, err := compute.Sum(x, column[int64](t, math.MaxInt64, 1))
	require.ErrorIs(t, err, format.ErrLimit)
	_, err = compute.Sum(x, column(t, "a"))
	require.ErrorIs(t, err, format.ErrInvalid)
}

func TestCutBoundsStillBound(t *testing.T) {
	cut := func(a array.Array) compute.Stats {
		return testkit.Must(compute.Summarize(testkit.Exec(t), a)).Truncate(64)
	}
	s := cut(column(t, strings.Repeat("a", 100), strings.Repeat("z", 100)))
	assert.Equal(t, strings.Repeat("a", 64), s.Min.Text())
	assert.Equal(t, strings.Repeat("z", 63)+"{", s.Max.Text())
	assert.False(t, s.MinExact || s.MaxExact)
	assert.True(t, cut(column(t, []byte(strings.Repeat("\xff", 100)))).Max.IsNull())
}

func TestTakeAgreesWithIndexing(t *testing.T) {
	testkit.Seeded(t, 100, func(t *testing.T, r *rand.Rand) {
		dt := testkit.RandomDType(r, 2)
		values := testkit.RandomValues(r, dt, 1+r.IntN(100))
		positions, want := make([]*int16, r.IntN(200)), []scalar.Scalar{}
		for i := range positions {
			value := scalar.Null(dt)
			if r.IntN(5) > 0 {
				positions[i] = new(int16(r.IntN(len(values))))
				value = values[*positions[i]]
			}
			want = append(want, value)
		}
		a := testkit.FromScalars(t, dt, values)
		testkit.RequireValues(t, want, testkit.Must(compute.Take(testkit.Exec(t), a, column(t, positions...))))
		_, err := compute.Take(testkit.Exec(t), a, column(t, len(values)))
		require.ErrorIs(t, err, format.ErrInvalid)
	})
}

func TestExtremesOfTextWithCommonStarts(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 0))
	for range 500 {
		x := testkit.Exec(t)
		values := make([]string, 1+r.IntN(12))
		for i := range values {
			values[i] = strings.Repeat("b", []int{0, 3, 11, 15, 16, 20}[r.IntN(6)])
			for range r.IntN(4) {
				values[i] += []string{"\x00", "b", "é"}[r.IntN(3)]
			}
		}
		b := builder.New(x, dtype.UTF8()).(*builder.Bytes)
		require.NoError(t, b.AppendSlice(values))
		lo, hi, err := compute.MinMax(x, testkit.Must(b.Finish()))
		require.NoError(t, err)
		require.Equal(t, []string{slices.Min(values), slices.Max(values)}, []string{lo.Text(), hi.Text()}, "%q", values)
	}
}
