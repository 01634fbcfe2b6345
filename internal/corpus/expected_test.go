package corpus_test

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
	"github.com/vortex/vortex/internal/corpus"
	"github.com/vortex/vortex/internal/testkit"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/writer"
)

// readFile returns all the rows of a file or a stream.
func readFile(t *testing.T, path string) array.Array {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	if !strings.HasSuffix(path, "-ipc") {
		return testkit.Read(t, testkit.Open(t, data))
	}
	stream, err := reader.NewStream(bytes.NewReader(data))
	require.NoError(t, err)
	var parts []array.Array
	for batch, err := range stream.Scan(t.Context()) {
		require.NoError(t, err)
		parts = append(parts, batch.Array)
	}
	return testkit.Must(builder.Chunks(stream.DType(), parts...))
}

// expected returns the values of an Arrow file as dt, which must be its own type but for nullability.
func expected(t *testing.T, path string, dt dtype.DType) array.Array {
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

func TestFilesHoldTheirExpectedValues(t *testing.T) {
	for _, e := range corpus.Entries(t) {
		if e.Expected == "" {
			continue
		}
		t.Run(e.Name, func(t *testing.T) {
			t.Parallel()
			got := readFile(t, e.File)
			testkit.RequireSame(t, expected(t, e.Expected, got.DType()), got)
		})
	}
}

func TestTablesSurviveOurWriter(t *testing.T) {
	for _, e := range corpus.Entries(t) {
		if e.Expected == "" || !strings.HasPrefix(e.Name, "0.97.0/") {
			continue
		}
		t.Run(e.Name, func(t *testing.T) {
			t.Parallel()
			var opts []writer.Option
			if strings.Contains(e.Name, ".compact.") {
				opts = append(opts, writer.Compact())
			}
			table := readFile(t, e.File)
			ours := testkit.Open(t, testkit.Write(t, table, opts...))
			testkit.RequireSame(t, table, testkit.Read(t, ours))
			t.Logf("%d bytes, against %d", ours.Size(), testkit.Must(os.Stat(e.File)).Size())
		})
	}
}
