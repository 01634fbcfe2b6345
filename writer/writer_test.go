package writer_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/format/scalar"
	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/writer"
)

func column(name string, a array.Array) *array.Struct {
	return Must(array.Table(array.Child{Name: name, Array: a}))
}

// noise returns values that do not compress.
func noise(n int) *array.Primitive {
	r, values := rand.New(rand.NewPCG(1, 2)), make([]uint64, n)
	for i := range values {
		values[i] = r.Uint64()
	}
	return array.FromSlice(values)
}

func TestEqualRowsGiveEqualBytes(t *testing.T) {
	Seeded(t, 40, func(t *testing.T, r *rand.Rand) {
		table := RandomTable(t, r, r.IntN(5000))
		opts := []writer.Option{writer.ZoneRows(256), writer.ChunkBytes(OneOf(r, 2000, 1<<20))}
		whole := Write(t, table, append(opts, writer.Concurrency(1))...)
		RequireSame(t, table, Read(t, Open(t, whole)))

		var pieces bytes.Buffer
		w := Must(writer.New(t.Context(), &pieces, table.DType(), append(opts, writer.Concurrency(4))...))
		for start := 0; start < table.Len(); {
			end := min(table.Len(), start+r.IntN(700))
			require.NoError(t, w.Write(array.Select(table, array.Range(start, end))))
			start = end
		}
		require.NoError(t, w.Close())
		assert.True(t, bytes.Equal(whole, pieces.Bytes()))
	})
}

func TestAwkwardTablesSurvive(t *testing.T) {
	counting := make([]int64, 1<<16)
	for i := range counting {
		counting[i] = int64(i)
	}
	counting[40_000] = -1
	zeros := slices.Concat(make([]float64, 2048), slices.Repeat([]float64{math.Copysign(0, -1)}, 2048))
	text, root := dtype.UTF8().AsNullable(), dtype.Struct(dtype.Field{Name: "a", DType: dtype.I8.DType()}).AsNullable()
	for name, a := range map[string]array.Array{
		"no rows":       column("a", array.FromSlice([]int8{})),
		"no fields":     Must(array.NewStruct(dtype.Struct(), 3, nil, array.Validity{})),
		"not a struct":  array.FromSlice(counting),
		"signed zeros":  column("a", array.FromSlice(zeros)),
		"null root row": FromScalars(t, root, []scalar.Scalar{scalar.Null(root), scalar.Zero(root)}),
		"nulls first": column("a", Must(builder.NewChunked(text,
			builder.NewConstant(scalar.Null(text), 140_000), builder.NewConstant(Must(Must(scalar.UTF8("x")).As(text)), 9000)))),
	} {
		t.Run(name, func(t *testing.T) {
			for _, edition := range []string{"core", "core2025.05.0"} {
				f := Open(t, Write(t, a, writer.Editions(edition)))
				RequireSame(t, a, Read(t, f))
				RequireSame(t, array.Select(a, array.Range(min(1, a.Len()), min(3, a.Len()))), Read(t, f, reader.Rows(1, 3)))
			}
		})
	}
}

func TestTwentyThousandColumns(t *testing.T) {
	columns := make([]array.Child, 20_000)
	for i := range columns {
		columns[i] = array.Child{Name: fmt.Sprint("c", i), Array: array.FromSlice([]int32{int32(i), 1})}
	}
	table := Must(array.Table(columns...))
	RequireSame(t, table, Read(t, Open(t, Write(t, table))))
}

func TestAValueOfAHundredMegabytes(t *testing.T) {
	if testing.Short() {
		t.Skip("takes much memory")
	}
	value := bytes.Repeat(noise(1<<17).Data(), 100)
	a := Must(array.NewBytes(Exec(t), dtype.Binary(), value, []uint32{0, 5, uint32(len(value))}, array.Validity{}))
	got := Read(t, Open(t, Write(t, a))).(*array.Bytes)
	assert.True(t, bytes.Equal(value[5:], got.At(1)))
}

func layoutIDs(n *layout.Node) []format.LayoutID {
	ids := []format.LayoutID{n.Stored.ID}
	for _, child := range n.Children {
		ids = append(ids, layoutIDs(child)...)
	}
	return ids
}

func TestOnlyIDsOfTheEditionAreWritten(t *testing.T) {
	oldest := format.Editions()[0]
	Seeded(t, 30, func(t *testing.T, r *rand.Rand) {
		table := RandomTable(t, r, 2000)
		var file bytes.Buffer
		w, err := writer.New(t.Context(), &file, table.DType(), writer.Editions(oldest.Name), writer.Compact(), writer.ZoneRows(512))
		if dt := table.DType().String(); strings.Contains(dt, "map<") || strings.Contains(dt, "fixed_size_list<") {
			require.ErrorIs(t, err, format.ErrEdition)
			assert.Regexp(t, `column "c\d": .* needs edition core(2026.08.2|2025.10.0)`, err.Error())
			assert.Zero(t, file.Len())
			return
		}
		require.NoError(t, errors.Join(err, w.Write(table), w.Close()))
		f := Open(t, file.Bytes())
		assert.Subset(t, oldest.Arrays, f.ArrayIDs())
		assert.Subset(t, oldest.Layouts, layoutIDs(f.Layout()))
	})
}

func TestATypeOutsideTheEditionsComesBack(t *testing.T) {
	storage := array.FromSlice([]int32{1, 2})
	tagged := Must(array.TrustedWrap(dtype.Opaque("test.tag", []byte("m"), storage.DType()), storage))
	table := column("lists", Must(array.NewListFromOffsets(Exec(t), dtype.List(tagged.DType()), tagged, []uint32{0, 2}, array.Validity{})))
	f := Open(t, Write(t, table))
	assert.Equal(t, "struct<lists: list<i32>>", f.Layout().DType.String())
	RequireSame(t, table, Read(t, f))
}

func TestWhatCannotBeHonouredIsRefusedAtOnce(t *testing.T) {
	table, deep := column("a", noise(1)).DType(), dtype.Bool()
	for range 31 {
		deep = dtype.List(deep)
	}
	for want, opts := range map[string][]writer.Option{
		`no edition "core1999"`:     {writer.Editions("core1999")},
		`no scheme "magic"`:         {writer.Scheme("a", "magic")},
		`did you mean "a"`:          {writer.Scheme("b", "dict")},
		"does not apply to u64":     {writer.Scheme("a", "fsst")},
		"needs edition core2025.06": {writer.Scheme("a", "pco"), writer.Editions("core2025.05.0")},
		"excludes":                  {writer.NoCompress(), writer.Compact()},
		"last layout stage":         {writer.Layouts("struct")},
	} {
		_, err := writer.New(t.Context(), io.Discard, table, opts...)
		require.ErrorContains(t, err, want)
	}
	_, err := writer.New(t.Context(), io.Discard, deep)
	require.ErrorIs(t, err, format.ErrLimit)
}

func TestAChosenSchemeIsUsedOrItsRefusalNamesTheColumn(t *testing.T) {
	table := Must(array.Table(array.Child{Name: "s", Array: column("a", noise(100))}))
	assert.Contains(t, Open(t, Write(t, table, writer.Scheme("s.a", "dict"))).ArrayIDs(), format.WireID("vortex.dict"))

	w := Must(writer.New(t.Context(), io.Discard, table.DType(), writer.Scheme("s", "sequence")))
	require.ErrorContains(t, errors.Join(w.Write(table), w.Close()), `column "s.a": scheme sequence cannot encode`)
}

func TestColumnsCanBeWrittenApart(t *testing.T) {
	table := Must(array.Table(array.Child{Name: "a", Array: noise(9000)}, array.Child{Name: "b", Array: noise(9000)}))
	write := func(rows int) ([]byte, error) {
		var file bytes.Buffer
		w := Must(writer.New(t.Context(), &file, table.DType()))
		err := errors.Join(w.WriteColumn(1, noise(rows)), w.WriteColumn(0, noise(9000)), w.Close())
		return file.Bytes(), err
	}
	RequireSame(t, table, Read(t, Open(t, Must(write(9000)))))
	_, err := write(8999)
	require.ErrorContains(t, err, `column "b": 8999 rows`)
}

func TestMetadataAndSummary(t *testing.T) {
	var file bytes.Buffer
	table := column("a", array.FromSlice([]int32{3, 1, 2}))
	w := Must(writer.New(t.Context(), &file, table.DType()))
	require.NoError(t, w.Write(table))
	for i := range 14 {
		require.NoError(t, w.SetMetadata(fmt.Sprint("key", i), nil))
	}
	require.NoError(t, w.SetMetadata("key0", []byte("again")))
	require.ErrorIs(t, w.SetMetadata("one too many", nil), format.ErrLimit)
	require.ErrorIs(t, w.SetMetadata(strings.Repeat("k", 65), nil), format.ErrInvalid)
	require.NoError(t, w.Close())
	require.NoError(t, w.Close())
	require.ErrorContains(t, w.Write(table), "closed")

	summary := w.Summary()
	assert.Equal(t, []int64{3, int64(file.Len()), int64(file.Len()), 1, 3},
		[]int64{summary.Rows, summary.Bytes, w.BytesWritten(), summary.Columns[0].Stats.Min.Int(), summary.Columns[0].Stats.Max.Int()})
	assert.Positive(t, summary.Columns[0].Bytes)
	f := Open(t, file.Bytes())
	assert.Len(t, f.MetadataKeys(), 14)
	assert.Equal(t, []byte("again"), Must(f.Metadata(t.Context(), "key0")))
	assert.Equal(t, []byte{}, Must(f.Metadata(t.Context(), "key1")))
	assert.Nil(t, Must(f.Metadata(t.Context(), "absent")))
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func TestEachFailedWriteSurfaces(t *testing.T) {
	table, full := column("a", noise(4000)), errors.New("disk full")
	for _, failure := range []error{full, nil} { // nil is a short write
		for nth := 1; ; nth++ {
			calls := 0
			w := Must(writer.New(t.Context(), writerFunc(func(p []byte) (int, error) {
				if calls++; calls == nth {
					return len(p) - 1, failure
				}
				return len(p), nil
			}), table.DType(), writer.ZoneRows(500), writer.ChunkBytes(1), writer.BufferBytes(1<<15)))
			_ = w.Write(table)
			err := w.Close()
			if calls < nth {
				require.NoError(t, err)
				require.Greater(t, nth, 8)
				break
			}
			require.ErrorIs(t, err, format.ErrIO)
			require.Equal(t, nth, calls, "nothing is written after a failure")
		}
	}
}

func TestAFailedWriteLeavesTheOldFile(t *testing.T) {
	dir := t.TempDir()
	path, table := filepath.Join(dir, "file.vortex"), column("a", noise(50_000))
	require.NoError(t, os.WriteFile(path, []byte("old"), 0o600))
	ctx, cancel := context.WithCancel(t.Context())
	w := Must(writer.Create(ctx, path, table.DType(), writer.BufferBytes(1<<16)))
	require.NoError(t, w.Write(table))
	require.Positive(t, w.BytesWritten())
	cancel()
	require.ErrorIs(t, w.Close(), context.Canceled)
	assert.Equal(t, "old", string(Must(os.ReadFile(path))))
	assert.Len(t, Must(os.ReadDir(dir)), 1)

	require.NoError(t, writer.WriteFile(t.Context(), path, table))
	RequireSame(t, table, Read(t, Open(t, Must(os.ReadFile(path)))))
}

func TestASlowSinkHoldsTheWriterBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const buffer = 1 << 20
		batch, unblock := column("a", noise(8192)), make(chan struct{})
		w := Must(writer.New(t.Context(), writerFunc(func(p []byte) (int, error) {
			<-unblock
			return len(p), nil
		}), batch.DType(), writer.BufferBytes(buffer)))
		accepted, done := 0, make(chan error)
		go func() {
			for ; accepted < 200 && w.Write(batch) == nil; accepted++ { //nolint:revive // The condition does the work.
			}
			done <- w.Close()
		}()
		synctest.Wait()
		assert.Less(t, accepted*8192*8, 2*buffer)
		close(unblock)
		require.NoError(t, <-done)
	})
}
