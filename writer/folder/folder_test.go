package folder_test

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/expr"
	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/plugins/layout/encrypted"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/reader/dataset"
	"github.com/vortex/vortex/writer"
	"github.com/vortex/vortex/writer/folder"
)

type event struct {
	N       int    `vortex:"n"`
	Service string `vortex:"service"`
	Zone    *int16 `vortex:"zone"`
	Message string `vortex:"message"`
}

func events(start, end, services int) (rows []event) {
	for n := start; n < end; n++ {
		rows = append(rows, event{n, fmt.Sprintf("%03d", n%services), nil, fmt.Sprint("message ", n*n)})
	}
	return rows
}

func load(t *testing.T, dir string) []event {
	return Must(reader.Load[event](t.Context(), dir, reader.OrderBy(expr.Col("n").Asc())))
}

func list(t *testing.T, dir string) []string {
	return Must(dataset.Disk{}.List(t.Context(), dir+"/", 0))
}

func TestEveryValueNamesAFolderAndComesBack(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "table")
	var rows []event
	for n, service := range []string{"007", "", "..", "../../x", "a/b", "a=b", "50%", "%41", "é \n", "NULL", "__HIVE_DEFAULT_PARTITION__", `c:\`} {
		rows = append(rows, event{n, service, nil, "m"})
	}
	rows[0].Zone = new(int16(-3))
	w := Must(folder.CreateRows[event](t.Context(), folder.Disk{}, dir, folder.PartitionBy("service", "zone")))
	require.NoError(t, w.Write(rows...))
	require.NoError(t, w.Write(event{Service: strings.Repeat("long", 100)}))
	require.ErrorContains(t, w.Flush(), "left out")
	require.ErrorIs(t, w.Write(event{Message: "\xff"}), format.ErrInvalid)
	require.NoError(t, w.Close())
	assert.Equal(t, rows, load(t, dir))
	assert.Len(t, list(t, filepath.Dir(dir)), len(rows)+1)
	assert.DirExists(t, filepath.Join(dir, "service=a%2Fb", "zone=__HIVE_DEFAULT_PARTITION__"))

	table := Must(dataset.OpenPartitioned(t.Context(), dataset.Disk{}, dir+"/service=007"))
	assert.Equal(t, "struct<n: i64, message: utf8, service: utf8, zone: i16?>", table.DType().String())
	_, err := folder.CreateRows[event](t.Context(), folder.Disk{}, dir, folder.PartitionBy("zone"))
	assert.ErrorContains(t, err, "is partitioned by")
}

func TestManyGoroutinesAndLittleMemory(t *testing.T) {
	for _, services := range []int{1, 20} {
		dir := t.TempDir()
		w := Must(folder.CreateRows[event](t.Context(), folder.Disk{}, dir, folder.PartitionBy("service"), folder.Memory(200<<10)))
		var group errgroup.Group
		for i := range 4 {
			group.Go(func() error { return w.Write(events(i*5000, (i+1)*5000, services)...) })
		}
		require.NoError(t, group.Wait())
		require.NoError(t, w.Writer.Close())
		assert.Len(t, w.Files(), services)
		require.True(t, slices.Equal(events(0, 20_000, services), load(t, dir)))
	}
}

func TestFilesRollBySize(t *testing.T) {
	const size = 40 << 10
	dir := t.TempDir()
	w := Must(folder.CreateRows[event](t.Context(), folder.Disk{}, dir, folder.FileBytes(size)))
	require.NoError(t, w.Write(events(0, 50_000, 3)...))
	require.NoError(t, w.Close())
	files := w.Files()
	require.Greater(t, len(files), 4)
	for _, file := range files[1 : len(files)-1] {
		assert.InEpsilon(t, size, Must(os.Stat(file)).Size(), 0.3)
	}
	require.True(t, slices.Equal(events(0, 50_000, 3), Must(reader.Load[event](t.Context(), dir))))
}

func TestFilesRollByAge(t *testing.T) {
	dir := t.TempDir()
	w := Must(folder.CreateRows[event](t.Context(), folder.Disk{}, dir, folder.FileAge(time.Millisecond)))
	defer w.Abort()
	for n := 1; n <= 2; n++ {
		require.NoError(t, w.Write(events(n-1, n, 1)...))
		require.Eventually(t, func() bool { return len(w.Files()) == n }, time.Minute, time.Millisecond)
	}
	assert.Equal(t, events(0, 2, 1), load(t, dir))
}

// failing is a disk on which every write, commit and removal fails once its budget of them is spent.
type failing struct {
	folder.Disk
	left *atomic.Int64
	// killed leaves the temporary files behind too.
	killed bool
}

func failAfter(n int, killed bool) failing {
	f := failing{left: new(atomic.Int64), killed: killed}
	f.left.Store(int64(n))
	return f
}

func (f failing) spend() error {
	if f.left.Add(-1) < 0 {
		return syscall.ENOSPC
	}
	return nil
}

func (f failing) Create(ctx context.Context, key string) (writer.Destination, error) {
	if err := f.spend(); err != nil {
		return nil, err
	}
	file, err := f.Disk.Create(ctx, key)
	return failingFile{file, f}, err
}

func (f failing) Remove(ctx context.Context, key string) error {
	if err := f.spend(); err != nil && f.killed {
		return err
	}
	return f.Disk.Remove(ctx, key)
}

type failingFile struct {
	writer.Destination
	disk failing
}

func (f failingFile) Commit() error {
	if err := f.disk.spend(); err != nil {
		return err
	}
	return f.Destination.Commit()
}

func (f failingFile) Discard() {
	if !f.disk.killed {
		f.Destination.Discard()
	}
}

func TestEachFlushedRowIsRecoveredOnce(t *testing.T) {
	for budget, done := 2, false; !done; budget++ {
		dir, log := t.TempDir(), t.TempDir()
		opts := []folder.Option{folder.PartitionBy("service"), folder.Log(log), folder.FileBytes(4 << 10)}
		w := Must(folder.CreateRows[event](t.Context(), failAfter(budget, true), dir, opts...))
		flushed := 0
		for ; flushed < 900 && w.Write(events(flushed, flushed+300, 2)...) == nil && w.Flush() == nil; flushed += 300 {
			if flushed == 300 {
				_ = w.Roll()
			}
		}
		done = flushed == 900
		w.Abort()
		for _, name := range Must(filepath.Glob(filepath.Join(log, "*.vortex-ipc"))) {
			require.NoError(t, os.WriteFile(name, append(Must(os.ReadFile(name)), 40, 0, 0, 0, 1, 2), 0o666))
		}
		// Recovery is cut short too.
		if again, err := folder.CreateRows[event](t.Context(), failAfter(3, true), dir, opts...); err == nil {
			again.Abort()
		}
		require.NoError(t, Must(folder.CreateRows[event](t.Context(), folder.Disk{}, dir, opts...)).Close())
		got := load(t, dir)
		require.GreaterOrEqual(t, len(got), flushed, budget)
		require.True(t, slices.Equal(events(0, len(got), 2), got), budget)
		require.NotContains(t, strings.Join(list(t, dir), " "), "/.part", budget)
		require.Len(t, list(t, log), 1)
	}
}

func TestALogServesOneWriter(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the log is not locked here")
	}
	log := folder.Log(t.TempDir())
	defer Must(folder.CreateRows[event](t.Context(), folder.Disk{}, t.TempDir(), log)).Abort()
	_, err := folder.CreateRows[event](t.Context(), folder.Disk{}, t.TempDir(), log)
	assert.ErrorContains(t, err, "another writer")
}

func writeWhole(t *testing.T, store folder.Store, dir string, rows []event, replace bool) error {
	w, err := folder.CreateRows[event](t.Context(), store, dir, folder.PartitionBy("service"), folder.Whole(replace))
	if err != nil {
		return err
	}
	return cmp.Or(w.Write(rows...), w.Close())
}

func TestAWholeTableIsOldNewOrRefused(t *testing.T) {
	old, fresh := events(0, 30, 3), events(100, 120, 2)
	for _, killed := range []bool{false, true} {
		for budget, done := 0, false; !done; budget++ {
			dir := t.TempDir()
			require.NoError(t, writeWhole(t, folder.Disk{}, dir, old, false))
			mine := filepath.Join(dir, "service=002", "part-00000.txt")
			require.NoError(t, os.WriteFile(mine, nil, 0o666))
			require.ErrorIs(t, writeWhole(t, folder.Disk{}, dir, fresh, false), fs.ErrExist)

			done = writeWhole(t, failAfter(budget, killed), dir, fresh, true) == nil
			switch got, err := reader.Load[event](t.Context(), dir, reader.OrderBy(expr.Col("n").Asc())); {
			case done:
				require.Equal(t, fresh, got)
			case err == nil:
				require.Equal(t, old, got)
			default:
				require.ErrorContains(t, err, "not whole")
			}
			require.NoError(t, writeWhole(t, folder.Disk{}, dir, nil, true))
			require.Empty(t, load(t, dir))
			require.FileExists(t, mine)
			require.Len(t, slices.DeleteFunc(list(t, dir), func(key string) bool { return strings.Contains(key, "/._vortex") }), 3)
		}
	}
}

func TestASecretNamesNoFolder(t *testing.T) {
	keys := encrypted.KeyFunc(func(context.Context, string) ([]byte, error) { return make([]byte, 32), nil })
	secret := folder.Writing(writer.Keys(keys), writer.Encrypt("service", "k"))
	for _, opt := range []folder.Option{folder.PartitionBy("service"), folder.Log(t.TempDir())} {
		_, err := folder.CreateRows[event](t.Context(), folder.Disk{}, t.TempDir(), secret, opt)
		assert.ErrorContains(t, err, "is encrypted")
	}
}

func TestALogIsRecoveredOnlyIntoItsTable(t *testing.T) {
	dir, log := t.TempDir(), folder.Log(t.TempDir())
	w := Must(folder.CreateRows[event](t.Context(), folder.Disk{}, dir, log))
	require.NoError(t, cmp.Or(w.Write(events(0, 5, 1)...), w.Flush()))
	w.Abort()
	_, err := folder.CreateRows[event](t.Context(), folder.Disk{}, t.TempDir(), log)
	require.ErrorContains(t, err, "has rows of "+dir)
	require.NoError(t, Must(folder.CreateRows[event](t.Context(), folder.Disk{}, dir, log)).Close())
	assert.Equal(t, events(0, 5, 1), load(t, dir))
	assert.NoError(t, Must(folder.CreateRows[event](t.Context(), folder.Disk{}, t.TempDir(), log)).Close(), "an empty log serves any table")
}

func TestATableKeepsItsPartitioning(t *testing.T) {
	none, byService := folder.PartitionBy(), folder.PartitionBy("service")
	for want, opts := range map[string][2]folder.Option{
		"by nothing, not by service utf8": {none, byService},
		"by service utf8, not by nothing": {byService, none},
	} {
		dir := t.TempDir()
		w := Must(folder.CreateRows[event](t.Context(), folder.Disk{}, dir, opts[0]))
		require.NoError(t, cmp.Or(w.Write(events(0, 5, 1)...), w.Close()))
		_, err := folder.CreateRows[event](t.Context(), folder.Disk{}, dir, opts[1])
		assert.ErrorContains(t, err, want)
	}
}

func TestOnePartitionLoadsWithItsKey(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, writeWhole(t, folder.Disk{}, dir, events(0, 2, 2), false))
	assert.Equal(t, events(1, 2, 2), load(t, filepath.Join(dir, "service=001")))
}

func TestAKeyIsNoColumnOfTheFiles(t *testing.T) {
	_, err := folder.CreateRows[event](t.Context(), folder.Disk{}, t.TempDir(), folder.PartitionBy("service"), folder.Writing(writer.Index("service", "bloom")))
	assert.ErrorContains(t, err, "leave out the partition keys")
}
