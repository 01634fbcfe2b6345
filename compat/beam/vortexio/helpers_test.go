package vortexio

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/prism"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/reader/dataset"
	"github.com/vortex/vortex/writer"
)

type Row struct {
	ID   int64
	Name *string
}

func init() { Register[Row]() }

func TestMain(m *testing.M) {
	flag.Parse()
	beam.Init()
	if !testing.Verbose() {
		slog.SetDefault(slog.New(slog.DiscardHandler))
	}
	m.Run()
}

func makeRows(start, end int64) (rows []Row) {
	for id := start; id < end; id++ {
		row := Row{ID: id}
		if id%7 != 0 {
			row.Name = new(fmt.Sprint("name ", id))
		}
		rows = append(rows, row)
	}
	return rows
}

// saveFiles writes a folder of files that each have perFile rows, numbered from 0.
func saveFiles(t *testing.T, files, perFile int64) string {
	folder := t.TempDir()
	for i := range files {
		path := filepath.Join(folder, fmt.Sprint(i, ".vortex"))
		require.NoError(t, writer.Save(t.Context(), path, makeRows(i*perFile, (i+1)*perFile), writer.ZoneRows(128)))
	}
	return folder
}

// load returns the rows of a folder in order, with any repeats.
func load(t *testing.T, folder string) []Row {
	return sorted(testkit.Must(reader.Collect[Row](t.Context(), testkit.Must(dataset.Open(t.Context(), dataset.Disk{}, folder)))))
}

func sorted(rows []Row) []Row {
	slices.SortFunc(rows, func(a, b Row) int { return cmp.Compare(a.ID, b.ID) })
	return rows
}

// run builds a pipeline and runs it on Prism, in this process.
func run(t *testing.T, build func(beam.Scope) error) (beam.PipelineResult, error) {
	pipeline, root := beam.NewPipelineWithRoot()
	require.NoError(t, build(root))
	return prism.Execute(t.Context(), pipeline)
}

// copyRows builds a pipeline that reads rows and writes them.
func copyRows(from string, read ReadOptions, to string, write WriteOptions) func(beam.Scope) error {
	return func(s beam.Scope) error {
		rows, err := Read[Row](s, from, read)
		return errors.Join(err, Write[Row](s, to, rows, write))
	}
}

func counter(result beam.PipelineResult, name string) (sum int64) {
	for _, c := range result.Metrics().AllMetrics().Counters() {
		if c.Name() == name {
			sum += c.Result()
		}
	}
	return sum
}
