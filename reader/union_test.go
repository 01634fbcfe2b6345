package reader_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/writer"
)

func fileOfRows[T any](t *testing.T, rows ...T) []byte {
	return Write(t, Must(writer.Column(t.Context(), rows)))
}

// unite names the files f0, f1 and so on.
func unite(t *testing.T, files ...[]byte) (*reader.Union, error) {
	parts := make([]reader.Part, len(files))
	for i, file := range files {
		parts[i] = reader.Part{Name: fmt.Sprint("f", i), Open: func(context.Context) (reader.Source, error) { return reader.Bytes(file), nil }}
	}
	return reader.NewUnion(t.Context(), parts)
}

func TestAUnionMatchesColumnsByName(t *testing.T) {
	type (
		oldPlace struct{ Lat int32 }
		newPlace struct{ Lon, Lat int32 }
		older    struct {
			ID    int64
			Gone  string
			Place oldPlace
		}
		newer struct {
			Place newPlace
			Added []bool
			ID    *int64
		}
		place struct {
			Lat int32
			Lon *int32
		}
		both struct {
			ID    *int64
			Gone  *string
			Place place
			Added []bool
		}
	)
	u := Must(unite(t, fileOfRows(t, older{1, "a", oldPlace{10}}), fileOfRows[older](t),
		fileOfRows(t, newer{newPlace{21, 20}, []bool{true}, new(int64(2))}, newer{Place: newPlace{31, 30}})))
	want := []both{
		{new(int64(1)), new("a"), place{10, nil}, nil},
		{new(int64(2)), nil, place{20, new(int32(21))}, []bool{true}},
		{nil, nil, place{30, new(int32(31))}, nil},
	}
	RequireSame(t, Must(writer.Column(t.Context(), want)), Must(writer.Column(t.Context(), Must(reader.Collect[both](t.Context(), u)))))
	require.Equal(t, Must(writer.Column(t.Context(), want)).DType().String(), u.DType().String())
	require.Equal(t, []reader.Split{{0, 1}, {1, 1}, {1, 3}}, u.Files())
	for filter, rows := range map[string][]both{
		"Gone IS NULL": want[1:], "NOT (Gone = 'b')": want[:1], "Place.Lon IS NULL": want[:1],
		"Place.Lon > 21 OR Gone = 'a'": {want[0], want[2]}, "Added IS NOT NULL": want[1:2],
	} {
		require.Equal(t, rows, Must(reader.Collect[both](t.Context(), u, where(filter))), filter)
		require.Equal(t, rows, Must(reader.Collect[both](t.Context(), u, where(filter), reader.NoPruning())), filter)
	}
	require.Equal(t, []*int32{nil, new(int32(21)), new(int32(31))}, Must(reader.Column[*int32](t.Context(), u, "Place.Lon")))
}

func TestAConflictNamesBothFiles(t *testing.T) {
	type (
		other  struct{ Y bool }
		number struct{ S struct{ X int32 } }
		text   struct{ S struct{ X string } }
	)
	_, err := unite(t, fileOfRows(t, other{}), fileOfRows(t, number{}), fileOfRows(t, other{}), fileOfRows(t, text{}))
	require.ErrorIs(t, err, format.ErrInvalid)
	require.ErrorContains(t, err, "column S.X is i32 in f1 but utf8 in f3")

	_, err = unite(t, fileOfRows(t, other{}), fileOfRows(t, int32(1)))
	require.ErrorContains(t, err, "in f0 but i32 in f1")

	x := array.Child{Name: "x", Array: array.FromSlice([]int32{1})}
	twice := Write(t, Must(array.Table(x, x)))
	_, err = unite(t, fileOfRows(t, other{}), twice)
	require.ErrorContains(t, err, "f0 and f1 cannot be matched by name: x is there twice")
	require.EqualValues(t, 2, Must(unite(t, twice, twice)).NumRows())

	_, err = unite(t, twice, []byte("a,b\n"))
	require.ErrorIs(t, err, format.ErrNotVortex)
	require.ErrorContains(t, err, "f1: ")
}

func TestAUnionSkipsFilesByTheirStatistics(t *testing.T) {
	type (
		plain  struct{ N int }
		tagged struct {
			N   int
			Tag string
		}
	)
	// There are more than the union keeps the footers of.
	files := [][]byte{fileOfRows(t, tagged{-2, "a"}, tagged{-1, "b"})}
	for i := range 299 {
		files = append(files, fileOfRows(t, plain{2 * i}, plain{2*i + 1}))
	}
	u := Must(unite(t, files...))
	for filter, c := range map[string]struct {
		want    []int
		skipped int
	}{
		"N BETWEEN 3 AND 4": {[]int{3, 4}, 298}, "N = 590": {[]int{590}, 299}, "Tag = 'b'": {[]int{-1}, 299}, "N > 600": {nil, 300},
	} {
		var report reader.Report
		require.Equal(t, c.want, Must(reader.Column[int](t.Context(), u, "N", where(filter), reader.ReportTo(&report))), filter)
		require.EqualValues(t, c.skipped, report.FilesSkipped, filter)
		require.EqualValues(t, 2*c.skipped, report.RowsSkipped, filter)
		require.True(t, c.want != nil || report.Reads == 0, "a skipped file is not read")
	}
}

func TestAUnionScansAsOneFileOfItsRows(t *testing.T) {
	Seeded(t, 20, func(t *testing.T, r *rand.Rand) {
		const rows = 200
		table := RandomTable(t, r, rows)
		cuts := []int{0, r.IntN(rows), r.IntN(rows), r.IntN(rows), r.IntN(rows), r.IntN(rows), rows}
		slices.Sort(cuts)
		var files [][]byte
		for i := range cuts[1:] {
			files = append(files, Write(t, array.Select(table, array.Range(cuts[i], cuts[i+1]))))
		}
		one, many := Open(t, Write(t, table)), Must(unite(t, files...))
		scan := func(table reader.Table, opts ...reader.ScanOption) (lines []string) {
			for batch, err := range table.Scan(t.Context(), append(opts, reader.WithPositions())...) {
				require.NoError(t, err)
				for i, text := range Strings(t, batch.Array) {
					lines = append(lines, fmt.Sprint(batch.Positions[i], text))
				}
			}
			return lines
		}
		for _, opts := range [][]reader.ScanOption{
			nil,
			{reader.Rows(r.Int64N(100), 100+r.Int64N(200)), reader.BatchRows(16)},
			{reader.Take(r.Int64N(rows), rows-1, 0, 0, r.Int64N(rows))},
			{reader.Fields(0), reader.Limit(r.Int64N(rows))},
		} {
			require.Equal(t, scan(one, opts...), scan(many, opts...))
		}
	})
}

func TestDamageInAUnionNamesTheFile(t *testing.T) {
	r, values := rand.New(rand.NewPCG(1, 0)), make([]uint64, 20_000)
	for i := range values {
		values[i] = r.Uint64()
	}
	sound := Write(t, oneColumn(array.FromSlice(values)))
	damaged := slices.Clone(sound)
	damaged[1000] ^= 1
	_, err := reader.Column[uint64](t.Context(), Must(unite(t, sound, damaged, sound)), "x")
	require.ErrorIs(t, err, format.ErrCorrupt)
	require.ErrorContains(t, err, "f1: ")
}
