package convert_test

import (
	"bytes"
	"context"
	"io"
	"math/rand/v2"
	"sync/atomic"
	"testing"

	parquetfile "github.com/apache/arrow-go/v18/parquet/file"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/compat/convert"
	"github.com/vortex/vortex/format/array"
	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/reader"
)

// distant is a source that asks for few reads, and counts them.
type distant struct {
	reader.Source
	reads atomic.Int64
}

func (*distant) IO() reader.IOSettings { return reader.Network() }

func (d *distant) ReadRange(ctx context.Context, p []byte, offset int64) error {
	d.reads.Add(1)
	return d.Source.ReadRange(ctx, p, offset)
}

func TestRemoteParquetTakesOneReadForAColumnChunk(t *testing.T) {
	r, values := rand.New(rand.NewPCG(1, 0)), make([]uint64, 500_000)
	for i := range values {
		values[i] = r.Uint64()
	}
	file := Open(t, Write(t, Must(array.Table(array.Child{Name: "n", Array: array.FromSlice(values)}))))
	var parquet bytes.Buffer
	require.NoError(t, Must(convert.FromScan(file, convert.Options{})).Write(t.Context(), &parquet, convert.Parquet))

	source := &distant{Source: reader.Bytes(parquet.Bytes())}
	input := Must(convert.Open(t.Context(), source, convert.Parquet, convert.Options{}))
	source.reads.Store(0)
	require.NoError(t, input.Write(t.Context(), io.Discard, convert.Vortex))
	groups := Must(parquetfile.NewParquetReader(bytes.NewReader(parquet.Bytes()))).NumRowGroups()
	require.EqualValues(t, groups, source.reads.Load())
}
