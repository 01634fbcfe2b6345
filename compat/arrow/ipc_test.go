package arrow_test

import (
	"bytes"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	vxarrow "github.com/vortex/vortex/compat/arrow"
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/test/arrowtest"
)

func assertIPCKeeps(t *testing.T, records ...arrow.RecordBatch) {
	var file, stream bytes.Buffer
	require.NoError(t, vxarrow.WriteIPCFile(t.Context(), &file, arrowtest.Reader(t, records...)))
	require.NoError(t, vxarrow.WriteIPCStream(t.Context(), &stream, arrowtest.Reader(t, records...)))
	assert.True(t, bytes.HasPrefix(file.Bytes(), []byte("ARROW1")))
	for _, b := range [][]byte{file.Bytes(), stream.Bytes()} {
		back, err := vxarrow.ReadIPCFile(bytes.NewReader(b), int64(len(b)))
		require.NoError(t, err)
		assert.Equal(t, records[0].Schema().String(), back.Schema().String())
		assert.Equal(t, arrowtest.Rows(t, arrowtest.Reader(t, records...)), arrowtest.Rows(t, back))
	}
}

func TestIPCKeepsEveryType(t *testing.T) {
	for _, c := range arrowtest.Cases() {
		t.Run(c.Field.Name, func(t *testing.T) { assertIPCKeeps(t, c.Record(t), c.Record(t).NewSlice(1, 3)) })
	}
}

func TestIPCFileTakesChangingDictionaries(t *testing.T) {
	words := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String}
	f := arrow.Field{Name: "w", Type: words, Nullable: true}
	assertIPCKeeps(t, arrowtest.Case{Field: f, Values: `["a", "b"]`}.Record(t), arrowtest.Case{Field: f, Values: `["c", null, "a"]`}.Record(t))
	f.Type = arrow.ListOf(words)
	assertIPCKeeps(t, arrowtest.Case{Field: f, Values: `[["a"]]`}.Record(t), arrowtest.Case{Field: f, Values: `[["c", "b"]]`}.Record(t))
}

func TestOtherBytesAreNotIPC(t *testing.T) {
	junk := bytes.Repeat([]byte("PAR1"), 10)
	_, err := vxarrow.ReadIPCFile(bytes.NewReader(junk), int64(len(junk)))
	require.ErrorContains(t, err, "Arrow IPC file")
}

func TestDeeplyNestedMapsAreRefused(t *testing.T) {
	dt, nested := dtype.UTF8(), arrow.DataType(arrow.BinaryTypes.String)
	for range 13 {
		dt, _ = dtype.Map(dtype.UTF8(), dt, false)
		nested = arrow.MapOf(arrow.BinaryTypes.String, nested)
	}
	_, err := vxarrow.ToField("m", dt)
	require.ErrorIs(t, err, format.ErrLimit)
	_, err = vxarrow.FromField(nil, arrow.Field{Type: nested})
	require.ErrorIs(t, err, format.ErrLimit)
}
