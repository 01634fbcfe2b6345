package arrowipc

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	arrowarray "github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/extensions"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/variant"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/bridge/arrowconv"
	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/plugins/internal/trial"
)

func streamOf(t *testing.T, f arrow.Field, batches []arrow.Array, opts ...ipc.Option) []byte {
	var stream bytes.Buffer
	schema := arrow.NewSchema([]arrow.Field{f}, nil)
	w := ipc.NewWriter(&stream, append(opts, ipc.WithSchema(schema))...)
	for _, column := range batches {
		require.NoError(t, w.Write(arrowarray.NewRecordBatch(schema, []arrow.Array{column}, int64(column.Len()))))
	}
	require.NoError(t, w.Close())
	return stream.Bytes()
}

func TestBothWaysWithArrowGo(t *testing.T) {
	r := plugins.Default()
	Seeded(t, 300, func(t *testing.T, rng *rand.Rand) {
		x, dt := Exec(t), RandomDType(rng, 3)
		a := FromScalars(t, dt, RandomValues(rng, dt, 40))
		a = array.Select(a, RandomRows(rng, a.Len()))
		theirField := Must(arrowconv.Field("value", dt))
		for _, style := range []Style{{}, {PlainStrings: true, ByID: true}} {
			ours := Must(style.WriteValues(x, a))
			records := Must(ipc.NewReader(bytes.NewReader(ours)))
			require.True(t, records.Next(), records.Err())
			RequireSame(t, a, Must(arrowconv.Import(x, records.RecordBatch().Column(0), dt)))
			if style == (Style{}) {
				assert.Equal(t, theirField.Type.String(), records.Schema().Field(0).Type.String())
			}
			assert.Equal(t, dt.String(), Must(ReadType(r, Must(style.WriteType(dt)))).String())
			RequireSame(t, a, Must(ReadValues(x, ours, dt)))
		}
		theirs := streamOf(t, theirField, []arrow.Array{Must(arrowconv.Export(x, a, theirField.Type))})
		assert.Equal(t, dt.String(), Must(ReadType(r, theirs)).String())
		RequireSame(t, a, Must(ReadValues(x, theirs, dt)))
	})
}

func fromJSON(t *testing.T, arrowType arrow.DataType, text string) arrow.Array {
	a, _, err := arrowarray.FromJSON(memory.DefaultAllocator, arrowType, strings.NewReader(text))
	require.NoError(t, err)
	return a
}

func TestOtherArrowTypesOfADType(t *testing.T) {
	i32, lists := arrow.PrimitiveTypes.Int32, `[[1, null], null, [], [3]]`
	for arrowType, text := range map[arrow.DataType]string{
		arrow.BinaryTypes.LargeString:                                                 `["a", null, "more than twelve bytes"]`,
		arrow.BinaryTypes.LargeBinary:                                                 `["YQ==", null]`,
		&arrow.FixedSizeBinaryType{ByteWidth: 1}:                                      `["YQ==", null]`,
		arrow.LargeListOf(i32):                                                        lists,
		arrow.ListViewOf(i32):                                                         lists,
		arrow.LargeListViewOf(i32):                                                    lists,
		&arrow.Decimal32Type{Precision: 5, Scale: 2}:                                  `["-1.25", null]`,
		&arrow.Decimal256Type{Precision: 5, Scale: 2}:                                 `["-1.25", null]`,
		arrow.FixedWidthTypes.Date64:                                                  `[86400000]`,
		arrow.FixedWidthTypes.Time32s:                                                 `[5]`,
		arrow.FixedWidthTypes.MonthDayNanoInterval:                                    `[{"months": 1, "days": 2, "nanoseconds": 3}, null]`,
		arrow.RunEndEncodedOf(arrow.PrimitiveTypes.Int16, arrow.BinaryTypes.String):   `["a", "a", null, "b"]`,
		arrow.StructOf(arrow.Field{Name: "required", Type: arrow.BinaryTypes.String}): `[{"required": "a"}, null]`,
	} {
		t.Run(arrowType.String(), func(t *testing.T) {
			f, column := arrow.Field{Type: arrowType, Nullable: true}, fromJSON(t, arrowType, text)
			stream, dt := streamOf(t, f, []arrow.Array{column}), Must(arrowconv.DType(plugins.Default(), f))
			assert.Equal(t, dt.String(), Must(ReadType(plugins.Default(), stream)).String())
			RequireSame(t, Must(arrowconv.Import(Exec(t), column, dt)), Must(ReadValues(Exec(t), stream, dt)))
		})
	}
}

func TestShreddedVariantsAreMadeWhole(t *testing.T) {
	shredded := extensions.NewShreddedVariantType(arrow.StructOf(arrow.Field{Name: "n", Type: arrow.PrimitiveTypes.Int64}))
	b := extensions.NewVariantBuilder(memory.DefaultAllocator, shredded)
	for _, text := range []string{`{"n": 5000000000, "s": "a"}`, `{"n": "other"}`, `[1]`} {
		b.Append(Must(variant.ParseJSON(text, false)))
	}
	b.AppendNull()
	stream := streamOf(t, arrow.Field{Type: shredded, Nullable: true}, []arrow.Array{b.NewArray()})
	got := Must(ReadValues(Exec(t), stream, dtype.Variant().AsNullable()))
	assert.Equal(t, []string{`{"n":5000000000,"s":"a"}`, `{"n":"other"}`, `[1]`, "null"}, Strings(t, got))
}

func TestBatchesAreJoinedUnlessCompressed(t *testing.T) {
	f := arrow.Field{Type: arrow.PrimitiveTypes.Int32}
	batches := []arrow.Array{fromJSON(t, f.Type, "[1, 2]"), fromJSON(t, f.Type, "[]"), fromJSON(t, f.Type, "[3]")}
	RequireSame(t, array.FromSlice([]int32{1, 2, 3}), Must(ReadValues(Exec(t), streamOf(t, f, batches), dtype.I32.DType())))
	_, err := ReadValues(Exec(t), streamOf(t, f, batches, ipc.WithZstd()), dtype.I32.DType())
	assert.ErrorContains(t, err, "compressed")
}

func TestDamageGivesAnErrorOrSoundValues(t *testing.T) {
	var reasons []string
	Seeded(t, 20, func(t *testing.T, rng *rand.Rand) {
		dt := RandomDType(rng, 2)
		stream := Must(Style{}.WriteValues(Exec(t), FromScalars(t, dt, RandomValues(rng, dt, 3))))
		for at := 0; at < min(len(stream), 1200); at += 4 {
			for _, count := range []string{"\xff\xff\xff\x7f", "\xfc\xff\xff\xff", "\x00\x00\x00\x00", "\x09\x00\x00\x00"} {
				damaged, x := slices.Clone(stream), array.NewExec(t.Context(), trial.Limits())
				copy(damaged[at:], count)
				_, _ = ReadType(plugins.Default(), damaged)
				if a, err := ReadValues(x, damaged, dt); err != nil {
					reasons = append(reasons, err.Error())
				} else {
					_, _ = array.Scalars(x, array.Select(a, array.Range(0, min(9, a.Len()))))
				}
			}
		}
	})
	assert.Contains(t, reasons, "an Arrow header claims more than it holds")
}
