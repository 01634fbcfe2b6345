package convert_test

import (
	"bytes"
	"context"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/compat/convert"
	"github.com/vortex/vortex/format"
	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/writer"
)

func turn(t *testing.T, data []byte, from, to convert.Format, o convert.Options) []byte {
	t.Helper()
	input, err := convert.Open(t.Context(), reader.Bytes(data), from, o)
	require.NoError(t, err)
	var out bytes.Buffer
	require.NoError(t, input.Write(t.Context(), &out, to))
	return out.Bytes()
}

func TestEveryFormatBecomesEveryOther(t *testing.T) {
	const table = "id,name,price,day\n1,Zoë,1.5,2024-01-31\n2,\"\",,\n3,,-0.25,1969-12-31\n"
	formats := []convert.Format{
		convert.Vortex, convert.VortexStream, convert.Parquet, convert.Arrow, convert.ArrowStream, convert.CSV, convert.TSV, convert.JSONLines,
	}
	var o convert.Options
	for _, from := range formats {
		data := turn(t, []byte(table), convert.CSV, from, o)
		for _, to := range formats {
			assert.Equal(t, table, string(turn(t, turn(t, data, from, to, o), to, convert.CSV, o)), "%s to %s", from, to)
		}
	}
}

func TestVortexKeepsAnyTable(t *testing.T) {
	Seeded(t, 30, func(t *testing.T, r *rand.Rand) {
		table := RandomTable(t, r, OneOf(r, 0, 1, 2000))
		o := convert.Options{NoCompress: r.IntN(2) == 0, Write: []writer.Option{writer.Editions("unstable")}}
		via := OneOf(r, convert.Vortex, convert.VortexStream)
		back := turn(t, turn(t, Write(t, table, o.Write...), convert.Vortex, via, o), via, convert.Vortex, o)
		RequireSame(t, table, Read(t, Open(t, back)))
	})
}

func TestVortexKeepsItsMetadata(t *testing.T) {
	table := Read(t, Open(t, turn(t, []byte("v\n1"), convert.CSV, convert.Vortex, convert.Options{})))
	var data bytes.Buffer
	w := Must(writer.New(t.Context(), &data, table.DType()))
	require.NoError(t, w.SetMetadata("origin", []byte("here")))
	require.NoError(t, w.Close())
	copied := Open(t, turn(t, data.Bytes(), convert.Vortex, convert.Vortex, convert.Options{}))
	assert.Equal(t, "here", string(Must(copied.Metadata(t.Context(), "origin"))))
}

func TestAFailureLeavesTheOutputAsItWas(t *testing.T) {
	folder := t.TempDir()
	in, out := filepath.Join(folder, "in.csv"), filepath.Join(folder, "out.vortex")
	require.NoError(t, os.WriteFile(in, []byte("v\n1"), 0o666))
	require.NoError(t, os.WriteFile(out, []byte("old"), 0o666))
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()

	var none convert.Options
	require.ErrorIs(t, convert.File(cancelled, in, out, none), context.Canceled)
	require.ErrorIs(t, convert.File(t.Context(), in, out, convert.Options{Write: []writer.Option{writer.Scheme("v", "nope")}}), format.ErrInvalid)
	require.ErrorIs(t, convert.File(t.Context(), filepath.Join(folder, "missing.csv"), out, none), os.ErrNotExist)
	require.ErrorContains(t, convert.File(t.Context(), out, out, none), "the same file")
	require.ErrorContains(t, convert.File(t.Context(), in, "out.xlsx", none), "cannot tell the format")

	assert.Equal(t, "old", string(Must(os.ReadFile(out))))
	assert.Len(t, Must(os.ReadDir(folder)), 2)
}
