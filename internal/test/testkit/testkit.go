// Package testkit makes arrays and files for tests, and compares them.
package testkit

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/scalar"
	_ "github.com/vortex/vortex/internal/test/poison" // for every test that uses this package
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/writer"
)

// Exec returns an Exec for the test.
func Exec(tb testing.TB) *array.Exec { return array.NewExec(tb.Context(), format.Limits{}) }

// Must returns v, and panics on an error, which in a test's set-up is a bug in the test.
func Must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// Scalars returns the values of a.
func Scalars(tb testing.TB, a array.Array) []scalar.Scalar {
	tb.Helper()
	values, err := array.Scalars(Exec(tb), a)
	require.NoError(tb, err)
	return values
}

// Strings returns the values of a as text.
func Strings(tb testing.TB, a array.Array) []string {
	tb.Helper()
	texts := []string{}
	for _, v := range Scalars(tb, a) {
		texts = append(texts, v.String())
	}
	return texts
}

// RequireSame checks that two arrays have the same dtype and values, floats by their bits.
func RequireSame(tb testing.TB, want, got array.Array) {
	tb.Helper()
	require.True(tb, want.DType().Equal(got.DType()), "want %s, got %s", want.DType(), got.DType())
	require.Equal(tb, want.Len(), got.Len())
	const step = 8192
	for start := 0; start < want.Len(); start += step {
		rows := array.Range(start, min(start+step, want.Len()))
		RequireValues(tb, Scalars(tb, array.Select(want, rows)), array.Select(got, rows))
	}
}

// RequireValues checks that got holds the values want.
func RequireValues(tb testing.TB, want []scalar.Scalar, got array.Array) {
	tb.Helper()
	require.Equal(tb, len(want), got.Len())
	for i, v := range Scalars(tb, got) {
		if !v.Identical(want[i]) {
			require.Failf(tb, "values differ", "row %d: want %s, got %s", i, want[i], v)
		}
	}
}

// Write returns the file of a.
func Write(tb testing.TB, a array.Array, opts ...writer.Option) []byte {
	tb.Helper()
	var file bytes.Buffer
	w, err := writer.New(tb.Context(), &file, a.DType(), opts...)
	require.NoError(tb, err)
	require.NoError(tb, w.Write(a))
	require.NoError(tb, w.Close())
	return file.Bytes()
}

// Open opens a file in memory, by way of reads as a file on disk has them.
func Open(tb testing.TB, file []byte, opts ...reader.Option) *reader.File {
	tb.Helper()
	f, err := reader.New(tb.Context(), reader.ReaderAt(bytes.NewReader(file), int64(len(file))), opts...)
	require.NoError(tb, err)
	return f
}

// Read returns the rows of a scan.
func Read(tb testing.TB, f *reader.File, opts ...reader.ScanOption) array.Array {
	tb.Helper()
	a, err := f.ReadAll(tb.Context(), opts...)
	require.NoError(tb, err)
	return a
}
