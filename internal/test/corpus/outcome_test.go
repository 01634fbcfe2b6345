package corpus_test

import (
	"context"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/internal/test/corpus"
	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/reader"
)

func open(t *testing.T, name string) *reader.File {
	t.Helper()
	return Open(t, Must(os.ReadFile(filepath.Join(corpus.Fixtures(t), "crafted", name+".vortex"))))
}

func scanAll(ctx context.Context, path string) error {
	f, err := reader.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }()
	_, err = f.ReadAll(ctx)
	return err
}

func TestDamagedFilesGiveErrors(t *testing.T) {
	for _, e := range corpus.Entries(t) {
		if strings.HasPrefix(e.Outcome, "error") && !strings.Contains(e.Name, "unknown_encoding") {
			t.Run(e.Name, func(t *testing.T) {
				err := scanAll(t.Context(), e.File)
				require.ErrorIs(t, err, format.ErrCorrupt)
				t.Log(e.Outcome, "->", err)
			})
		}
	}
}

func TestAnUnknownEncodingFailsOnlyItsColumn(t *testing.T) {
	f := open(t, "unknown_encoding")
	_, err := f.ReadAll(t.Context())
	require.ErrorIs(t, err, format.ErrUnknownID)
	require.ErrorContains(t, err, "example.unheard_of")
	assert.Equal(t, []string{"{known: 1}", "{known: 2}"}, Strings(t, Read(t, f, reader.Columns("known"))))
}

func TestAnUnknownTypeIsOpaque(t *testing.T) {
	column := Read(t, open(t, "ext_unknown_range")).(*array.Struct).Fields()[0]
	assert.True(t, column.DType().IsOpaque())
	assert.Regexp(t, `^\{\w+: 5, \w+: null\} \{\w+: null, \w+: null\} null$`, strings.Join(Strings(t, column), " "))
}

func TestATrillionConstantRowsStream(t *testing.T) {
	f := open(t, "constant_2_pow_40_rows")
	assert.Equal(t, int64(1)<<40, f.NumRows())
	for _, opt := range []reader.ScanOption{reader.Rows(0, 1<<40), reader.Take(1<<40-1, 0)} {
		for batch, err := range f.Scan(t.Context(), opt) {
			require.NoError(t, err)
			assert.Contains(t, Strings(t, batch.Array)[0], "7")
			break
		}
	}
}

func TestOldDecimalsAreHeldInTheirNarrowestShape(t *testing.T) {
	for name, want := range map[string]string{
		"p9_i8_to_99": "widen over decimal(2,2)", "p9_i8_to_127": "widen over decimal(3,2)", "p9_i8_negative": "widen over decimal(3,2)",
		"p4_i8_to_127": "decimal", "p9_i8_big_under_null": "widen over decimal(1,0)", "p39_i8": "widen over decimal(1,0)",
		"p9_i32_canonical": "decimal", "p5_i128_full": "decimal", "p38_i256": "decimal", "p5_i128_small": "widen over decimal(1,1)",
		"p20_scale15_i8": "widen over decimal(15,15)", "p18_negative_scale": "widen over decimal(4,-3)", "p18_all_null": "widen over decimal(3,3)",
	} {
		f := open(t, "decimal_"+name)
		held := Must(f.ReadNode(t.Context(), f.Layout())).(*array.Struct).Fields()[0]
		got := string(held.Encoding())
		if w, ok := held.(*array.Widen); ok {
			got += " over " + w.Child().DType().AsNonNullable().String()
		}
		assert.Equal(t, want, got, name)
	}
}

func TestMutatedFilesNeverPanic(t *testing.T) {
	const mutations, largest = 10_000, 300 << 10
	var files [][]byte
	for _, e := range corpus.Entries(t) {
		if data := Must(os.ReadFile(e.File)); len(data) <= largest && strings.HasSuffix(e.Name, ".vortex") {
			files = append(files, data)
		}
	}
	const shards = 4
	Seeded(t, shards, func(t *testing.T, r *rand.Rand) {
		t.Parallel()
		for i := range mutations / shards {
			require.NoError(t, Abuse(t.Context(), Mutate(r, OneOf(r, files...))), "mutation %d", i)
		}
	})
}
