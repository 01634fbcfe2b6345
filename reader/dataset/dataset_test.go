package dataset_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/reader/dataset"
	"github.com/vortex/vortex/writer"
)

func TestFind(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, key := range strings.Fields(`t/b.vortex t/a.VORTEX t/notes.txt t/_SUCCESS t/._a.vortex t/_tmp/c.vortex
		t/day=1/c.vortex t/day=2/x/d.vortex t2/e.vortex odd[1]/f.vortex odd1/g.vortex _h/i.vortex`) {
		require.NoError(t, os.MkdirAll(filepath.Dir(key), 0o777))
		require.NoError(t, os.WriteFile(key, nil, 0o666))
	}
	const all = "t/a.VORTEX t/b.vortex t/day=1/c.vortex t/day=2/x/d.vortex"
	for pattern, want := range map[string]string{
		"t":                    all,
		"t/":                   all,
		"t/notes.txt":          "t/notes.txt",
		"t/*.vortex":           "t/b.vortex",
		"t/*":                  "t/a.VORTEX t/b.vortex t/notes.txt",
		"t/day=?/*":            "t/day=1/c.vortex",
		"t/**/[cd].vortex":     "t/day=1/c.vortex t/day=2/x/d.vortex",
		"{t,t2}/*.vortex":      "t/b.vortex t2/e.vortex",
		"./t2":                 "./t2/e.vortex",
		"odd[1]":               "odd[1]/f.vortex",
		"odd[1]/f.vortex":      "odd[1]/f.vortex",
		"odd[0-9]/*":           "odd1/g.vortex",
		"_h":                   "_h/i.vortex",
		"t/_t*/*":              "t/_tmp/c.vortex",
		"t/day=1/../*b.vortex": "t/day=1/../b.vortex",
	} {
		keys, err := dataset.Find(t.Context(), dataset.Disk{}, pattern)
		require.NoError(t, err, pattern)
		require.Equal(t, want, strings.Join(keys, " "), pattern)
	}
	for _, pattern := range []string{"none", "none/", "none/*", "t/*.csv", "t/b.vortex/*"} {
		_, err := dataset.Find(t.Context(), dataset.Disk{}, pattern)
		require.ErrorIs(t, err, fs.ErrNotExist, pattern)
		require.ErrorContains(t, err, filepath.FromSlash(pattern))
	}
	_, err := dataset.Find(t.Context(), dataset.Disk{}, "t/[a")
	require.ErrorIs(t, err, format.ErrInvalid)
}

func TestAFileThatChangesIsAnError(t *testing.T) {
	// Squares compress too poorly to be read along with the footer.
	type row struct{ N uint64 }
	rows := make([]row, 50_000)
	for i := range rows {
		rows[i].N = uint64(i*i) * 0x9e3779b97f4a7c15
	}
	for name, change := range map[string]func(path string) error{
		"replaced":  func(path string) error { return writer.Save(t.Context(), path, rows) },
		"truncated": func(path string) error { return os.Truncate(path, 100) },
		"removed":   os.Remove,
	} {
		folder := t.TempDir()
		path := filepath.Join(folder, "a.vortex")
		require.NoError(t, writer.Save(t.Context(), path, rows))
		table := Must(dataset.Open(t.Context(), dataset.Disk{}, filepath.ToSlash(folder)))
		require.Equal(t, rows, Must(reader.Collect[row](t.Context(), table)))
		require.NoError(t, change(path))
		_, err := reader.Collect[row](t.Context(), table)
		require.ErrorIs(t, err, dataset.ErrChanged, name)
		require.ErrorContains(t, err, path)
	}
}
