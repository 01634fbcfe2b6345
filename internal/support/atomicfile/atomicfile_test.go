//go:build unix

package atomicfile_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/internal/support/atomicfile"
)

func write(t *testing.T, path, text string) {
	t.Helper()
	f, err := atomicfile.Create(path)
	require.NoError(t, err)
	defer f.Discard()
	_, err = f.Write([]byte(text))
	require.NoError(t, err)
	require.NoError(t, f.Commit())
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func TestANewFileKeepsOneThatCameFirst(t *testing.T) {
	t.Chdir(t.TempDir())
	f, err := atomicfile.CreateNew("out")
	require.NoError(t, err)
	write(t, "out", "theirs")
	require.ErrorIs(t, f.Commit(), fs.ErrExist)
	f.Discard()
	assert.Equal(t, "theirs", read(t, "out"))
	left, _ := filepath.Glob("*")
	assert.Equal(t, []string{"out"}, left)
}

func TestTheLongestNameIsWritten(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a"+strings.Repeat("é", 127))
	write(t, path, "x")
	assert.Equal(t, "x", read(t, path))
}

func TestALinkLeadsToItsTarget(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.Mkdir("sub", 0o777))
	require.NoError(t, os.Symlink("../target", "sub/second"))
	require.NoError(t, os.Symlink("sub/second", "first"))
	write(t, "first", "old")
	require.NoError(t, os.Chmod("target", 0o606))
	write(t, "first", "new")

	assert.Equal(t, "new", read(t, "target"))
	info, err := os.Stat("target")
	require.NoError(t, err)
	assert.Equal(t, fs.FileMode(0o606), info.Mode())
	link, _ := os.Readlink("first")
	assert.Equal(t, "sub/second", link)
}

func TestAPipeIsNotReplaced(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	require.NoError(t, syscall.Mkfifo(path, 0o666))
	_, err := atomicfile.Create(path)
	require.ErrorContains(t, err, "not a regular file")
}
