package arrowconv_test

import (
	"fmt"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	arrowarray "github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/extensions"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/internal/bridge/arrowconv"
	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/internal/test/arrowtest"
	"github.com/vortex/vortex/plugins"
)

func exec(t *testing.T) *array.Exec { return array.NewExec(t.Context(), format.Limits{}) }

func importAs(t *testing.T, f arrow.Field, a arrow.Array) (array.Array, error) {
	dt, err := arrowconv.DType(plugins.Default(), f)
	if err != nil {
		return nil, err
	}
	return arrowconv.Import(exec(t), a, dt)
}

func mustImport(t *testing.T, f arrow.Field, a arrow.Array) array.Array {
	imported, err := importAs(t, f, a)
	require.NoError(t, err)
	return imported
}

func text(t *testing.T, a array.Array) string {
	values, err := array.Scalars(exec(t), a)
	require.NoError(t, err)
	return fmt.Sprint(values)
}

func raw(t arrow.DataType, n int, children []arrow.ArrayData, buffers ...[]byte) arrow.Array {
	wrapped, nulls := make([]*memory.Buffer, len(buffers)), 0
	for i, b := range buffers {
		if b != nil {
			wrapped[i] = memory.NewBufferBytes(b)
		}
	}
	if buffers[0] != nil {
		nulls = arrowarray.UnknownNullCount
	}
	return arrowarray.MakeFromData(arrowarray.NewData(t, n, wrapped, children, nulls, 0))
}

func TestEverySliceOfEveryTypeComesBack(t *testing.T) {
	for _, c := range arrowtest.Cases() {
		t.Run(c.Field.Name, func(t *testing.T) {
			whole := c.Record(t).Column(0)
			for _, bounds := range [][2]int64{{0, 3}, {1, 3}, {2, 3}, {1, 2}, {3, 3}} {
				want := arrowarray.NewSlice(whole, bounds[0], bounds[1])
				got, err := arrowconv.Export(exec(t), mustImport(t, c.Field, want), c.Field.Type)
				require.NoError(t, err)
				arrowtest.AssertSame(t, want, got)
			}
		})
	}
}

func TestDefaultTypesHoldChunkedAndSelectedArrays(t *testing.T) {
	for _, c := range arrowtest.Cases() {
		t.Run(c.Field.Name, func(t *testing.T) {
			a := mustImport(t, c.Field, c.Record(t).Column(0))
			chunked, err := builder.NewChunked(a.DType(), a, a)
			require.NoError(t, err)
			rows, err := array.Positions([]int{0, 2, 4, 5})
			require.NoError(t, err)
			f, err := arrowconv.Field("c", a.DType())
			require.NoError(t, err)

			exported, err := arrowconv.Export(exec(t), array.Select(chunked, rows), f.Type)
			require.NoError(t, err)
			require.NoError(t, arrowarray.ValidateFull(exported))
			back := mustImport(t, f, exported)
			assert.True(t, back.DType().Equal(a.DType()), "%s became %s", a.DType(), back.DType())
			assert.Equal(t, text(t, array.Select(chunked, rows)), text(t, back))
		})
	}
}

func TestMismatchedTypesFailOrGiveSoundArrays(t *testing.T) {
	cases, refused := arrowtest.Cases(), 0
	for _, from := range cases {
		source := from.Record(t).Column(0)
		a := mustImport(t, from.Field, source)
		for _, to := range cases {
			if out, err := arrowconv.Export(exec(t), a, to.Field.Type); err == nil {
				require.NoError(t, arrowarray.Validate(out), "%s as %s", from.Field.Name, to.Field.Name)
			}
			if in, err := importAs(t, to.Field, source); err == nil {
				assert.NotEmpty(t, text(t, in))
			} else {
				refused++
			}
		}
	}
	assert.Greater(t, refused, len(cases)*len(cases)*3/4)
}

func TestImportedValues(t *testing.T) {
	want := map[string]string{
		"date32":                   "[1969-07-20 null 2024-02-29]",
		"timestamp[us, tz=+02:00]": "[1970-01-01T01:59:59+02:00 null 1970-01-01T02:00:02+02:00]",
		"month_day_nano_interval":  "[{months: 1, days: 2, nanoseconds: -3} null {months: 4, days: 5, nanoseconds: 6}]",
		"decimal256(5, 2)":         "[-1.25 null 99.99]",
		"arrow.fixed_shape_tensor": "[[[1], [2]] null [[3], [4]]]",
		"geoarrow.linestring":      "[LINESTRING (1 2, 3 4) null LINESTRING EMPTY]",
	}
	for _, c := range arrowtest.Cases() {
		if values, ok := want[c.Field.Name]; ok {
			assert.Equal(t, values, text(t, mustImport(t, c.Field, c.Record(t).Column(0))))
			delete(want, c.Field.Name)
		}
	}
	assert.Empty(t, want)
}

func TestBadValuesAreRefused(t *testing.T) {
	i32, utf8 := arrow.PrimitiveTypes.Int32, arrow.BinaryTypes.String
	json, err := extensions.NewJSONType(utf8)
	require.NoError(t, err)
	indices := arrowtest.Array(t, i32, `[0, 1]`)
	for message, a := range map[string]arrow.Array{
		"row 1 is not valid UTF-8": raw(utf8, 2, nil, nil, kernel.Bytes([]int32{0, 1, 3}), []byte("a\xff\xfe")),
		"offsets decrease":         raw(utf8, 2, nil, nil, kernel.Bytes([]int32{0, 2, 1}), []byte("ab")),
		"exceeds the precision":    raw(&arrow.Decimal64Type{Precision: 9}, 1, nil, nil, kernel.Bytes([]int64{1e9})),
		"row 1: 86400 s is not":    raw(arrow.FixedWidthTypes.Time32s, 2, nil, nil, kernel.Bytes([]int32{0, 86400})),
		"not well-formed JSON":     arrowtest.Array(t, json, `["{"]`),
		"row 0 is empty":           arrowtest.Array(t, json, `[""]`),
		"a null in row 1":          arrowtest.Array(t, i32, `[1, null]`),
		"invalid variant":          arrowtest.Array(t, extensions.NewDefaultVariantType(), `[{"metadata": "AQAA", "value": "DA=="}]`),
		"outside an array of 1": arrowarray.NewDictionaryArray(
			&arrow.DictionaryType{IndexType: i32, ValueType: utf8}, indices, arrowtest.Array(t, utf8, `["a"]`)),
	} {
		record := arrowtest.Record(arrow.Field{Name: "c", Type: a.DataType()}, a)
		dt, err := arrowconv.SchemaDType(plugins.Default(), record.Schema())
		require.NoError(t, err)
		_, err = arrowconv.ImportRecord(exec(t), record, 0, a.Len(), dt)
		require.ErrorIs(t, err, format.ErrInvalid, message)
		require.ErrorContains(t, err, `column "c"`)
		require.ErrorContains(t, err, message)
	}
}

func TestAnythingMayLieUnderANullParent(t *testing.T) {
	json, err := extensions.NewJSONType(arrow.BinaryTypes.String)
	require.NoError(t, err)
	fields := []arrow.Field{{Name: "d", Type: &arrow.Decimal64Type{Precision: 2}}, {Name: "j", Type: json}}
	children := []arrow.ArrayData{
		raw(fields[0].Type, 2, nil, nil, kernel.Bytes([]int64{7, 1e9})).Data(),
		arrowtest.Array(t, json, `["1", null]`).Data(),
	}
	f := arrow.Field{Type: arrow.StructOf(fields...), Nullable: true}
	assert.Equal(t, "[{d: 7, j: 1} null]", text(t, mustImport(t, f, raw(f.Type, 2, children, []byte{0b01}))))

	children[0] = arrowtest.Array(t, fields[0].Type, `[null, null]`).Data()
	_, err = importAs(t, f, raw(f.Type, 2, children, []byte{0b01}))
	require.ErrorContains(t, err, `field "d": a null in row 0`)
}

func TestUnionsAreRefusedByName(t *testing.T) {
	union := arrow.DenseUnionOf([]arrow.Field{{Name: "a", Type: arrow.Null}}, []arrow.UnionTypeCode{0})
	_, err := arrowconv.SchemaDType(plugins.Default(), arrow.NewSchema([]arrow.Field{{Name: "u", Type: arrow.ListOf(union)}}, nil))
	require.ErrorIs(t, err, format.ErrUnsupported)
	require.ErrorContains(t, err, `column "u"`)
}

func TestShreddedVariantsAreMadeWhole(t *testing.T) {
	shredded := extensions.NewShreddedVariantType(arrow.PrimitiveTypes.Int8)
	a := arrowtest.Array(t, shredded, `[{"metadata": "AQAA", "typed_value": 42}, null, {"metadata": "AQAA", "value": "BA=="}]`)
	assert.Equal(t, "[42 null true]",
		text(t, mustImport(t, arrow.Field{Type: shredded, Nullable: true}, a)))
}

func TestAgreeingLayoutsShareMemory(t *testing.T) {
	for _, a := range []arrow.Array{
		arrowtest.Array(t, arrow.FixedWidthTypes.Timestamp_us, `[1, 2]`),
		arrowtest.Array(t, arrow.BinaryTypes.String, `["a", "b"]`),
	} {
		back, err := arrowconv.Export(exec(t), mustImport(t, arrow.Field{Type: a.DataType()}, a), a.DataType())
		require.NoError(t, err)
		for i, b := range a.Data().Buffers()[1:] {
			assert.Same(t, &b.Bytes()[0], &back.Data().Buffers()[1+i].Bytes()[0])
		}
	}
}

func TestIndicesThatDoNotFitOverflow(t *testing.T) {
	values := make([]int32, 129)
	kernel.Ramp(kernel.Bytes(values), 4, 0, 1)
	small := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.PrimitiveTypes.Int32}
	_, err := arrowconv.Export(exec(t), array.FromSlice(values[:128]), small)
	require.NoError(t, err)
	_, err = arrowconv.Export(exec(t), array.FromSlice(values), small)
	require.ErrorIs(t, err, arrowconv.ErrOverflow)
}

func TestLeaseEndsWithTheLastBuffer(t *testing.T) {
	for _, c := range arrowtest.Cases()[1:] { // the null type has no buffer
		table, err := array.Table(array.Child{Array: mustImport(t, c.Field, c.Record(t).Column(0))})
		require.NoError(t, err)
		e, ends := arrowconv.Exporter{Lease: new(arrowconv.Lease)}, 0
		record, err := e.Record(exec(t), table, c.Record(t).Schema())
		require.NoError(t, err)
		e.Lease.OnEnd(func() { ends++ })

		slice := record.NewSlice(1, 2)
		record.Release()
		assert.Zero(t, ends, c.Field.Name)
		slice.Release()
		assert.Equal(t, 1, ends, c.Field.Name)
	}
}

func TestCompactDropsUnusedBytes(t *testing.T) {
	views := arrowtest.Array(t, arrow.BinaryTypes.StringView, `["the first long string", "the second long string", null]`)
	rest := arrowarray.NewSlice(views, 1, 3)
	compact := arrowconv.Compact(arrowtest.Record(arrow.Field{Type: views.DataType(), Nullable: true}, rest)).Column(0)
	arrowtest.AssertSame(t, rest, compact)
	assert.Equal(t, "the second long string", string(compact.Data().Buffers()[2].Bytes()))
}
