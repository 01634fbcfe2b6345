package json_test

import (
	stdjson "encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/plugins/exttype/json"
)

func TestValuesAreChecked(t *testing.T) {
	x := array.NewExec(t.Context(), format.Limits{})
	storage, err := array.NewBytes(x, dtype.UTF8(), []byte(`[1]{"a"`), []uint32{0, 3, 3, 7}, array.Validity{})
	require.NoError(t, err)
	_, err = array.Wrap(x, json.DType(), array.Select(storage, array.Range(0, 2)))
	require.NoError(t, err, "the empty string stands under null parents")
	_, err = array.Wrap(x, json.DType(), storage)
	require.ErrorContains(t, err, "row 2")
	assert.False(t, json.DType().Equatable())
}

func TestGoValues(t *testing.T) {
	declared := json.DType().Ext().(scalar.GoValuer)
	storage, err := declared.FromGo(stdjson.RawMessage(`[1, 2]`))
	require.NoError(t, err)
	back, err := declared.ToGo(storage)
	require.NoError(t, err)
	assert.Equal(t, stdjson.RawMessage(`[1, 2]`), back)
	_, err = declared.FromGo(stdjson.RawMessage(``))
	require.ErrorIs(t, err, format.ErrInvalid)
}
