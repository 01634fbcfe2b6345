package inspect_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/compat/inspect"
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/internal/support/display"
	"github.com/vortex/vortex/internal/test/corpus"
	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/writer"
)

func summarize(t *testing.T, file *reader.File) *inspect.Summary {
	t.Helper()
	s, err := inspect.Summarize(t.Context(), file)
	require.NoError(t, err)
	return s
}

func tree(t *testing.T, file *reader.File, o inspect.TreeOptions) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, inspect.WriteTree(t.Context(), &out, file, o))
	return out.String()
}

func needs(s *inspect.Summary) string { return s.Edition + " " + s.OldestReader }

func TestNeedsOfOldFiles(t *testing.T) {
	for name, want := range map[string]string{
		"rust-0.36.1/texts":               "core2025.05.0 0.36",
		"rust-0.40.0/numbers":             "core2025.05.0 0.36",
		"rust-0.54.0/before_1970.compact": "core2025.06.0 0.42",
		"rust-0.84.0/numbers":             "core2026.08.0 0.84",
		"rust-0.97.0/maps":                "core2026.08.3 0.85",
	} {
		file := Open(t, Must(os.ReadFile("../../fixtures/"+name+".vortex")))
		assert.Equal(t, want, needs(summarize(t, file)), name)
	}
}

func TestIDsCountThoughTheyAreOnlyListed(t *testing.T) {
	file := Open(t, Must(os.ReadFile(filepath.Join(corpus.Dir(t), "encodings", "alp.vortex"))))
	assert.Equal(t, "core2025.05.0 0.64", needs(summarize(t, file)))
}

func TestNeedsOfOurFiles(t *testing.T) {
	type point struct{ X int64 }
	column := func(a array.Array, err error) array.Array {
		return Must(array.Table(array.Child{Name: "v", Array: Must(a, err)}))
	}
	ints := column(writer.Column(t.Context(), []int64{1, 2, 3}))
	for _, c := range []struct {
		table        array.Array
		scheme, want string
	}{
		{ints, "bitpacked", "core2025.05.0 0.36"},
		{ints, "sequence", "core2025.06.0 0.40"},
		{column(writer.Column(t.Context(), []*int64{new(int64(1)), new(int64(2))})), "sequence", "core2025.06.0 0.42"},
		{ints, "pco", "core2025.06.0 0.42"},
		{column(writer.Column(t.Context(), []string{"a", "b"})), "zstd", "core2025.06.0 0.42"},
		{column(writer.Column(t.Context(), []*int64{new(int64(1)), nil})), "pco", "core2025.06.0 0.54"},
		{column(writer.Column(t.Context(), []*point{{1}, nil})), "bitpacked", "core2025.05.0 0.64"},
		{ints, "delta", "core2025.06.0 "},
	} {
		file := Open(t, Write(t, c.table, writer.Editions("preview"), writer.Scheme("v", c.scheme)))
		assert.Equal(t, c.want, needs(summarize(t, file)), "%s as %s", c.table.DType(), c.scheme)
	}
}

func TestAnyTableIsAccountedFor(t *testing.T) {
	Seeded(t, 30, func(t *testing.T, r *rand.Rand) {
		table := RandomTable(t, r, OneOf(r, 0, 1, 3000))
		file := Open(t, Write(t, table, writer.Editions("unstable")))
		s := summarize(t, file)
		require.Len(t, s.Columns, len(table.Fields()))
		total := s.OtherBytes
		for i, c := range s.Columns {
			total += c.Bytes
			assert.Equal(t, table.DType().Fields()[i].DType.String(), c.DType)
			assert.Contains(t, s.String(), c.DType)
			assert.Subset(t, s.WireIDs, c.WireIDs)
		}
		assert.Equal(t, file.Size(), total)
		assert.ElementsMatch(t, file.ArrayIDs(), s.WireIDs)
		drawing := tree(t, file, inspect.TreeOptions{All: true})
		assert.NotContains(t, drawing, "corrupt")
		assert.GreaterOrEqual(t, strings.Count(drawing, "\n"), len(s.Columns))
	})
}

func TestAWideFileStaysReadable(t *testing.T) {
	const columns, rows, largest = 100, 2000, 57
	r := rand.New(rand.NewPCG(1, 2))
	var children []array.Child
	for i := range columns {
		values := make([]uint64, rows)
		for row := range values {
			if values[row] = r.Uint64(); i != largest {
				values[row] %= 100
			}
		}
		children = append(children, array.Child{Name: fmt.Sprint("c", i), Array: Must(writer.Column(t.Context(), values))})
	}
	file := Open(t, Write(t, Must(array.Table(children...))))

	s, drawing := summarize(t, file), tree(t, file, inspect.TreeOptions{})
	assert.InDelta(t, 64, s.Columns[largest].BitsPerValue, 1)
	assert.Regexp(t, `\nLARGEST .*\nc57 .*\n(c\d+ .*\n){9}$`, s.String())
	assert.Equal(t, 1+columns, strings.Count(drawing, "\n"))
	for line := range strings.Lines(s.String() + drawing) {
		assert.LessOrEqual(t, display.Width(line), 120, line)
	}
	assert.Contains(t, tree(t, file, inspect.TreeOptions{Column: "c3"}), "bitpacked [fastlanes.bitpacked]  u64  2,000 rows")
}

func TestChunksThatAreAlikeAreShownOnce(t *testing.T) {
	values := make([]float64, 50_000)
	for i := range values {
		values[i] = float64(i) / 4
	}
	table := Must(array.Table(array.Child{Name: "\x1b[2J", Array: Must(writer.Column(t.Context(), values))}))
	file := Open(t, Write(t, table, writer.ChunkBytes(64<<10)))
	short, full := tree(t, file, inspect.TreeOptions{}), tree(t, file, inspect.TreeOptions{All: true})
	assert.Regexp(t, `and \d+ more chunks like it`, short)
	assert.Greater(t, strings.Count(full, "vortex.flat"), strings.Count(short, "vortex.flat"))
	assert.NotContains(t, short+summarize(t, file).String(), "\x1b")
}

func TestDamageIsReported(t *testing.T) {
	table := Must(array.Table(array.Child{Name: "v", Array: Must(writer.Column(t.Context(), []string{"alpha"}))}))
	file := Open(t, []byte(strings.Replace(string(Write(t, table, writer.NoCompress())), "alpha", "alphA", 1)))
	_, err := inspect.Summarize(t.Context(), file)
	require.ErrorIs(t, err, format.ErrChecksum)
	require.ErrorContains(t, err, `column "v"`)
	var out strings.Builder
	require.ErrorIs(t, inspect.WriteTree(t.Context(), &out, file, inspect.TreeOptions{}), format.ErrChecksum)
	assert.Contains(t, out.String(), "checksum mismatch")
}
