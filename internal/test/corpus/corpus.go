// Package corpus finds, for tests, files that come with a manifest of their values: our own
// crafted ones, and those of Rust Vortex in the outside folder that VORTEX_CORPUS may name.
package corpus

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Entry is one file. Its paths are complete.
type Entry struct {
	// Name is the path below the corpus.
	Name string `json:"-"`
	File string `json:"file"`
	// Expected is an Arrow IPC file of the right values. If it is empty, Outcome says what reading does.
	Expected string `json:"expected"`
	Outcome  string `json:"outcome"`
}

// Dir returns the corpus, and skips the test if none is named. One that is named has to exist.
func Dir(tb testing.TB) string {
	tb.Helper()
	dir := os.Getenv("VORTEX_CORPUS")
	if dir == "" {
		tb.Skip("VORTEX_CORPUS is not set")
	}
	require.FileExists(tb, filepath.Join(dir, "manifest.json"))
	return dir
}

// Fixtures returns the repository's folder of that name, from a test at any depth.
func Fixtures(tb testing.TB) string {
	tb.Helper()
	dir, err := os.Getwd()
	require.NoError(tb, err)
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "fixtures", "crafted")); err == nil {
			break
		}
	}
	return filepath.Join(dir, "fixtures")
}

// Entries returns the crafted files, and every other file of the corpus if one is named.
func Entries(tb testing.TB) []Entry {
	tb.Helper()
	entries := manifestOf(tb, filepath.Join(Fixtures(tb), "crafted"), "crafted/")
	if os.Getenv("VORTEX_CORPUS") == "" {
		tb.Log("VORTEX_CORPUS is not set, so only the crafted files are read")
		return entries
	}
	isCopy := func(e Entry) bool { return strings.HasPrefix(e.Name, "crafted/") }
	return append(entries, slices.DeleteFunc(manifestOf(tb, Dir(tb), ""), isCopy)...)
}

func manifestOf(tb testing.TB, dir, prefix string) (entries []Entry) {
	tb.Helper()
	manifest, err := os.ReadFile(filepath.Join(dir, "manifest.json"))
	require.NoError(tb, err)
	require.NoError(tb, json.Unmarshal(manifest, &entries))
	require.NotEmpty(tb, entries)
	for i := range entries {
		e := &entries[i]
		e.Name, e.File = prefix+e.File, filepath.Join(dir, e.File)
		if e.Expected != "" {
			e.Expected = filepath.Join(dir, e.Expected)
		}
	}
	return entries
}
