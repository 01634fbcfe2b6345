package examples_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// outsideModule copies the examples into a module of their own, where the compiler lets them
// use only what is exported. It returns a function that runs a program there.
func outsideModule(t *testing.T) (dir string, run func(args ...string) string) {
	const ours, theirs = "github.com/vortex/vortex", "example.com/stranger"
	dir = t.TempDir()
	put := func(name, content string) {
		require.NoError(t, os.MkdirAll(filepath.Join(dir, filepath.Dir(name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	for _, name := range append(must(filepath.Glob("*/*.go")), "helpers_test.go", "example_test.go", "ids_test.go") {
		put(name, strings.ReplaceAll(string(must(os.ReadFile(name))), ours+"/examples", theirs))
	}
	// Our own requirements and sums let it build offline.
	goMod := strings.Replace(string(must(os.ReadFile("../go.mod"))), ours, theirs, 1)
	put("go.mod", fmt.Sprintf("%s\nrequire %s v0.0.0\nreplace %[2]s => %q\n", goMod, ours, filepath.ToSlash(must(filepath.Abs("..")))))
	put("go.sum", string(must(os.ReadFile("../go.sum"))))
	return dir, func(args ...string) string {
		cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOPROXY=off", "GOWORK=off")
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", out)
		return string(out)
	}
}

func TestInAnotherModule(t *testing.T) {
	_, run := outsideModule(t)
	out := run("go", "test", "-vet=off", "-v", "-run", "^Example", ".")
	for _, name := range []string{"encoding", "remote", "layout", "extensionType"} {
		assert.Contains(t, out, "--- PASS: Example_"+name)
	}
}

func TestAnotherModuleBuildsItsOwnCommand(t *testing.T) {
	dir, run := outsideModule(t)
	mine := filepath.Join(dir, "mine.exe")
	run("go", "build", "-ldflags=-s -w", "-o", mine, "./command")
	require.NoError(t, os.WriteFile(filepath.Join(dir, "hosts.lines"), []byte("10.0.0.1\n8.8.8.8\n"), 0o600))
	run(mine, "convert", "hosts.lines", "hosts.vortex", "--select", "line, CAST(line AS ipv4) AS addr, 1.5e0 AS level", "--encoding", "level=example.xor")
	assert.Equal(t, "10.0.0.1\n", run(mine, "convert", "hosts.vortex", "-", "--to", "lines", "--columns", "line", "--where", "is_private(addr) AND level > 1"))
	listed := run(mine, "plugins")
	for _, name := range []string{"example.xor", "example.pages", "example.ipv4", "words"} {
		assert.Contains(t, listed, name)
	}
}
