//go:build unix

package remote

import (
	"io"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/examples/xor"
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/internal/values/sameness"
	"github.com/vortex/vortex/plugins/layout/flat"
	"github.com/vortex/vortex/plugins/plugintest"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/registry"
	"github.com/vortex/vortex/writer"
)

func TestConformance(t *testing.T) {
	t.Parallel()
	// The built-in plugins bring estimates, text, and children of other lengths.
	for _, args := range [][]string{{"xor"}, {"builtin", "lz4"}, {"builtin", "runend"}} {
		t.Run(args[len(args)-1], func(t *testing.T) {
			t.Parallel()
			plugintest.Run(t, startProgram(t, args, Restarts(0)).Plugin())
		})
	}
}

// readings are f32 measurements kept as f64, which suits example.xor and no built-in scheme.
func readings(tb testing.TB, n int) array.Array {
	r, values, level := rand.New(rand.NewPCG(1, 2)), make([]float64, n), 1000.0
	for i := range values {
		level += r.NormFloat64() / 10
		values[i] = float64(float32(level))
	}
	table, err := array.Table(
		array.Child{Name: "level", Array: array.FromSlice(values)}, array.Child{Name: "other", Array: array.FromSlice(make([]int8, n))})
	require.NoError(tb, err)
	return table
}

func TestFilesAreThoseOfThePluginInProcess(t *testing.T) {
	t.Parallel()
	table, remote := readings(t, 50_000), registryOf(t, startProgram(t, []string{"xor"}).Plugin())
	file := testkit.Write(t, table, writer.Registry(remote), writer.Editions("xor"))
	assert.Equal(t, testkit.Write(t, table, writer.Registry(registryOf(t, xor.Plugin())), writer.Editions("xor")), file)
	testkit.RequireSame(t, table, testkit.Read(t, testkit.Open(t, file, reader.Registry(remote))))

	// Without the plugin, only the column that the compressor picked it for is lost.
	bare := testkit.Open(t, file)
	assert.Equal(t, table.Len(), testkit.Read(t, bare, reader.Columns("other")).Len())
	_, err := bare.ReadAll(t.Context())
	require.ErrorIs(t, err, format.ErrUnknownID)
	assert.ErrorContains(t, err, `unknown encoding "example.xor"`)
}

func TestChunksOf64MiB(t *testing.T) {
	t.Parallel()
	values := make([]uint64, 8<<20)
	for i := range values {
		values[i] = uint64(i)
	}
	r, a := registryOf(t, startProgram(t, []string{"idle"}).Plugin()), array.FromSlice(values)
	x, target := testkit.Exec(t), testkit.Must(r.Target("idle"))
	encoded, err := testkit.Must(r.Scheme("idle")).Encode(x, &registry.Input{Array: a, Target: target})
	require.NoError(t, err)
	tree := &wire.Tree{ID: idleID, Buffers: testkit.Must(target.Parts(x, encoded)).Buffers}
	read, err := wire.Read(x, r, tree, a.DType(), a.Len())
	require.NoError(t, err)
	assert.NoError(t, sameness.Compare(x, read, a))
}

func TestReplyPastTheLimit(t *testing.T) {
	t.Parallel()
	r := registryOf(t, startProgram(t, []string{"idle"}, Restarts(0)).Plugin())
	in := &registry.Input{Array: array.FromSlice(make([]uint64, 1<<10)), Target: testkit.Must(r.Target("idle"))}
	x, encode := array.NewExec(t.Context(), format.Limits{MaxBatchBytes: 1 << 20}), testkit.Must(r.Scheme("idle")).Encode
	require.NoError(t, x.Reserve(1<<20-100, 1))
	_, err := encode(x, in)
	require.ErrorIs(t, err, format.ErrLimit)
	_, err = encode(x.Fork(), in)
	require.NoError(t, err)
}

func TestEditionsDecideTheID(t *testing.T) {
	t.Parallel()
	r := registryOf(t, startProgram(t, []string{"versions"}).Plugin())
	write := func(rows int, edition string) error {
		table := counting(t, rows)
		w := testkit.Must(writer.New(t.Context(), io.Discard, table.DType(), writer.Registry(r), writer.Editions(edition), writer.Scheme("n", "idle")))
		defer w.Abort()
		if err := w.Write(table); err != nil {
			return err
		}
		return w.Close()
	}
	require.NoError(t, write(100, "idle2026.01.0"))
	require.NoError(t, write(101, "idle2026.02.0"))
	err := write(101, "idle2026.01.0")
	require.ErrorIs(t, err, format.ErrEdition)
	assert.ErrorContains(t, err, "test.idle.v2 needs edition idle2026.02.0")
}

func TestLayoutsCannotBeServed(t *testing.T) {
	_, err := newServer(flat.Plugin())
	require.ErrorIs(t, err, format.ErrUnsupported)
}
