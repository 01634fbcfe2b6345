package vortexio

import (
	"io/fs"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/compat/blob"
	"github.com/vortex/vortex/internal/test/fakestore"
	"github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/reader"
)

func names(folder string) (all []string) {
	for _, entry := range testkit.Must(os.ReadDir(folder)) {
		all = append(all, entry.Name())
	}
	return all
}

func TestThroughABucket(t *testing.T) {
	server := httptest.NewServer(new(fakestore.Store))
	defer server.Close()
	fakestore.Isolate(t, server.URL)
	_, err := run(t, copyRows(saveFiles(t, 3, 1000), ReadOptions{SplitBytes: 2000}, "s3://bucket/t", WriteOptions{Shards: 4}))
	require.NoError(t, err)
	table := testkit.Must(blob.OpenDataset(t.Context(), "s3://bucket/t"))
	require.Equal(t, makeRows(0, 3000), sorted(testkit.Must(reader.Collect[Row](t.Context(), table))))
	require.Len(t, table.Files(), 4)
	for _, shard := range table.Files() {
		require.InDelta(t, 750, shard.End-shard.Start, 100)
	}

	out := t.TempDir()
	_, err = run(t, copyRows("s3://bucket/t/part-*", ReadOptions{Where: "ID >= 2500"}, out, WriteOptions{Shards: 1}))
	require.NoError(t, err)
	require.Equal(t, makeRows(2500, 3000), load(t, out))
}

func TestAnUnfinishedRunIsReplacedWhole(t *testing.T) {
	in, out := saveFiles(t, 1, 100), filepath.Join(t.TempDir(), "new", "folder")
	_, err := run(t, copyRows(in, ReadOptions{}, out, WriteOptions{Shards: 2}))
	require.NoError(t, err)
	want := []string{"_SUCCESS", "part-00000-of-00002.vortex", "part-00001-of-00002.vortex"}
	require.Equal(t, want, names(out))

	_, err = run(t, copyRows(in, ReadOptions{Where: "ID < 0"}, out, WriteOptions{Shards: 2}))
	require.ErrorContains(t, err, "the output of a finished pipeline")
	require.Equal(t, makeRows(0, 100), load(t, out))

	require.NoError(t, os.Remove(filepath.Join(out, "_SUCCESS")))
	err = (&prepareFn{sink{Folder: out, WriteOptions: WriteOptions{Shards: 3}}}).ProcessElement(t.Context(), nil, nil)
	require.ErrorIs(t, err, fs.ErrExist)
	require.ErrorContains(t, err, "part-00000-of-00002.vortex would be read as part of the output")

	_, err = run(t, copyRows(in, ReadOptions{Where: "ID < 0"}, out, WriteOptions{Shards: 2}))
	require.NoError(t, err)
	require.Equal(t, want, names(out))
	require.Empty(t, load(t, out))
}

type Nested struct {
	ID    int64
	Lists [][]int32
	Blobs map[string][]byte
	Maps  []map[string]int32
}

var nestedRows = []Nested{
	{ID: 0},
	{1, [][]int32{}, map[string][]byte{}, []map[string]int32{}},
	{2, [][]int32{nil, {}, {7}}, map[string][]byte{"nil": nil, "empty": {}}, []map[string]int32{nil, {}}},
}

func emitNested(_ []byte, emit func(Nested)) {
	for _, row := range nestedRows {
		emit(row)
	}
}

func init() {
	Register[Nested]()
	beam.RegisterFunction(emitNested)
}

func TestNilAndEmptyStayApart(t *testing.T) {
	out := t.TempDir()
	_, err := run(t, func(s beam.Scope) error {
		return Write[Nested](s, out, beam.ParDo(s, emitNested, beam.Impulse(s)), WriteOptions{Shards: 1})
	})
	require.NoError(t, err)
	got := testkit.Must(reader.Load[Nested](t.Context(), filepath.Join(out, "part-00000-of-00001.vortex")))
	slices.SortFunc(got, func(a, b Nested) int { return int(a.ID - b.ID) })
	require.Equal(t, nestedRows, got)
}

// Prism retries nothing, so this test plays the runner.
func TestRetriedShardsHoldEachRowOnce(t *testing.T) {
	const shards = 3
	out, rows := t.TempDir(), makeRows(0, 30_000)
	// attempt computes the rows afresh, from another start, and writes one shard. Beam panics if a stream breaks.
	attempt := func(shard, start, breakAt int) {
		to := sink{Folder: out, WriteOptions: WriteOptions{Shards: shards}}
		sharder, fn := &shardFn[Row]{Sink: to}, &writeFn[Row]{Sink: to}
		require.NoError(t, sharder.Setup(t.Context()))
		require.NoError(t, fn.Setup(t.Context()))
		seen := 0
		testkit.Must(fn.ProcessElement(t.Context(), to.name(shard), func(value *[]byte) bool {
			for seen < len(rows) {
				if seen++; seen == breakAt {
					panic("broken stream")
				}
				var name string
				emit := func(key string, encoded []byte) { name, *value = key, encoded }
				require.NoError(t, sharder.ProcessElement(t.Context(), rows[(start+seen)%len(rows)], emit))
				if name == to.name(shard) {
					return true
				}
			}
			return false
		}))
	}
	require.Panics(t, func() { attempt(0, 0, 29_000) })
	require.Empty(t, names(out))
	for shard := range shards {
		attempt(shard, shard, 0)
	}
	attempt(1, 500, 0)
	require.Panics(t, func() { attempt(2, 0, 29_000) })
	require.Len(t, names(out), shards)
	require.Equal(t, rows, load(t, out))
}

func emitFlawed(_ []byte, emit func(Row)) {
	for _, row := range append(makeRows(0, 8), Row{8, new("\xff")}) {
		emit(row)
	}
}

func init() { beam.RegisterFunction(emitFlawed) }

func TestPartitionsBothWays(t *testing.T) {
	parted, out := t.TempDir(), t.TempDir()
	result, err := run(t, func(s beam.Scope) error {
		return Write[Row](s, parted, beam.ParDo(s, emitFlawed, beam.Impulse(s)),
			WriteOptions{Shards: 1, PartitionBy: []string{"Name"}, SortBy: "ID DESC", SkipBadRows: true})
	})
	require.NoError(t, err)
	require.EqualValues(t, 1, counter(result, "bad_rows"))
	nulls := filepath.Join(parted, "Name=__HIVE_DEFAULT_PARTITION__", "part-00000-of-00001.vortex")
	require.Equal(t, []Row{{ID: 7}, {ID: 0}}, testkit.Must(reader.Load[Row](t.Context(), nulls)))

	require.NoError(t, os.WriteFile(nulls, []byte("a file that must not be opened"), 0o666))
	_, err = run(t, copyRows(parted, ReadOptions{Partitions: true, Where: "Name > 'name 4'"}, out, WriteOptions{Shards: 1}))
	require.NoError(t, err)
	require.Equal(t, makeRows(5, 7), load(t, out))
}

// Prism may start one more bundle after a failure, by chance, so the pipeline is run many times.
func TestAFailedPipelineIsNotMarkedFinished(t *testing.T) {
	out := t.TempDir()
	for range 50 {
		_, err := run(t, func(s beam.Scope) error {
			return Write[Row](s, out, beam.ParDo(s, emitFlawed, beam.Impulse(s)), WriteOptions{Shards: 1, PartitionBy: []string{"Name"}})
		})
		require.ErrorContains(t, err, "UTF-8")
	}
	require.Empty(t, names(out))
}
