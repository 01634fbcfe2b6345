package wasm

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/examples/xor"
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/file/carried"
	"github.com/vortex/vortex/internal/test/nodetest"
	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/plugins/plugintest"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/registry"
	"github.com/vortex/vortex/writer"
)

func with(t testing.TB, p registry.Plugin) *registry.Registry {
	r := plugins.Default()
	require.NoError(t, r.Register(p))
	return r
}

// readings returns a table of floats, some of them null, and of a column that needs no plugin.
func readings(t testing.TB, n int) array.Array {
	level := 1000.0
	values := nodetest.Generate(n, func(_ int, r *rand.Rand) float64 {
		level += r.NormFloat64() / 10
		return float64(float32(level))
	})
	return Must(array.Table(array.Child{Name: "x", Array: nodetest.Nullable(t, values, 3, n-1)}, array.Child{Name: "other", Array: array.FromSlice(make([]int8, n))}))
}

func xorOptions(t testing.TB, p registry.Plugin, more ...writer.Option) []writer.Option {
	return append(more, writer.Registry(with(t, p)), writer.Editions("xor"), writer.Scheme("x", "example.xor"))
}

func TestTheRustModuleKeepsTheContracts(t *testing.T) {
	t.Parallel()
	assert.LessOrEqual(t, len(xorModule()), 32_000)
	plugintest.Run(t, Must(new(Sandbox).Load(t.Context(), xorModule())))
}

func TestAFileCarriesItsDecoder(t *testing.T) {
	s, table := new(Sandbox), readings(t, 50_000)
	module, native := Must(s.Load(t.Context(), xorModule())), xor.Plugin()
	native.Portable = xorModule()
	options := []writer.Option{writer.EmbedDecoders(s), writer.ChunkBytes(64 << 10)}
	stored := Write(t, table, xorOptions(t, module, options...)...)
	require.True(t, bytes.Equal(stored, Write(t, table, xorOptions(t, native, options...)...)), "Go and Rust write the same file")
	assert.Equal(t, 1, bytes.Count(stored, xorModule()))

	file := Open(t, stored, reader.EmbeddedDecoders(s))
	RequireSame(t, table, Read(t, file))
	assert.Empty(t, slices.Collect(file.Verify(t.Context())))

	// The decoder goes no further than its file, and runs only if asked.
	_, err := Open(t, stored, reader.Registry(file.Registry())).ReadAll(t.Context())
	require.ErrorIs(t, err, format.ErrUnknownID)
	assert.ErrorContains(t, err, `with the plugin "xor", or reader.EmbeddedDecoders to run`)
	_, err = Open(t, Write(t, table, xorOptions(t, native)...), reader.EmbeddedDecoders(s)).ReadAll(t.Context())
	require.ErrorIs(t, err, format.ErrUnknownID)
}

// refusing fails a test that loads a module.
type refusing struct{}

func (refusing) Load(context.Context, []byte) (registry.Plugin, error) {
	return registry.Plugin{}, errors.New("a module was loaded")
}

func TestAFilesDecoderReplacesNothing(t *testing.T) {
	table, native := readings(t, 1000), xor.Plugin()
	native.Portable = xorModule()
	stored := Write(t, table, xorOptions(t, native, writer.EmbedDecoders(new(Sandbox)))...)
	RequireSame(t, table, Read(t, Open(t, stored, reader.Registry(with(t, xor.Plugin())), reader.EmbeddedDecoders(refusing{}))))

	// withDecoder returns a file that claims to carry one.
	withDecoder := func(d carried.Decoder, opts ...reader.Option) *reader.File {
		var out bytes.Buffer
		w := Must(writer.New(t.Context(), &out, table.DType(), xorOptions(t, native)...))
		require.NoError(t, errors.Join(w.Attach(d.Attachment(), xorModule()), w.Write(table), w.Close()))
		return Open(t, out.Bytes(), append(opts, reader.EmbeddedDecoders(refusing{}))...)
	}
	_, err := withDecoder(carried.Decoder{Digest: carried.Digest(nil), IDs: []string{"example.xor"}}).ReadAll(t.Context())
	assert.ErrorContains(t, err, "does not have the digest")
	_, err = withDecoder(carried.Decoder{Digest: carried.Digest(xorModule()), IDs: []string{"vortex.later"}}).ArrayReader("vortex.later")
	assert.ErrorIs(t, err, format.ErrUnknownID)
}

func TestTheWriterChecksTheDecoder(t *testing.T) {
	table := readings(t, 1000)
	write := func(p registry.Plugin) error {
		return writer.WriteFile(t.Context(), filepath.Join(t.TempDir(), "out"), table, xorOptions(t, p, writer.EmbedDecoders(new(Sandbox)))...)
	}
	p := xor.Plugin()
	assert.ErrorContains(t, write(p), "brings no WebAssembly module")
	p.Portable = replying("", oneValue).assemble()
	assert.ErrorContains(t, write(p), "does not read that ID")

	_, err := plugintest.Check(t.Context(), p, plugintest.Options{Sandbox: new(Sandbox)})
	assert.ErrorContains(t, err, "does not read that ID")

	// This writer has moved on from what its module decodes.
	sound := p.Writers[0].Write
	p.Portable, p.Writers[0].Write = xorModule(), func(x *array.Exec, a array.Array) (*wire.Parts, error) {
		parts, err := sound(x, a)
		parts.Buffers[0].Bytes = slices.Clone(parts.Buffers[0].Bytes)
		parts.Buffers[0].Bytes[99]++
		return parts, err
	}
	err = write(p)
	require.ErrorIs(t, err, format.ErrPlugin)
	assert.ErrorContains(t, err, "the decoder to embed does not decode what was written")
}

// TestAGoEncodingAsAModule builds and compiles Go's runtime, which takes too long for every run.
func TestAGoEncodingAsAModule(t *testing.T) {
	path := os.Getenv("VORTEX_GO_GUEST")
	if path == "" {
		t.Skip("run by make release-check")
	}
	s, table := &Sandbox{Limits: Limits{MaxCompileTime: time.Minute}}, readings(t, 300_000)
	module := Must(s.Load(t.Context(), Must(os.ReadFile(path))))
	require.True(t, bytes.Equal(Write(t, table, xorOptions(t, xor.Plugin())...), Write(t, table, xorOptions(t, module)...)))
	file := Open(t, Write(t, table, xorOptions(t, module, writer.EmbedDecoders(s))...), reader.EmbeddedDecoders(s))
	RequireSame(t, table, Read(t, file))
	RequireSame(t, array.Select(table, array.Range(3, 5)), Read(t, file, reader.Take(3, 4)))
}

// BenchmarkXOR scans 32 MB of floats with the Go plugin and with the file's own decoder, and
// reads one row of a small file with each. The sandbox is new for each of those, so it compiles the module.
func BenchmarkXOR(b *testing.B) {
	const rows = 4_000_000
	native := xor.Plugin()
	native.Portable = xorModule()
	options := xorOptions(b, native, writer.EmbedDecoders(new(Sandbox)))
	large, small := Write(b, readings(b, rows), options...), Write(b, readings(b, 1000), options...)
	for name, option := range map[string]func() reader.Option{
		"go":   func() reader.Option { return reader.Registry(with(b, native)) },
		"wasm": func() reader.Option { return reader.EmbeddedDecoders(new(Sandbox)) },
	} {
		b.Run("scan/"+name, func(b *testing.B) {
			file := Open(b, large, option())
			b.SetBytes(8 * rows)
			for b.Loop() {
				for batch, err := range file.Scan(b.Context(), reader.Columns("x")) {
					require.NoError(b, err)
					batch.Release()
				}
			}
		})
		b.Run("first-row/"+name, func(b *testing.B) {
			for b.Loop() {
				Read(b, Open(b, small, option()), reader.Take(0))
			}
		})
	}
}
