package writer_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/writer"
)

// roll writes a table in steps of so many rows, and returns the files.
func roll(t *testing.T, table array.Array, size int64, step int) (files []*bytes.Buffer) {
	w := Must(writer.NewRolling(size, func(part int) (*writer.Writer, error) {
		require.Len(t, files, part)
		files = append(files, new(bytes.Buffer))
		return writer.New(t.Context(), files[part], table.DType())
	}))
	for start := 0; start < table.Len(); start += step {
		require.NoError(t, w.Write(array.Select(table, array.Range(start, min(start+step, table.Len())))))
	}
	require.NoError(t, w.Close())
	require.Len(t, w.Files(), len(files))
	for i, file := range files {
		require.EqualValues(t, file.Len(), w.Files()[i].Bytes)
	}
	return files
}

func TestRolledFilesAreNearTheSize(t *testing.T) {
	const size = 100_000
	for _, c := range []struct{ rows, bits, step int }{{100_000, 64, 100_000}, {100_000, 64, 333}, {1_000_000, 5, 1_000_000}} {
		r, want := rand.New(rand.NewPCG(1, 0)), make([]uint64, c.rows)
		for i := range want {
			want[i] = r.Uint64() >> (64 - c.bits)
		}
		files := roll(t, column("x", array.FromSlice(want)), size, c.step)
		require.Greater(t, len(files), 4)
		var got []uint64
		for i, file := range files {
			if got = append(got, Must(reader.Column[uint64](t.Context(), Open(t, file.Bytes()), "x"))...); i < len(files)-1 {
				require.InEpsilon(t, size, file.Len(), 0.25, "%v: file %d", c, i)
			}
		}
		require.Equal(t, want, got)
	}
}

func TestRollingKeepsRowsOfAnyType(t *testing.T) {
	Seeded(t, 10, func(t *testing.T, r *rand.Rand) {
		table := RandomTable(t, r, 300)
		var got []string
		for _, file := range roll(t, table, 1, 100) {
			rows := Strings(t, Read(t, Open(t, file.Bytes())))
			require.NotEmpty(t, rows)
			got = append(got, rows...)
		}
		require.Equal(t, Strings(t, table), got)
	})
}

func TestRollingNoRowsGivesOneFile(t *testing.T) {
	files := roll(t, column("x", array.FromSlice([]int8{})), 1000, 1)
	require.Len(t, files, 1)
	require.Zero(t, Open(t, files[0].Bytes()).NumRows())
}

func TestAFailureLeavesOnlyFinishedFiles(t *testing.T) {
	table, errFull := column("x", noise(100_000)), errors.New("full")
	for name, fail := range map[string]func(*writer.Rolling) error{
		"cannot create": func(w *writer.Rolling) error { return w.Write(table) },
		"other type":    func(w *writer.Rolling) error { return w.Write(column("y", array.FromSlice([]int8{1}))) },
		"aborted":       func(w *writer.Rolling) error { w.Abort(); return w.Write(table) },
	} {
		folder := t.TempDir()
		w := Must(writer.NewRolling(50_000, func(part int) (*writer.Writer, error) {
			if part == 4 {
				return nil, errFull
			}
			return writer.Create(t.Context(), filepath.Join(folder, fmt.Sprint(part)), table.DType())
		}))
		require.NoError(t, w.Write(array.Select(table, array.Range(0, 15_000))))
		err := fail(w)
		require.Error(t, err, name)
		require.Equal(t, err, w.Close(), name)
		require.NotEmpty(t, w.Files(), name)
		require.Len(t, Must(os.ReadDir(folder)), len(w.Files()), name)
	}
	_, err := writer.NewRolling(0, nil)
	require.ErrorIs(t, err, format.ErrInvalid)
}
