// Package treetest builds arrays and trees of nodes for the tests of encodings.
package treetest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/file/compressor"
	_ "github.com/vortex/vortex/internal/test/poison" // for every test that uses this package
	"github.com/vortex/vortex/internal/test/texttest"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/registry"
)

// Exec returns an Exec with the default limits.
func Exec(tb testing.TB) *array.Exec { return array.NewExec(tb.Context(), format.Limits{}) }

// Null stands for a null among the arguments of [Strings].
const Null = "<null>"

// Strings returns an array of text or binary.
func Strings(tb testing.TB, dt dtype.DType, values ...string) array.Array {
	tb.Helper()
	b, _ := builder.New(Exec(tb), dt).(*builder.Bytes)
	for _, v := range values {
		if v == Null {
			require.NoError(tb, b.AppendNulls(1))
		} else {
			b.AppendString(v)
		}
	}
	a, err := b.Finish()
	require.NoError(tb, err)
	return a
}

// Prose returns rows of a few ASCII words.
func Prose(tb testing.TB, seed uint64, rows int) array.Array {
	tb.Helper()
	c := texttest.Prose(seed, rows)
	a, err := array.NewBytes(Exec(tb), dtype.UTF8(), c.Data, c.Offsets, array.Validity{})
	require.NoError(tb, err)
	return a
}

// Target returns the built-in plugins under the given editions.
func Target(tb testing.TB, editions ...string) *registry.Target {
	tb.Helper()
	target, err := plugins.Default().Target(editions...)
	require.NoError(tb, err)
	return target
}

// Plain returns the tree of an array as it is.
func Plain(tb testing.TB, a array.Array) *wire.Tree {
	tb.Helper()
	t, err := compressor.Verbatim(Target(tb)).Compress(Exec(tb), a, compressor.Options{})
	require.NoError(tb, err)
	return t
}

// Numbers returns the tree of a primitive array.
func Numbers[T dtype.Number](tb testing.TB, values ...T) *wire.Tree {
	tb.Helper()
	return Plain(tb, array.FromSlice(values))
}

// Encode returns the tree that a scheme makes of an array, with its children compressed.
// Memory may be nil.
func Encode(tb testing.TB, scheme string, a array.Array, memory compressor.Memory) *wire.Tree {
	tb.Helper()
	target := Target(tb, "lz4", "zstd")
	s, err := target.Registry().Scheme(scheme)
	require.NoError(tb, err)
	t, err := compressor.New(target, false).Compress(Exec(tb), a, compressor.Options{Forced: &s, Memory: memory})
	require.NoError(tb, err)
	return t
}

// Read returns the array of a tree whose structure is sound.
func Read(tb testing.TB, t *wire.Tree, dt dtype.DType, n int) array.Array {
	tb.Helper()
	a, err := wire.Read(Exec(tb), plugins.Default(), t, dt, n)
	require.NoError(tb, err)
	return a
}

// Print returns the chosen rows as people read them.
func Print(tb testing.TB, a array.Array, rows array.Rows) ([]string, error) {
	values, err := array.Scalars(Exec(tb), array.Select(a, rows))
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = v.String()
	}
	return texts, err
}

// RequireRows requires that the chosen rows of two arrays are equal.
func RequireRows(tb testing.TB, want, got array.Array, rows array.Rows) {
	tb.Helper()
	wantTexts, err := Print(tb, want, rows)
	require.NoError(tb, err)
	gotTexts, err := Print(tb, got, rows)
	require.NoError(tb, err)
	require.Equal(tb, wantTexts, gotTexts)
}

// RequireCorrupt requires that decoding the chosen rows reports damage.
func RequireCorrupt(tb testing.TB, a array.Array, rows array.Rows) {
	tb.Helper()
	_, err := Print(tb, a, rows)
	require.ErrorIs(tb, err, format.ErrCorrupt)
}
