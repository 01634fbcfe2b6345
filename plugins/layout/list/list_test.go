package list_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/internal/test/stages"
	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/plugins/layout/indexed"
	"github.com/vortex/vortex/plugins/layout/list"
	"github.com/vortex/vortex/plugins/plugintest"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/writer"
)

func TestConformance(t *testing.T) {
	p := stages.Unfrozen()
	p.LayoutReaders = slices.Concat(list.Plugin().LayoutReaders, indexed.Plugin().LayoutReaders)
	report, err := plugintest.Check(t.Context(), p, plugintest.Options{})
	require.NoError(t, err)
	assert.Empty(t, report.Unread)
}

func TestOneRowReadsFewOfTheElements(t *testing.T) {
	r := plugins.Default()
	require.NoError(t, r.Register(stages.Unfrozen()))
	rows := Events(60_000)
	file := WriteRows(t, rows, writer.Registry(r), writer.Editions("unfrozen"), writer.ChunkBytes(64<<10), writer.ColumnLayouts("spans", "list", "chunked", "flat"))
	f := Open(t, file)
	got, err := reader.Column[[]Span](t.Context(), f, "spans", reader.Take(41_234, 7))
	require.NoError(t, err)
	assert.Equal(t, [][]Span{rows[41_234].Spans, rows[7].Spans}, got)
	assert.Less(t, f.Usage().Bytes, int64(200<<10))
}
