package corpus_test

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/internal/test/corpus"
	"github.com/vortex/vortex/internal/test/testkit"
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

func TestFilesHoldTheirExpectedValues(t *testing.T) {
	for _, e := range corpus.Entries(t) {
		if e.Expected == "" {
			continue
		}
		t.Run(e.Name, func(t *testing.T) {
			t.Parallel()
			got := readFile(t, e.File)
			testkit.RequireSame(t, corpus.ReadArrow(t, e.Expected, got.DType()), got)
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
