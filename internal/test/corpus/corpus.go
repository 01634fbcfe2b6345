// Package corpus finds, for tests, files that releases of Rust Vortex wrote. They live outside
// the repository, in the folder that VORTEX_CORPUS names, with a manifest of their values.
package corpus

import (
	"encoding/json"
	"os"
	"path/filepath"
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

// Entries returns every file of the corpus.
func Entries(tb testing.TB) (entries []Entry) {
	tb.Helper()
	dir := Dir(tb)
	manifest, err := os.ReadFile(filepath.Join(dir, "manifest.json"))
	require.NoError(tb, err)
	require.NoError(tb, json.Unmarshal(manifest, &entries))
	require.NotEmpty(tb, entries)
	for i := range entries {
		e := &entries[i]
		if e.Name, e.File = e.File, filepath.Join(dir, e.File); e.Expected != "" {
			e.Expected = filepath.Join(dir, e.Expected)
		}
	}
	return entries
}
