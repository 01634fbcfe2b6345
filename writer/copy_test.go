package writer_test

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/examples/xor"
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/writer"
)

// copyOf returns the file that copying others into one of dt gives.
func copyOf(t *testing.T, dt dtype.DType, files []*reader.File, opts ...writer.Option) []byte {
	t.Helper()
	var out bytes.Buffer
	w := Must(writer.New(t.Context(), &out, dt, opts...))
	for _, file := range files {
		require.NoError(t, w.Copy(file))
	}
	require.NoError(t, w.Close())
	return out.Bytes()
}

func TestCopiedAndWrittenRowsJoin(t *testing.T) {
	Seeded(t, 60, func(t *testing.T, r *rand.Rand) {
		dt := OneOf(r, RandomTable(t, r, 0).DType(), RandomTable(t, r, 0).DType(), RandomDType(r, 2))
		var out bytes.Buffer
		w := Must(writer.New(t.Context(), &out, dt, writer.ZoneRows(32)))
		var parts []array.Array
		for range 1 + r.IntN(4) {
			part := FromScalars(t, dt, RandomValues(r, dt, OneOf(r, 0, 1, 70, 300)))
			parts = append(parts, part)
			stack := OneOf(r, writer.DefaultLayouts(), writer.DefaultLayouts(), []string{"flat"}, []string{"chunked", "struct", "flat"})
			if r.IntN(4) == 0 {
				require.NoError(t, w.Write(part))
				continue
			}
			file := Write(t, part, writer.Layouts(stack...), writer.ZoneRows(OneOf(r, 16, 50)), writer.ChunkBytes(500))
			require.NoError(t, w.Copy(Open(t, file)))
		}
		require.NoError(t, w.Close())
		want, f := Must(builder.Concat(Exec(t), dt, parts...)), Open(t, out.Bytes())
		RequireSame(t, want, Read(t, f))
		assert.Empty(t, slices.Collect(f.Verify(t.Context())))
		for _, field := range dt.Fields() {
			if !field.DType.Ordered() {
				continue
			}
			filter := reader.Where(expr.Col(field.Name).Ge(RandomValue(r, field.DType)))
			RequireSame(t, Read(t, f, filter, reader.NoPruning()), Read(t, f, filter))
			wantMin, wantMax, _ := f.MinMax(t.Context(), field.Name, reader.NoPruning())
			gotMin, gotMax, _ := f.MinMax(t.Context(), field.Name)
			assert.Equal(t, []string{wantMin.String(), wantMax.String()}, []string{gotMin.String(), gotMax.String()})
		}
	})
}

func TestACopyNeedsNoPluginAndKeepsPruning(t *testing.T) {
	r := plugins.Default()
	require.NoError(t, r.Register(xor.Plugin()))
	rows := Events(40_000)
	first := Open(t, WriteRows(t, rows[:20_000]))
	second := Open(t, WriteRows(t, rows[20_000:], writer.Registry(r), writer.Editions("xor"), writer.Scheme("load", "example.xor")))
	joined := Open(t, copyOf(t, Must(first.ScanDType(reader.Columns("load", "seq"))), []*reader.File{first, second}), reader.Registry(r))

	var report reader.Report
	loads, err := reader.Column[float64](t.Context(), joined, "load", reader.Where(expr.Col("seq").Eq(rows[33_333].Seq)), reader.ReportTo(&report))
	require.NoError(t, err)
	assert.Equal(t, []float64{rows[33_333].Load}, loads)
	assert.GreaterOrEqual(t, report.RowsSkipped, int64(40_000-8192))
	assert.Contains(t, joined.ArrayIDs(), format.WireID("example.xor"))
	assert.NotContains(t, joined.ArrayIDs(), format.WireID("vortex.map"), "only the IDs in use are listed")
}

func TestACopyVerifiesItsSource(t *testing.T) {
	file := WriteRows(t, Events(5000))
	file[100] ^= 1
	source := Open(t, file)
	w := Must(writer.New(t.Context(), new(bytes.Buffer), source.DType()))
	require.ErrorIs(t, w.Copy(source), format.ErrChecksum)
}

func TestACopyIsRefusedWhereValuesHaveToChange(t *testing.T) {
	source := Open(t, WriteRows(t, Events(10)))
	for _, field := range []dtype.Field{{Name: "seq", DType: dtype.I32.DType()}, {Name: "absent", DType: dtype.I64.DType()}} {
		w := Must(writer.New(t.Context(), new(bytes.Buffer), dtype.Struct(field)))
		require.ErrorIs(t, w.CanCopy(source), format.ErrUnsupported)
		require.NoError(t, w.Close(), "asking does not give up the file")
	}
}

func TestIndexesAreKeptAddedAndDroppedByCopying(t *testing.T) {
	rows := Events(30_000)
	indexed, plain := Open(t, WriteRows(t, rows[:15_000], writer.Index("trace", "bloom"))), Open(t, WriteRows(t, rows[15_000:]))
	skipped := func(file []byte, row int) int64 {
		var report reader.Report
		filter := reader.Where(expr.Col("trace").Eq(rows[row].Trace))
		got := Must(reader.Column[int64](t.Context(), Open(t, file), "seq", filter, reader.ReportTo(&report)))
		require.Equal(t, []int64{rows[row].Seq}, got)
		return report.RowsSkipped
	}
	kept := copyOf(t, plain.DType(), []*reader.File{plain, indexed})
	assert.Equal(t, int64(15_000-8192), skipped(kept, 3))
	assert.Equal(t, int64(15_000), skipped(kept, 20_000))

	added := copyOf(t, plain.DType(), []*reader.File{Open(t, kept)}, writer.Index("trace", "bloom"))
	assert.Equal(t, int64(30_000-8192), skipped(added, 20_000))

	dropped := copyOf(t, plain.DType(), []*reader.File{Open(t, added)}, writer.DropIndex("trace", "bloom"))
	assert.Empty(t, Open(t, dropped).Indexes())
	assert.Less(t, len(dropped), len(added)-2*len(rows))

	narrowed := copyOf(t, Must(plain.ScanDType(reader.Columns("seq"))), []*reader.File{indexed})
	assert.Empty(t, Open(t, narrowed).Indexes())
}

func TestAttachmentsStayWithTheirFile(t *testing.T) {
	var out bytes.Buffer
	w := Must(writer.New(t.Context(), &out, dtype.Bool()))
	require.NoError(t, w.Attach("note", []byte("kept")))
	require.NoError(t, w.Write(FromScalars(t, dtype.Bool(), RandomValues(rand.New(rand.NewPCG(1, 2)), dtype.Bool(), 3))))
	require.NoError(t, w.Close())
	f := Open(t, out.Bytes())
	assert.Equal(t, []byte("kept"), Must(f.Attachment(t.Context(), "note")))
	assert.Nil(t, Must(f.Attachment(t.Context(), "other")))
	assert.Empty(t, f.MetadataKeys())
	assert.Empty(t, Open(t, copyOf(t, f.DType(), []*reader.File{f})).AttachmentNames())
}
