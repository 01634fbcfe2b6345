package reader_test

import (
	"bytes"
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/format/scalar"
	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/writer"
)

func fileOf[T any](t *testing.T, rows ...T) []byte {
	return Write(t, Must(writer.Column(t.Context(), rows)))
}

func TestFilesMayDifferWhereNothingIsLost(t *testing.T) {
	type oldItem struct{ N int8 }
	type old struct {
		N     int32
		X     float32
		Price int64     `vortex:",decimal(4,1)"`
		At    time.Time `vortex:",s"`
		Items []oldItem
	}
	type item struct {
		N    int64
		Name string
	}
	type current struct {
		N     int64
		X     float64
		Price int64     `vortex:",decimal(9,3)"`
		At    time.Time `vortex:",ms"`
		Items []item
		Added int
	}
	at := time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	later := current{1 << 40, 0.1, 5, at.Add(-time.Millisecond), []item{{8, "b"}}, 9}
	u := unionOf(t, [][]byte{fileOf(t, old{1, 0.5, 15, at, []oldItem{{7}}}), fileOf(t, later)})
	assert.Equal(t, []current{{1, 0.5, 1500, at, []item{{7, ""}}, 0}, later}, Must(reader.Collect[current](t.Context(), u)))

	for _, filter := range []string{
		"N = 1", "X = 0.5", "Price > 1", "At >= '2026-03-01'", "ext_storage(At) = 1772323200000", "month(At) = 3",
		"list_contains(Items.N, 7)", "Items[1].Name IS NULL", "Added IS NULL",
	} {
		assert.Equal(t, []int64{1}, Must(reader.Column[int64](t.Context(), u, "N", reader.Where(Must(expr.Parse(filter))))), filter)
	}
	assert.Equal(t, []string{"{min(Price): 0.005, max(At): 2026-03-01T00:00:00Z}"}, Strings(t, scanAll(t, u, selecting("min(Price), max(At)"))))

	type mistyped struct {
		N     int64
		Items []struct{ N, Nam int64 }
	}
	_, err := reader.Collect[mistyped](t.Context(), u, reader.Strict())
	assert.ErrorContains(t, err, `did you mean "Name"`)
}

func TestEachFileMayAddAColumn(t *testing.T) {
	pieces := make([]reader.Piece, 20_000)
	for i := range pieces {
		pieces[i].DType = dtype.Struct(dtype.Field{Name: "id", DType: dtype.Bool()}, dtype.Field{Name: fmt.Sprint("c", i), DType: dtype.Bool()})
	}
	stream := Must(reader.Concat(pieces))
	var names []string
	for _, f := range stream.DType().Fields() {
		names = append(names, f.Name)
	}
	fields := Must(stream.ScanDType(reader.Columns(names...))).Fields()
	require.Len(t, fields, 20_001)
	assert.Equal(t, "bool bool?", fmt.Sprint(fields[0].DType, fields[1].DType))
}

func TestFilesAreOpenedAsNeeded(t *testing.T) {
	file := fileOf(t, struct{ N int }{1}, struct{ N int }{2})
	var opened atomic.Int64
	parts := make([]reader.Part, 1000)
	for i := range parts {
		parts[i].Constants = Must(scalar.Composite(dtype.Struct(dtype.Field{Name: "part", DType: dtype.I64.DType()}), scalar.Of(int64(i))))
		parts[i].Open = func(context.Context) (reader.Source, error) { opened.Add(1); return reader.Bytes(file), nil }
	}
	where := reader.Where(Must(expr.Parse("part % 500 = 77 AND N = 2")))
	u := Must(reader.NewUnion(t.Context(), parts, reader.OpenAsNeeded(where)))
	assert.Equal(t, []string{"{N: 2, part: 577}"}, Strings(t, scanAll(t, u, where, ordering("part DESC"), reader.Limit(1))))
	assert.EqualValues(t, 2, opened.Swap(0))

	u = Must(reader.NewUnion(t.Context(), parts, reader.OpenAsNeeded()))
	assert.Equal(t, []string{"{N: 1, part: 0}", "{N: 2, part: 0}", "{N: 1, part: 1}"}, Strings(t, scanAll(t, u, reader.Limit(3))))
	assert.EqualValues(t, 2, Must(u.Count(t.Context(), where)))
	assert.EqualValues(t, 66, opened.Load())
	assert.Equal(t, []string{"{N: 2, part: 998}"}, Strings(t, scanAll(t, u, reader.Take(1997))))
	assert.EqualValues(t, 2000, u.NumRows())
}

func TestADamagedFileIsSkippedWhole(t *testing.T) {
	good := Write(t, readings(t, 1000))
	flipped := bytes.Clone(good)
	flipped[200] ^= 1
	var skipped []string
	u := unionOf(t, [][]byte{good[:100], good, flipped}, reader.SkipDamaged(func(name string, _ error) { skipped = append(skipped, name) }))
	assert.ElementsMatch(t, []string{"file 0", "file 2"}, skipped)
	RequireSame(t, readings(t, 1000), scanAll(t, u))
}
