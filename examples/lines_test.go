package examples_test

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/examples/lines"
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/registry"
)

func TestLinesComeBack(t *testing.T) {
	p, text := lines.Plugin(), strings.Repeat("one\n\nthrée\n", 5000)
	contents := must(p.FormatReaders[0].Read(ctx, plugins.Default().InputOf([]byte(text))))
	var out strings.Builder
	require.NoError(t, p.FormatWriters[0].Write(ctx, registry.FormatOutput{Writer: &out}, contents))
	assert.Equal(t, text, out.String())

	contents = must(p.FormatReaders[0].Read(ctx, plugins.Default().InputOf([]byte("\xff\n"))))
	assert.ErrorIs(t, p.FormatWriters[0].Write(ctx, registry.FormatOutput{Writer: io.Discard}, contents), format.ErrInvalid)
}
