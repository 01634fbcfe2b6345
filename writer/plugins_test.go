package writer_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/examples/xor"
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/test/nodetest"
	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/registry"
	"github.com/vortex/vortex/writer"
)

func withXOR(t *testing.T, p registry.Plugin, more ...writer.Option) []writer.Option {
	r := plugins.Default()
	require.NoError(t, r.Register(p))
	return append(more, writer.Registry(r), writer.Editions("xor"), writer.Scheme("level", "example.xor"))
}

func levelsAndCounts() array.Array {
	return Must(array.Table(
		array.Child{Name: "level", Array: array.FromSlice(nodetest.Generate(5000, func(_ int, r *rand.Rand) float64 { return r.Float64() }))},
		array.Child{Name: "count", Array: array.FromSlice(nodetest.Generate(5000, func(_ int, r *rand.Rand) int64 { return r.Int64N(4000) }))}))
}

func TestAFileNamesThePluginsThatItNeeds(t *testing.T) {
	table, other := levelsAndCounts(), xor.Plugin()
	other.Name, other.Version = "my xor", "1.2"
	file := Open(t, Write(t, table, withXOR(t, other)...))
	var copied bytes.Buffer
	w := Must(writer.New(t.Context(), &copied, table.DType()))
	require.NoError(t, errors.Join(w.Copy(file), w.Close()))
	for _, f := range []*reader.File{file, Open(t, copied.Bytes())} {
		_, err := f.ReadAll(t.Context())
		assert.Regexp(t, `unknown encoding "example.xor": pass reader.Registry with the plugin "my xor", version "1.2"$`, err)
	}
	assert.Equal(t, Write(t, table, withXOR(t, xor.Plugin(), writer.NoPluginNames())...), Write(t, table, withXOR(t, other, writer.NoPluginNames())...))
	assert.Empty(t, Open(t, Write(t, table)).AttachmentNames())
}

func TestReadBackNoticesAFaultyEncoder(t *testing.T) {
	table, faulty := levelsAndCounts(), xor.Plugin()
	assert.Equal(t, Write(t, table, withXOR(t, faulty)...), Write(t, table, withXOR(t, faulty, writer.ReadBack())...))
	sound := faulty.Writers[0].Write
	faulty.Writers[0].Write = func(x *array.Exec, a array.Array) (*wire.Parts, error) {
		parts, err := sound(x, a)
		parts.Buffers[0].Bytes[0]++
		return parts, err
	}
	err := writer.WriteFile(t.Context(), filepath.Join(t.TempDir(), "out"), table, withXOR(t, faulty, writer.ReadBack())...)
	require.ErrorIs(t, err, format.ErrPlugin)
	assert.Regexp(t, `column "level": .*cannot read back what it wrote, as example.xor.*: value 0 is `, err)
}

func TestExplain(t *testing.T) {
	var why strings.Builder
	table := levelsAndCounts()
	assert.Equal(t, Write(t, table, withXOR(t, xor.Plugin())...), Write(t, table, withXOR(t, xor.Plugin(), writer.Explain(&why))...))
	for _, want := range []string{
		`column "level"\n  5000 values of f64 take \d+ bytes as example.xor.*\n +example.xor +was asked for by name`,
		`column "count"\n  5000 values of i64 take \d+ bytes as fastlanes.bitpacked\n +bitpacked +won`,
		`\(plain\) +lost on its estimate of 40\d+ bytes`, `sequence +declined`, `pco +is only for compact files`, `delta +.*needs edition preview`,
	} {
		assert.Regexp(t, want, why.String())
	}
}
