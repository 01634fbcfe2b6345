package reader_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/internal/test/stages"
	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/registry"
	"github.com/vortex/vortex/writer"
)

func withPlugin(t *testing.T, p registry.Plugin) *registry.Registry {
	r := plugins.Default()
	require.NoError(t, r.Register(p))
	return r
}

func TestATransparentStageChangesNothingThatIsRead(t *testing.T) {
	r := withPlugin(t, stages.Passing())
	open := []reader.Option{reader.Registry(r)}
	queries := [][]reader.ScanOption{
		{Where("seq = 90001 OR seq = 90002")}, {reader.Columns("http.status")}, {reader.Take(30_000)}, {Where("seq < 0")},
	}
	plain := WriteRows(t, events())
	for place := range writer.DefaultLayouts() {
		stack := slices.Insert(writer.DefaultLayouts(), place, "passing")
		file := WriteRows(t, events(), writer.Registry(r), writer.Editions("passing"), writer.Layouts(stack...))
		for i, query := range queries {
			wantBytes, want := BytesRead(t, plain, nil, query...)
			gotBytes, got := BytesRead(t, file, open, query...)
			RequireSame(t, want, got)
			assert.InEpsilon(t, wantBytes, gotBytes, 0.05, "query %d under %v", i, stack)
		}
		assert.Equal(t, Must(Open(t, plain).Statistics("seq")), Must(Open(t, file, open...).Statistics("seq")), stack)
	}
}

func TestNothingPassesThroughAStageThatDoesNotSaySo(t *testing.T) {
	r := withPlugin(t, stages.Negating(false))
	for place := range writer.DefaultLayouts() {
		stack := slices.Insert(writer.DefaultLayouts(), place, "negating")
		f := Open(t, WriteRows(t, events()[:20_000], writer.Registry(r), writer.Editions("negating"), writer.Layouts(stack...)), reader.Registry(r))
		want := events()[12_345]
		got, err := reader.Collect[Event](t.Context(), f, reader.Where(expr.Col("seq").Eq(want.Seq)))
		require.NoError(t, err)
		assert.Equal(t, []Event{want}, got, stack)
		lo, _, err := f.MinMax(t.Context(), "seq")
		require.NoError(t, err)
		assert.Equal(t, events()[0].Seq, lo.Int(), stack)
	}
}

func TestChunksOfStructsAreProjectedAndPruned(t *testing.T) {
	file := Write(t, Read(t, Open(t, WriteRows(t, events())), reader.Columns("seq", "trace", "http")),
		writer.Layouts("chunked", "struct", "zoned", "flat"), writer.ChunkBytes(1<<20))
	var report reader.Report
	read, got := BytesRead(t, file, nil, reader.Columns("http.status"), Where("seq BETWEEN 150003 AND 150005"), reader.ReportTo(&report))
	assert.Len(t, Strings(t, got), 1)
	assert.Less(t, read, int64(len(file)/8))
	assert.Greater(t, report.RowsSkipped, int64(50_000))
}

func TestAStackCanBeChosenForOneColumn(t *testing.T) {
	r := withPlugin(t, stages.Passing())
	options := []writer.Option{writer.Registry(r), writer.Editions("passing"), writer.ColumnLayouts("http.status", "passing", "flat")}
	f := Open(t, WriteRows(t, events()[:100], options...))
	Read(t, f, reader.Columns("seq", "http.client"))
	_, err := f.ReadAll(t.Context(), reader.Columns("http.status"))
	require.ErrorIs(t, err, format.ErrUnknownID)
}

// pruning is the layout of stages.Passing, which also knows that only some rows can be equal to anything.
type pruning struct {
	layout.Layout
	answer array.Rows
}

func (p pruning) Prune(_ *array.Exec, _ layout.Source, c *expr.Condition, rows array.Rows) (array.Rows, error) {
	if c.Predicate() == nil {
		return rows, nil
	}
	return p.answer, nil
}

func TestALayoutRulesOutRowsBeforeTheyAreFetched(t *testing.T) {
	answering := func(answer array.Rows) []reader.Option {
		p := stages.Passing()
		open := p.LayoutReaders[0].Open
		p.LayoutReaders[0].Open = func(n *layout.Node) (layout.Layout, error) {
			l, err := open(n)
			return pruning{l, answer}, err
		}
		return []reader.Option{reader.Registry(withPlugin(t, p))}
	}
	file := WriteRows(t, events(), writer.Registry(withPlugin(t, stages.Passing())), writer.Editions("passing"),
		writer.ColumnLayouts("trace", "passing", "chunked", "flat"))
	query := []reader.ScanOption{reader.Columns("seq"), reader.Where(expr.Col("trace").Eq(events()[777].Trace))}
	read, got := BytesRead(t, file, answering(array.Range(700, 800)), query...)
	assert.Equal(t, 1, got.Len())
	assert.Less(t, read, int64(128<<10))

	_, err := Open(t, file, answering(array.Range(0, 70_000))...).ReadAll(t.Context(), query...)
	require.ErrorIs(t, err, format.ErrPlugin)
}

func TestOneFieldOfAListIsReadWithoutTheRest(t *testing.T) {
	file := WriteRows(t, events())
	for _, open := range [][]reader.Option{nil, {reader.IO(reader.Network())}} {
		for part, whole := range map[string]string{"spans.depth": "spans", "attrs.key": "attrs"} {
			some, all := Open(t, file, open...), Open(t, file, open...)
			opening := some.Usage().Bytes
			assert.Equal(t, len(events()), Read(t, some, reader.Columns(part)).Len())
			Read(t, all, reader.Columns(whole))
			assert.Less(t, some.Usage().Bytes-opening, (all.Usage().Bytes-opening)/2, part)
		}
	}
}

func TestBoundsThatMayBeCutAreNotTheExtremes(t *testing.T) {
	f := Must(reader.Open("../fixtures/faults/cut_bounds_0.76.vortex"))
	defer func() { require.NoError(t, f.Close()) }()
	values := Must(reader.Column[string](t.Context(), f, "long"))
	lo, hi, err := f.MinMax(t.Context(), "long")
	require.NoError(t, err)
	assert.Equal(t, []string{slices.Min(values), slices.Max(values)}, []string{lo.Text(), hi.Text()})
	assert.Len(t, lo.Text(), 101)
}
