// Package nodetest builds, reads and describes trees of nodes, for the tests of encodings.
package nodetest

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/file/compressor"
	_ "github.com/vortex/vortex/internal/test/poison" // for every test that uses this package
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/registry"
)

// Exec returns an Exec with the default limits.
func Exec(t testing.TB) *array.Exec { return array.NewExec(t.Context(), format.Limits{}) }

func target(t testing.TB, editions ...string) *registry.Target {
	target, err := plugins.Default().Target(editions...)
	require.NoError(t, err)
	return target
}

// Plain returns the tree of a, uncompressed.
func Plain(t testing.TB, a array.Array) *wire.Tree {
	tree, err := compressor.Verbatim(target(t)).Compress(Exec(t), a, compressor.Options{})
	require.NoError(t, err)
	return tree
}

// Numbers returns the tree of the values, uncompressed.
func Numbers[T dtype.Number](t testing.TB, values ...T) *wire.Tree {
	return Plain(t, array.FromSlice(values))
}

// Nullable returns the values with a null at each listed row.
func Nullable[T dtype.Number](t testing.TB, values []T, nulls ...int) array.Array {
	valid := array.PackBools(slices.Repeat([]bool{true}, len(values)))
	for _, row := range nulls {
		valid.Set(row, false)
	}
	a, err := array.WithNulls(Exec(t), array.FromSlice(values), true, array.ValidWhere(valid))
	require.NoError(t, err)
	return a
}

// Generate returns the first n values of a seeded function.
func Generate[T any](n int, value func(row int, rng *rand.Rand) T) []T {
	values, rng := make([]T, n), rand.New(rand.NewPCG(1, uint64(n)))
	for row := range values {
		values[row] = value(row, rng)
	}
	return values
}

// Compress returns the tree that the compressor chooses for a, having checked that it reads back.
func Compress(t testing.TB, a array.Array, editions ...string) *wire.Tree {
	tree, err := compressor.New(target(t, editions...), false).Compress(Exec(t), a, compressor.Options{})
	require.NoError(t, err)
	RequireHolds(t, tree, a)
	return tree
}

// Read returns the array of a tree, still encoded.
func Read(t testing.TB, tree *wire.Tree, dt dtype.DType, n int) array.Array {
	a, err := wire.Read(Exec(t), plugins.Default(), tree, dt, n)
	require.NoError(t, err)
	return a
}

// Failure returns the error, if any, from reading a tree and decoding all of it.
func Failure(t testing.TB, tree *wire.Tree, dt dtype.DType, n int) error {
	a, err := wire.Read(Exec(t), plugins.Default(), tree, dt, n)
	if err == nil {
		_, err = array.DecodeAll(Exec(t), a)
	}
	return err
}

// RequireHolds fails the test unless the tree holds the values of want, bit for bit.
func RequireHolds(t testing.TB, tree *wire.Tree, want array.Array) {
	t.Helper()
	expected, err := array.Scalars(Exec(t), want)
	require.NoError(t, err)
	got, err := array.Scalars(Exec(t), Read(t, tree, want.DType(), want.Len()))
	require.NoError(t, err)
	for row, v := range got {
		if !v.Identical(expected[row]) {
			t.Fatalf("row %d of %s is %s, not %s", row, Shape(tree), v, expected[row])
		}
	}
}

// Shape returns the IDs of a tree without their prefixes, as in "for(bitpacked)".
func Shape(tree *wire.Tree) string {
	_, name, _ := strings.Cut(string(tree.ID), ".")
	if len(tree.Children) == 0 {
		return name
	}
	children := make([]string, len(tree.Children))
	for i, child := range tree.Children {
		children[i] = Shape(child)
	}
	return name + "(" + strings.Join(children, " ") + ")"
}
