package examples_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestInAnotherModule runs the examples from a module of their own, where the compiler
// lets them use only what is exported.
func TestInAnotherModule(t *testing.T) {
	const ours, theirs = "github.com/vortex/vortex", "example.com/stranger"
	root, dir := must(filepath.Abs("..")), t.TempDir()
	put := func(name, content string) {
		require.NoError(t, os.MkdirAll(filepath.Join(dir, filepath.Dir(name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	for _, name := range []string{"xor/xor.go", "pages/pages.go", "ipv4/ipv4.go", "ipv4/private.go", "helpers_test.go", "example_test.go", "ids_test.go"} {
		put(name, strings.ReplaceAll(string(must(os.ReadFile(name))), ours+"/examples", theirs))
	}
	// Our own requirements and sums let it build offline.
	goMod := strings.Replace(string(must(os.ReadFile("../go.mod"))), ours, theirs, 1)
	put("go.mod", goMod+"\nrequire "+ours+" v0.0.0\nreplace "+ours+" => \""+filepath.ToSlash(root)+"\"\n")
	put("go.sum", string(must(os.ReadFile("../go.sum"))))

	cmd := exec.CommandContext(t.Context(), "go", "test", "-vet=off", "-v", "-run", "^Example", ".")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOPROXY=off", "GOWORK=off")
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
	for _, name := range []string{"encoding", "remote", "layout", "extensionType"} {
		assert.Contains(t, string(out), "--- PASS: Example_"+name)
	}
}
