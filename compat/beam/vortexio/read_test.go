package vortexio

import (
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/rtrackers/offsetrange"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/examples/xor"
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/reader/dataset"
	"github.com/vortex/vortex/registry"
	"github.com/vortex/vortex/writer"
)

func init() {
	register.Function1x2(holdUp)
	Register[Reading]()
}

// lastRowCame is shared with the workers, which run in this process.
var lastRowCame struct {
	tell func()
	done <-chan struct{}
}

// holdUp stops at an early row until the last has come, which only another bundle can bring.
func holdUp(row Row) (Row, error) {
	switch row.ID {
	case 4999:
		lastRowCame.tell()
	case 100:
		select {
		case <-lastRowCame.done:
		case <-time.After(time.Minute):
			return row, errors.New("the runner did not split the file")
		}
	}
	return row, nil
}

func TestEachRowComesOnceWhenTheRunnerSplitsAFile(t *testing.T) {
	in, out := saveFiles(t, 1, 5000), t.TempDir()
	came, tell := context.WithCancel(context.Background())
	defer tell()
	lastRowCame.tell, lastRowCame.done = tell, came.Done()
	_, err := run(t, func(s beam.Scope) error {
		return Write[Row](s, out, beam.ParDo(s, holdUp, testkit.Must(Read[Row](s, in, ReadOptions{}))), WriteOptions{Shards: 3})
	})
	require.NoError(t, err)
	require.Equal(t, makeRows(0, 5000), load(t, out))
}

func list(t *testing.T, src source) (files []file) {
	require.NoError(t, (&listFn[Row]{src}).ProcessElement(t.Context(), nil, func(f file) { files = append(files, f) }))
	return files
}

func TestEachRowComesOnceWhereverWorkIsSplit(t *testing.T) {
	folder := saveFiles(t, 1, 2000)
	testkit.Seeded(t, 20, func(t *testing.T, r *rand.Rand) {
		src, want := source{Location: folder}, makeRows(0, 2000)
		if r.IntN(2) == 0 {
			src.Where = "Name IS NULL AND ID NOT BETWEEN 300 AND 900 AND ID < 1900"
			want = slices.DeleteFunc(want, func(row Row) bool { return row.Name != nil || row.ID >= 300 && row.ID <= 900 || row.ID >= 1900 })
		}
		f := list(t, src)[0]
		pieces := 1 + r.Int64N(4)
		fn := &readFn[Row]{Source: src, SplitBytes: f.Bytes/pieces + 1}
		require.NoError(t, fn.Setup(t.Context()))
		work := fn.SplitRestriction(f, fn.CreateInitialRestriction(f))
		require.Len(t, work, int(pieces))
		var got []Row
		for i := 0; i < len(work); i++ {
			tracker := fn.CreateTracker(work[i])
			require.NoError(t, fn.ProcessElement(t.Context(), tracker, f, func(row Row) {
				if got = append(got, row); len(got) == 1 || r.IntN(50) == 0 {
					if _, rest, _ := tracker.TrySplit(testkit.OneOf(r, 0, r.Float64()/2)); rest != nil {
						work = append(work, rest.(offsetrange.Restriction))
					}
				}
			}))
			require.True(t, tracker.IsDone())
		}
		require.Greater(t, len(work), int(pieces))
		require.Equal(t, want, sorted(got))
	})
}

func TestColumnsAndFilterArePushedDown(t *testing.T) {
	type wide struct {
		Noise uint64
		ID    int64
	}
	in, out, r := t.TempDir(), t.TempDir(), rand.New(rand.NewPCG(1, 0))
	rows := make([]wide, 200_000)
	for i := range rows {
		rows[i] = wide{r.Uint64(), int64(i)}
	}
	require.NoError(t, writer.Save(t.Context(), filepath.Join(in, "wide.vortex"), rows))
	require.NoError(t, writer.Save(t.Context(), filepath.Join(in, "named.vortex"), makeRows(-3, 0)))
	result, err := run(t, copyRows(in, ReadOptions{Where: "ID < 2"}, out, WriteOptions{Shards: 1}))
	require.NoError(t, err)
	require.Equal(t, append(makeRows(-3, 0), Row{ID: 0}, Row{ID: 1}), load(t, out), "a column that a file lacks is null")
	require.Greater(t, counter(result, "rows_skipped"), int64(190_000))

	result, err = run(t, copyRows(in, ReadOptions{Where: "ID IN (5, 70000, 140000, 199999)"}, t.TempDir(), WriteOptions{Shards: 1}))
	require.NoError(t, err)
	require.Positive(t, counter(result, "bytes_read"))
	require.Less(t, counter(result, "bytes_read"), int64(len(rows)), "an eighth of the noise")
}

func TestAFileThatChangesAfterListingIsAnError(t *testing.T) {
	src := source{Location: saveFiles(t, 2, 10)}
	files := list(t, src)
	require.NoError(t, writer.Save(t.Context(), files[0].Key, makeRows(0, 1000)))
	require.NoError(t, os.Remove(files[1].Key))
	fn := &readFn[Row]{Source: src}
	require.NoError(t, fn.Setup(t.Context()))
	for _, f := range files {
		err := fn.ProcessElement(t.Context(), fn.CreateTracker(fn.CreateInitialRestriction(f)), f, func(Row) { t.Error("a row came") })
		require.ErrorIs(t, err, dataset.ErrChanged)
		require.ErrorContains(t, err, f.Key)
	}
}

func TestMistakesAreErrors(t *testing.T) {
	_, s := beam.NewPipelineWithRoot()
	_, err := Read[struct{ Unregistered int }](s, "a", ReadOptions{})
	require.ErrorContains(t, err, "call vortexio.Register")
	_, err = Read[Row](s, "a", ReadOptions{Where: "ID >"})
	require.ErrorIs(t, err, format.ErrInvalid)
	_, err = Read[Row](s, "", ReadOptions{})
	require.ErrorIs(t, err, format.ErrInvalid)
	require.ErrorContains(t, Write[Row](s, "a", beam.Create(s, Row{}), WriteOptions{}), "shards")
	require.ErrorContains(t, Write[Row](s, "a", beam.Create(s, 1), WriteOptions{Shards: 1}), "not one of vortexio.Row")

	for src, message := range map[source]string{
		{Location: t.TempDir()}:                             "no Vortex files found",
		{Location: saveFiles(t, 1, 1), Where: "absent > 1"}: "absent",
		{Location: "a", Plugins: "absent"}:                  `no plugins named "absent"`,
	} {
		require.ErrorContains(t, (&listFn[Row]{src}).ProcessElement(t.Context(), nil, nil), message)
	}
}

type Reading struct {
	Value float64 `vortex:"value,scheme=example.xor"`
}

var withXOR = RegisterPlugins("xor", func() (*registry.Registry, error) {
	r := plugins.Default()
	return r, r.Register(xor.Plugin())
})

// readings is filled by the workers.
var readings sync.Map

func keepReading(r Reading) { readings.Store(r.Value, true) }

func init() { register.Function1x0(keepReading) }

func TestWorkersUseTheRegisteredPlugins(t *testing.T) {
	folder := t.TempDir()
	_, err := run(t, func(s beam.Scope) error {
		rows := beam.Create(s, Reading{1.5}, Reading{2.25}, Reading{-7})
		return Write[Reading](s, folder, rows, WriteOptions{Shards: 1, Plugins: withXOR, Editions: []string{"xor"}})
	})
	require.NoError(t, err)
	read := func(o ReadOptions) error {
		_, err := run(t, func(s beam.Scope) error {
			beam.ParDo0(s, keepReading, testkit.Must(Read[Reading](s, folder, o)))
			return nil
		})
		return err
	}
	readings.Clear()
	require.ErrorContains(t, read(ReadOptions{}), "example.xor")
	require.NoError(t, read(ReadOptions{Plugins: withXOR}))
	var got []float64
	for value := range readings.Range {
		got = append(got, value.(float64))
	}
	require.ElementsMatch(t, []float64{1.5, 2.25, -7}, got)
}
