//go:build unix

package dataset_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/reader/dataset"
)

func TestLinksToFoldersAreListedOnce(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, file := range []string{"table/day/a.vortex", "table/_next/c.vortex", "elsewhere/deep/b.vortex", "other.vortex"} {
		require.NoError(t, os.MkdirAll(filepath.Dir(file), 0o777))
		require.NoError(t, os.WriteFile(file, nil, 0o666))
	}
	for link, target := range map[string]string{
		"table/archive": "../elsewhere", "table/current": "day", "table/next": "_next",
		"table/day/loop": "..", "table/up": "..", "table/gone": "nowhere",
	} {
		require.NoError(t, os.Symlink(target, link))
	}
	assert.Equal(t, []string{"table/archive/deep/b.vortex", "table/day/a.vortex", "table/next/c.vortex"},
		Must(dataset.Find(t.Context(), dataset.Disk{}, "table")))
	assert.Equal(t, []string{"table/current/a.vortex"}, Must(dataset.Find(t.Context(), dataset.Disk{}, "table/c*/*.vortex")))
}
