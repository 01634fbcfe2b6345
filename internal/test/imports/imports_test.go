// Package imports_test holds the direction of imports, and what each kind of program links.
package imports_test

import (
	"os/exec"
	"regexp"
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

// layers holds the folders of each layer, from the bottom. A package belongs to the longest
// that it lies in, and may link its own layer and those below. docs/architecture.md draws this.
var layers = [][]string{
	{"internal/support", "format."},
	{"internal/kernel"},
	{"internal/codec"},
	{"format", "internal/values"},
	{"registry"},
	{"internal/file"},
	{"plugins", "internal/bridge/typename"},
	{"internal/bridge", "internal/query"},
	{"reader", "writer"},
	{"compat", "plugins/plugintest", "examples"},
	{"cmd", "examples/command"},
	{"internal/test", "docs", "fixtures", "scripts"},
}

// layer returns a package's height, or -1 if it has none. A folder that ends in a dot is that package alone.
func layer(name string) int {
	height, longest := -1, 0
	for i, folders := range layers {
		for _, folder := range folders {
			if (strings.HasPrefix(name+"/", folder+"/") || name+"." == folder) && len(folder) > longest {
				height, longest = i, len(folder)
			}
		}
	}
	return height
}

func TestImportsRunOneWay(t *testing.T) {
	packages := dependencies(t)
	for name, linked := range packages {
		assert.GreaterOrEqual(t, layer(name), 0, "%s is in no layer", name)
		for _, other := range linked {
			if _, ours := packages[other]; ours {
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
			assert.NotRegexp(t, `arrow-go|grpc|go-plugin|gocloud|aws|cloud\.google|wazero|^net/http`, other, "%s links it", name)
		}
	}
}

func TestReaderAndWriterKnowNoCompressedEncoding(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{join .Imports "\n"}}`, module+"reader", module+"writer").Output()
	require.NoError(t, err)
	assert.NotContains(t, string(out), "plugins/encoding")
}

func TestTheDemoAndPluginProgramsLinkLittle(t *testing.T) {
	for _, args := range [][]string{{"-tags=lite", module + "cmd/vortex"}, {module + "cmd/vortex-plugin-xor"}} {
		out, err := exec.CommandContext(t.Context(), "go", append([]string{"list", "-deps"}, args...)...).Output()
		require.NoError(t, err)
		assert.Empty(t, regexp.MustCompile(`.*(arrow-go|wazero|aws|oauth2).*`).FindAllString(string(out), 3), args)
	}
}
