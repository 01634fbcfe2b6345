package reader_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/expr"
	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/registry"
	"github.com/vortex/vortex/writer"
)

func TestIndexesRuleOutZones(t *testing.T) {
	rows := slices.Clone(events()[:30_000])
	const at = 20_001
	rows[at].Message = "login failed: kerberos ticket expired"
	rows[at].Spans = []Span{{Depth: 99}}
	e := rows[at]
	// Zones of 128 rows make several parts of each index.
	file := WriteRows(t, rows, writer.ZoneRows(128), writer.Index("trace", "bloom"), writer.Index("http.client", "bloom"),
		writer.Index("tags", "bloom"), writer.Index("attrs", "bloom"), writer.Index("load", "bloom"), writer.Index("spans.depth", "bloom"),
		writer.Index("message", "ngram"), writer.Index("message", "bloom"))
	for _, filter := range []expr.Expr{
		expr.Col("trace").Eq(e.Trace),
		expr.Col("trace").In(e.Trace, [16]byte{7}),
		expr.Or(expr.Col("trace").Eq([16]byte{7}), expr.Col("load").Eq(e.Load)),
		expr.Col("http", "client").Eq(float64(e.HTTP.Client)),
		expr.Call("list_contains", expr.Col("tags"), e.Tags[0]),
		expr.Call("list_contains", expr.Col("spans", "depth"), 99),
		expr.Col("attrs").Index("pod").Eq(e.Attrs["pod"]),
		expr.Col("message").Like("%kerberos%"),
		expr.Call("contains", expr.Col("message"), "ticket"),
	} {
		for _, open := range [][]reader.Option{nil, {reader.IO(reader.Network())}} {
			var report reader.Report
			got, err := reader.Column[int64](t.Context(), Open(t, file, open...), "seq", reader.Where(filter), reader.ReportTo(&report))
			require.NoError(t, err, filter)
			assert.Equal(t, []int64{e.Seq}, got, filter)
			assert.GreaterOrEqual(t, report.RowsSkipped, int64(len(rows)-3*128), filter)
			assert.True(t, slices.ContainsFunc(report.Indexes(), func(u reader.IndexUse) bool { return u.RowsSkipped > 1000 }), filter)
		}
	}
	indexes := Open(t, file).Indexes()
	require.Len(t, indexes, 8)
	assert.Equal(t, reader.Index{Column: "trace", ID: "vortexgo.bloom", Rows: 30_000, Bytes: indexes[0].Bytes}, indexes[0])
	assert.LessOrEqual(t, indexes[0].Bytes, int64(31*len(rows)/10))
}

func TestEqualValuesHashAlike(t *testing.T) {
	otherNaN := math.Float64frombits(0xfff8_0000_0000_0123)
	table := Must(array.Table(
		array.Child{Name: "f", Array: array.FromSlice([]float64{1, 2, math.Copysign(0, -1), 3, otherNaN, 4})},
		array.Child{Name: "u", Array: array.FromSlice([]uint64{1, 2, math.MaxUint64, 3, 4, 5})},
		array.Child{Name: "i", Array: array.FromSlice([]int8{1, 2, -100, 3, 4, 5})},
	))
	f := Open(t, Write(t, table, writer.ZoneRows(2), writer.Index("f", "bloom"), writer.Index("u", "bloom"), writer.Index("i", "bloom")))
	for _, filter := range []expr.Expr{
		expr.Col("f").Eq(0), expr.Col("f").Eq(math.NaN()), expr.Col("u").Eq(uint64(math.MaxUint64)), expr.Col("i").In(-100.0, 1000),
	} {
		assert.Equal(t, int64(1), Must(f.Count(t.Context(), reader.Where(filter))), filter)
	}
}

func TestIndexesNeverChangeTheRows(t *testing.T) {
	Seeded(t, 60, func(t *testing.T, r *rand.Rand) {
		table := RandomTable(t, r, 600)
		options := []writer.Option{writer.ZoneRows(OneOf(r, 2, 16, 100))}
		var tests []expr.Expr
		for i, f := range table.DType().Fields() {
			if f.DType.IsBytes() {
				options = append(options, writer.Index(f.Name, "ngram"))
			}
			if !f.DType.Equatable() {
				continue
			}
			options = append(options, writer.Index(f.Name, "bloom"))
			values, c := Scalars(t, table.Fields()[i]), expr.Col(f.Name)
			tests = append(tests, c.Eq(OneOf(r, values...)), c.In(OneOf(r, values...), RandomValue(r, f.DType)), c.IsNull(), c.Ne(OneOf(r, values...)))
		}
		f := Open(t, Write(t, table, options...))
		for range min(10, len(tests)) {
			a, b := OneOf(r, tests...), OneOf(r, tests...)
			filter := reader.Where(OneOf(r, a, expr.And(a, b), expr.Or(a, b), expr.Not(expr.Or(a, b))))
			rows := OneOf(r, reader.Rows(0, 600), reader.Rows(r.Int64N(300), 500), reader.Take(5, 599, 250, 251))
			RequireSame(t, Read(t, f, filter, rows, reader.NoPruning()), Read(t, f, filter, rows))
		}
	})
}

func TestADamagedIndexIsNamedAndAnUnknownOneIsPassedOver(t *testing.T) {
	rows := events()
	file := WriteRows(t, rows, writer.Index("trace", "bloom"))
	filter := reader.Where(expr.Col("trace").Eq(rows[5].Trace))
	without := Must(registry.New(slices.DeleteFunc(plugins.Default().Plugins(), func(p registry.Plugin) bool { return p.IndexReaders != nil })...))
	assert.Equal(t, int64(1), Must(Open(t, file, reader.Registry(without)).Count(t.Context(), filter)))

	source := &watched{file: file}
	f := Must(reader.New(t.Context(), source))
	source.spans = nil
	// Opening has read the end of the index, so it takes many keys to be sure of a read.
	var absent []any
	for i := range byte(20) {
		absent = append(absent, [16]byte{0x80, i})
	}
	assert.Zero(t, Must(f.Count(t.Context(), reader.Where(expr.Col("trace").In(absent...)))))
	require.NotEmpty(t, source.spans)
	file[source.spans[0][0]] ^= 1
	_, err := f.Count(t.Context(), reader.Where(expr.Col("trace").In(absent...)))
	require.ErrorIs(t, err, format.ErrChecksum)
	require.ErrorContains(t, err, "index vortexgo.bloom of column trace")
	assert.Equal(t, int64(1), Must(f.Count(t.Context(), filter, reader.NoPruning())))
	assert.Contains(t, fmt.Sprint(slices.Collect(f.Verify(t.Context()))), "index vortexgo.bloom of column trace")
}

func TestAnIndexIsRefusedWhereItCannotApply(t *testing.T) {
	for _, option := range []writer.Option{writer.Index("nope", "bloom"), writer.Index("seq", "ngram"), writer.Index("seq", "btree")} {
		_, err := writer.NewRows[Event](t.Context(), nil, option)
		require.ErrorIs(t, err, format.ErrInvalid)
	}
}
