package reader_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/support/safely"
	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/registry"
	"github.com/vortex/vortex/writer"
)

// cities has numbers, text that repeats, and a type that the file stores as its storage.
func cities(t testing.TB, n int) *array.Struct {
	t.Helper()
	ids, names := make([]int64, n), builder.New(Exec(t), dtype.UTF8()).(*builder.Bytes)
	for i := range ids {
		ids[i] = int64(i*10 + i*i%7)
		names.AppendString([]string{"Oslo", "Lima", "Rio de Janeiro"}[i*i%5%3])
	}
	column := array.FromSlice(ids)
	return Must(array.Table(
		array.Child{Name: "id", Array: column}, array.Child{Name: "name", Array: Must(names.Finish())},
		array.Child{Name: "tagged", Array: Must(array.TrustedWrap(dtype.Opaque("test.tag", []byte{1}, column.DType()), column))},
	))
}

// smallFile has every part that a file can have.
func smallFile(t testing.TB) []byte {
	t.Helper()
	return fileWithOwner(t, []byte("tests"))
}

// longFile is smallFile with its segments before the part that opening reads.
func longFile(t testing.TB) []byte {
	t.Helper()
	return fileWithOwner(t, make([]byte, 70_000))
}

func fileWithOwner(t testing.TB, owner []byte) []byte {
	t.Helper()
	var file bytes.Buffer
	table := cities(t, 40)
	w := Must(writer.New(t.Context(), &file, table.DType(), writer.ZoneRows(16), writer.ChunkBytes(200)))
	require.NoError(t, w.Write(table))
	require.NoError(t, w.SetMetadata("owner", owner))
	require.NoError(t, w.Close())
	return file.Bytes()
}

// everything returns all that a file says, by way of its data, its zones and its statistics.
func everything(ctx context.Context, source reader.Source, opts ...reader.Option) (string, error) {
	f, err := reader.New(ctx, source, opts...)
	if err != nil {
		return "", err
	}
	owner, err := f.Metadata(ctx, "owner")
	said := []any{f.DType(), string(owner)}
	for _, opt := range []reader.ScanOption{reader.Limit(100), reader.Where(expr.Col("id").Gt(200))} {
		a, readErr := f.ReadAll(ctx, opt)
		if err = errors.Join(err, readErr); readErr == nil {
			said = append(said, Must(array.Scalars(array.NewExec(ctx, format.Limits{}), a)))
		}
	}
	sum, sumErr := f.Sum(ctx, "id")
	return fmt.Sprint(said, sum), errors.Join(err, sumErr)
}

func TestNoFlippedBitOrCutGoesUnnoticed(t *testing.T) {
	file := smallFile(t)
	want := Must(everything(t.Context(), reader.Bytes(file)))
	failures := 0
	check := func(damaged []byte, what string, args ...any) {
		got, err := everything(t.Context(), reader.Bytes(damaged))
		if err == nil {
			require.Equalf(t, want, got, what, args...)
			return
		}
		failures++
		require.NotErrorAsf(t, err, new(*safely.PanicError), what, args...)
	}
	for bit := range 8 * len(file) {
		file[bit/8] ^= 1 << (bit % 8)
		check(file, "bit %d of byte %d", bit%8, bit/8)
		file[bit/8] ^= 1 << (bit % 8)
	}
	assert.Greater(t, failures, 8*len(file)*3/4)
	for length := range file {
		_, err := reader.New(t.Context(), reader.Bytes(file[:length]))
		require.Error(t, err)
		if length > 0 {
			require.ErrorContains(t, err, "cut short")
		}
	}
}

func TestAChecksumErrorNamesTheColumnAndTheRows(t *testing.T) {
	file := Write(t, cities(t, 3000), writer.Scheme("name", "varbin"))
	at := bytes.Index(file, []byte("OsloLima"))
	file[at] = 'B'
	_, err := Open(t, file).ReadAll(t.Context())
	require.ErrorIs(t, err, format.ErrChecksum)
	require.ErrorIs(t, err, format.ErrCorrupt)
	require.ErrorContains(t, err, `column "name": rows 0 to 3000`)
	Read(t, Open(t, file), reader.Columns("id"))

	_, err = Open(t, file, reader.SkipChecksums()).ReadAll(t.Context())
	require.NotErrorIs(t, err, format.ErrChecksum)
}

func TestVerifyListsEveryDamagedPart(t *testing.T) {
	values := make([]uint64, 3000)
	for i := range values {
		values[i] = uint64(i+1) * 0x9e3779b97f4a7c15 * uint64(i*i+1)
	}
	column := array.FromSlice(values)
	file := Write(t, Must(array.Table(array.Child{Name: "a", Array: column})), writer.ZoneRows(1000), writer.ChunkBytes(1))
	assert.True(t, Open(t, file).HasChecksums())
	assert.Empty(t, slices.Collect(Open(t, file).Verify(t.Context())))

	file[100], file[20_000] = ^file[100], ^file[20_000]
	problems := slices.Collect(Open(t, file).Verify(t.Context()))
	require.Len(t, problems, 2)
	require.ErrorContains(t, problems[0], `column "a": rows 0 to 1000`)
	require.ErrorContains(t, problems[1], `column "a": rows 2000 to 3000`)

	assert.False(t, Open(t, Write(t, column, writer.NoChecksums())).HasChecksums())
}

// faulty fails one read, or cuts it short.
type faulty struct {
	file  []byte
	left  atomic.Int64
	short bool
}

var errFault = errors.New("fault")

func (f *faulty) ReadAt(p []byte, offset int64) (int, error) {
	n := copy(p, f.file[offset:])
	switch {
	case f.left.Add(-1) != 0:
		return n, nil
	case f.short:
		return n - 1, nil
	}
	return 0, errFault
}

func TestEachFailedReadSurfaces(t *testing.T) {
	file := longFile(t)
	for _, short := range []bool{false, true} {
		for nth := int64(1); ; nth++ {
			source := &faulty{file: file, short: short}
			source.left.Store(nth)
			_, err := everything(t.Context(), reader.ReaderAt(source, int64(len(file))), reader.IO(reader.IOSettings{}))
			if source.left.Load() > 0 {
				require.NoError(t, err)
				require.Greater(t, nth, int64(10))
				break
			}
			require.ErrorIs(t, err, format.ErrIO, "read %d", nth)
			require.Equal(t, !short, errors.Is(err, errFault))
		}
	}
}

func TestAFileThatShrinksGivesAnError(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file.vortex")
	require.NoError(t, os.WriteFile(path, longFile(t), 0o600))
	f := Must(reader.Open(path))
	require.NoError(t, os.Truncate(path, 100))
	_, err := f.ReadAll(t.Context())
	require.ErrorIs(t, err, format.ErrIO)
	require.NoError(t, f.Close())
}

func TestOtherFormatsAreNamed(t *testing.T) {
	for content, want := range map[string]string{
		"": "empty", "PAR1........PAR1": "Parquet", "ARROW1......ARROW1": "Arrow", "a,b\n1,2\n": "not a Vortex file",
	} {
		_, err := reader.New(t.Context(), reader.Bytes([]byte(content)))
		require.ErrorIs(t, err, format.ErrNotVortex)
		require.ErrorContains(t, err, want)
	}
}

func TestLimitsNameThemselves(t *testing.T) {
	nested := array.Array(array.FromSlice([]int32{1}))
	for range 10 {
		nested = Must(array.Table(array.Child{Name: "a", Array: nested}))
	}
	big := Must(builder.FromScalars(Exec(t), dtype.Binary(), scalar.Binary(bytes.Repeat([]byte{7}, 1<<20))))
	for name, c := range map[string]struct {
		file   []byte
		limits format.Limits
	}{
		"MaxDepth":         {Write(t, nested), format.Limits{MaxDepth: 5}},
		"MaxFooterBytes":   {Write(t, nested), format.Limits{MaxFooterBytes: 100}},
		"MaxBatchBytes":    {Write(t, big), format.Limits{MaxBatchBytes: 1 << 16}},
		"MaxInflatedBytes": {Write(t, Must(array.Table(array.Child{Name: "a", Array: big})), writer.Scheme("a", "zstd")), format.Limits{MaxInflatedBytes: 1 << 10}},
	} {
		f, err := reader.New(t.Context(), reader.Bytes(c.file), reader.Limits(c.limits))
		if err == nil {
			_, err = f.ReadAll(t.Context())
		}
		require.ErrorIs(t, err, format.ErrLimit)
		require.ErrorContains(t, err, name)
	}
}

func TestABatchBeyondTheLimitIsSplit(t *testing.T) {
	table := cities(t, 30_000)
	f := Open(t, Write(t, table, writer.ChunkBytes(1<<14)), reader.Limits(format.Limits{MaxBatchBytes: 1 << 17}))
	_, values := positions(t, f)
	RequireValues(t, values, table)
}

func TestAPluginsPanicIsAnError(t *testing.T) {
	r := plugins.Default()
	require.NoError(t, r.Replace(registry.Plugin{Name: "rude", Readers: []registry.Reader{{
		ID: "vortex.primitive", Read: func(*array.Exec, *wire.Node) (array.Array, error) { panic("no") },
	}}}))
	_, err := Open(t, Write(t, array.FromSlice([]int8{1, 50, -7})), reader.Registry(r)).ReadAll(t.Context())
	require.ErrorIs(t, err, format.ErrPlugin)
}
