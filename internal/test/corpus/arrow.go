package corpus

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	vxarrow "github.com/vortex/vortex/compat/arrow"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/plugins"
)

// ReadArrow returns the values of an Arrow file as dt, which must be its own type but for nullability.
func ReadArrow(t *testing.T, path string, dt dtype.DType) array.Array {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	records, err := vxarrow.ReadIPCFile(bytes.NewReader(data), int64(len(data)))
	require.NoError(t, err)
	own, err := vxarrow.FromSchema(plugins.Default(), records.Schema())
	require.NoError(t, err)
	require.Equal(t, strings.ReplaceAll(own.String(), "?", ""), strings.ReplaceAll(dt.String(), "?", ""))
	var parts []array.Array
	for records.Next() {
		records.RecordBatch().Retain()
		part, err := vxarrow.FromRecord(testkit.Exec(t), records.RecordBatch(), dt)
		require.NoError(t, err)
		parts = append(parts, part)
	}
	require.NoError(t, records.Err())
	return testkit.Must(builder.Chunks(dt, parts...))
}
