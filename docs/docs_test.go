package docs_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func pages(t *testing.T) []string {
	t.Helper()
	paths, err := filepath.Glob("*.md")
	require.NoError(t, err)
	return append(paths, "../README.md")
}

// blocks returns the fenced blocks of a language.
func blocks(page, language string) (found []string) {
	for _, m := range regexp.MustCompile("(?ms)^ *```"+language+"\n(.*?)^ *```").FindAllStringSubmatch(page, -1) {
		found = append(found, m[1])
	}
	return found
}

func TestLinksLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^):#\s]*)(?:#([^)]*))?\)`)
	heading, punctuation := regexp.MustCompile(`(?m)^#+ (.*)$`), regexp.MustCompile(`[^\w -]`)
	for _, page := range pages(t) {
		prose := regexp.MustCompile("(?s)```.*?```|`[^`]*`").ReplaceAllString(read(t, page), "")
		for _, m := range link.FindAllStringSubmatch(prose, -1) {
			target := page
			if m[1] != "" {
				target = filepath.Join(filepath.Dir(page), m[1])
			}
			if _, err := os.Stat(target); !assert.NoError(t, err, page) || m[2] == "" {
				continue
			}
			var anchors []string
			for _, h := range heading.FindAllStringSubmatch(read(t, target), -1) {
				anchors = append(anchors, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-"))
			}
			assert.Contains(t, anchors, m[2], page)
		}
		if page != "../README.md" {
			assert.Contains(t, read(t, "../README.md"), "(docs/"+page+")")
		}
	}
}

func TestGoCodeComesFromCompiledFiles(t *testing.T) {
	squeeze := func(code string) string { return strings.Join(strings.Fields(code), " ") }
	var sources []string
	require.NoError(t, filepath.WalkDir("..", func(path string, d fs.DirEntry, err error) error {
		switch {
		case err == nil && d.IsDir() && (d.Name() == "build" || d.Name() == ".git"):
			return fs.SkipDir
		case err == nil && filepath.Ext(path) == ".go":
			sources = append(sources, squeeze(read(t, path)))
		}
		return err
	}))
	// A line "// ..." stands for any code.
	holds := func(source, excerpt string) (ok bool) {
		for part := range strings.SplitSeq(excerpt, "// ...\n") {
			if _, source, ok = strings.Cut(source, squeeze(part)); !ok {
				break
			}
		}
		return ok
	}
	for _, page := range pages(t) {
		for _, excerpt := range blocks(read(t, page), "go") {
			found := false
			for _, source := range sources {
				found = found || holds(source, excerpt)
			}
			assert.True(t, found, "%s: no file has\n%s", page, excerpt)
		}
	}
}

func TestCommandsRun(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("the commands are for a POSIX shell")
	}
	bin := t.TempDir()
	out, err := exec.Command("go", "build", "-o", bin, "../cmd/...").CombinedOutput()
	require.NoError(t, err, "%s", out)
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))

	// A command must fail exactly when the manual shows an error below it.
	command := regexp.MustCompile(`(?m)^ *\$ (vortex (?:.*\\\n)*.*)\n( *vortex:)?`)
	for _, page := range pages(t) {
		dir := t.TempDir()
		require.NoError(t, os.CopyFS(dir, os.DirFS("../fixtures/demo")))
		require.NoError(t, os.Symlink(filepath.Join(bin, "vortex-plugin-xor"), filepath.Join(dir, "vortex-plugin-xor")))
		require.NoError(t, os.CopyFS(dir, os.DirFS("../examples/wasm")))
		for _, m := range command.FindAllStringSubmatch(strings.Join(blocks(read(t, page), "console"), ""), -1) {
			shell := exec.Command("sh", "-c", m[1])
			shell.Dir = dir
			out, err := shell.CombinedOutput()
			assert.Equal(t, m[2] != "", err != nil, "%s: %s\n%s", page, m[1], out)
		}
	}
}
