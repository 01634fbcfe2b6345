// Package imports_test holds the direction of imports, and what each kind of program links.
package imports_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/vortex/vortex/"

// dependencies returns all that each of our packages links, without the module's name on our own.
func dependencies(t *testing.T) map[string][]string {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, module+"...").Output()
	require.NoError(t, err)
	packages := map[string][]string{}
	for line := range strings.Lines(strings.ReplaceAll(string(out), module, "")) {
		names := strings.Fields(line)
		packages[names[0]] = names[1:]
	}
	require.Contains(t, packages, "reader")
	return packages
}

// layer returns a package's height, or -1 for one that is internal or not ours.
func layer(name string) int {
	top, _, _ := strings.Cut(name, "/")
	switch {
	case strings.Contains(name, "internal/"):
		return -1
	case top == "writer":
		top = "reader"
	case name == "plugins/plugintest":
		top = "compat"
	}
	return slices.Index([]string{"format", "registry", "plugins", "reader", "compat", "cmd"}, top)
}

func TestImportsRunOneWay(t *testing.T) {
	for name, linked := range dependencies(t) {
		for _, other := range linked {
			if layer(name) >= 0 {
				assert.LessOrEqual(t, layer(other), layer(name), "%s links %s", name, other)
			}
		}
	}
}

func TestReadingAndWritingLinkLittle(t *testing.T) {
	packages := dependencies(t)
	for _, name := range []string{"reader", "reader/dataset", "writer", "plugins"} {
		require.NotEmpty(t, packages[name], name)
		for _, other := range packages[name] {
			assert.NotRegexp(t, `arrow-go|grpc|go-plugin|gocloud|aws|cloud\.google|^net/http`, other, "%s links it", name)
		}
	}
}

func TestReaderAndWriterKnowNoCompressedEncoding(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{join .Imports "\n"}}`, module+"reader", module+"writer").Output()
	require.NoError(t, err)
	assert.NotContains(t, string(out), "plugins/encoding")
}
