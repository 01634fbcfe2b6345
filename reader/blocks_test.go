package reader_test

import (
	"bytes"
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/writer"
)

var events = sync.OnceValue(func() []Event { return Events(60_000) })

// watched is a source that notes where it is read.
type watched struct {
	file  []byte
	mu    sync.Mutex
	spans [][2]int64
}

func (w *watched) Size() int64 { return int64(len(w.file)) }

func (w *watched) ReadRange(_ context.Context, p []byte, offset int64) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.spans = append(w.spans, [2]int64{offset, offset + int64(len(p))})
	copy(p, w.file[offset:])
	return nil
}

func TestATakeReadsOnlyTheBlocksOfItsRows(t *testing.T) {
	for name, opts := range map[string][]writer.Option{"default": nil, "no checksums": {writer.NoChecksums()}, "plain": {writer.NoCompress()}} {
		file := WriteRows(t, events(), opts...)
		f := Open(t, file)
		got, err := reader.Collect[Event](t.Context(), f, reader.Take(41_234))
		require.NoError(t, err, name)
		assert.Equal(t, events()[41_234:41_235], got, name)
		assert.Less(t, f.Usage().Bytes, int64(400<<10), name)
		assert.Greater(t, len(file), 4<<20, name)
	}
}

func TestPartsOfSegmentsGiveTheSameRows(t *testing.T) {
	Seeded(t, 30, func(t *testing.T, r *rand.Rand) {
		const n = 40_000
		table := Must(array.Table(array.Child{Name: "c", Array: RandomColumn(t, r, RandomDType(r, 2), n)}))
		file := Write(t, table, OneOf(r, writer.Compact(), writer.NoCompress(), writer.NoChecksums(), writer.ZoneRows(0)))
		f := Must(reader.New(t.Context(), OneOf(r, reader.Bytes(file), reader.Source(&watched{file: file}))))
		for range 4 {
			start := r.IntN(n - 50)
			rows := OneOf(r, array.Range(start, start+1+r.IntN(40)), Must(array.Positions([]int{start / 2, start + 1, start + 40})))
			var positions []int64
			for row := range rows.All() {
				positions = append(positions, int64(row))
			}
			RequireSame(t, array.Select(table, rows), Read(t, f, reader.Take(positions...)))
		}
	})
}

func TestATakeNoticesEachFlippedBitThatItReads(t *testing.T) {
	source := &watched{file: WriteRows(t, events())}
	f := Must(reader.New(t.Context(), source))
	source.spans = nil
	want := Strings(t, Read(t, f, reader.Take(20_000)))
	spans, r, noticed := slices.Clone(source.spans), rand.New(rand.NewPCG(1, 2)), 0
	for _, span := range spans {
		for _, at := range []int64{span[0], span[1] - 1, span[0] + r.Int64N(span[1]-span[0])} {
			bit := byte(1) << r.IntN(8)
			source.file[at] ^= bit
			got, err := f.ReadAll(t.Context(), reader.Take(20_000))
			if err == nil { // it was padding, or the checksum of another block
				require.Equal(t, want, Strings(t, got))
			} else {
				require.ErrorIs(t, err, format.ErrChecksum)
				noticed++
			}
			source.file[at] ^= bit
		}
	}
	assert.Greater(t, noticed, 2*len(spans))
}

func TestVerifyNoticesDamageToWhatOnlyPartialReadsUse(t *testing.T) {
	values := make([]uint64, 20_000)
	for i, r := 0, rand.New(rand.NewPCG(1, 2)); i < len(values); i++ {
		values[i] = r.Uint64()
	}
	file := Write(t, array.FromSlice(values))
	f := Open(t, file)
	firstSum := 8 + f.SegmentBytes(f.Layout().Children[0])
	file[firstSum] ^= 1
	faults := slices.Collect(Open(t, file).Verify(t.Context()))
	require.Len(t, faults, 1)
	assert.ErrorIs(t, faults[0], format.ErrChecksum)
	RequireSame(t, array.FromSlice(values), Read(t, Open(t, file)))

	file[firstSum] ^= 1
	file[bytes.LastIndex(file, []byte("VXGOAPX1"))+3] ^= 1
	_, err := reader.New(t.Context(), reader.Bytes(file))
	require.ErrorIs(t, err, format.ErrChecksum)
}

// closable fails its reads once it is closed.
type closable struct {
	reader.Source
	closed atomic.Bool
}

func (c *closable) ReadRange(ctx context.Context, p []byte, offset int64) error {
	if c.closed.Load() {
		return errFault
	}
	return c.Source.ReadRange(ctx, p, offset)
}

func TestAnEncodedBatchOutlivesItsSource(t *testing.T) {
	file := WriteRows(t, events())
	source := &closable{Source: &watched{file: file}}
	var kept []array.Array
	for batch, err := range Must(reader.New(t.Context(), source)).Scan(t.Context(), reader.Rows(500, 503), reader.Encoded()) {
		require.NoError(t, err)
		kept = append(kept, batch.Array)
	}
	source.closed.Store(true)
	require.Len(t, kept, 1)
	RequireSame(t, array.Select(Read(t, Open(t, file)), array.Range(500, 503)), kept[0])
}

func TestASmallFileIsReadOnce(t *testing.T) {
	file := smallFile(t)
	f := Open(t, file)
	Read(t, f)
	Read(t, f, Where("id > 100"))
	assert.Equal(t, reader.Usage{Bytes: int64(len(file)), Reads: 1}, f.Usage())
}

func TestOverANetworkOneRowTakesOneRoundOfWholeSegments(t *testing.T) {
	source := &watched{file: WriteRows(t, events())}
	f := Must(reader.New(t.Context(), source, reader.IO(reader.Network())))
	source.spans = nil
	Read(t, f, reader.Take(7), reader.Columns("trace"))
	assert.Len(t, source.spans, 1)
}

func TestTheBatchesOfAScanShareOneBudget(t *testing.T) {
	const rows, batchRows, limit = 1 << 20, 1 << 15, 1 << 20
	values := builder.NewConstant(Scalars(t, array.FromSlice([]int64{7}))[0], rows)
	f := Open(t, Write(t, values), reader.Limits(format.Limits{MaxBatchBytes: limit}))
	// Each batch is made to take over half of the limit, so no two fit together.
	var waiting, most atomic.Int64
	finish := reader.Finish(func(x *array.Exec, a array.Array) (any, error) {
		if err := x.Reserve(limit*6/10, 1); err != nil {
			return nil, err
		}
		most.Store(max(most.Load(), waiting.Add(1)))
		return a.DType(), nil
	})
	total := 0
	for batch, err := range f.Scan(t.Context(), finish, reader.BatchRows(batchRows), reader.Concurrency(8)) {
		require.NoError(t, err)
		require.Equal(t, dtype.I64.DType(), batch.Value)
		total += batch.Len()
		waiting.Store(0)
	}
	assert.Equal(t, rows, total)
	assert.LessOrEqual(t, most.Load(), int64(2), "one that waits, and one that gave way to it")
}

func TestALongSegmentIsVerifiedAcrossItsPieces(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	values := make([]uint64, 400_000)
	for i := range values {
		values[i] = r.Uint64()
	}
	source := &watched{file: Write(t, array.FromSlice(values), writer.Layouts("flat"))}
	f := Must(reader.New(t.Context(), source))
	RequireSame(t, array.FromSlice(values), Read(t, f))
	assert.Greater(t, len(source.spans), 5)
	for _, at := range []int{100, 1 << 20, 3 << 20} {
		source.file[at] ^= 1
		_, err := reader.Collect[uint64](t.Context(), f)
		require.ErrorIs(t, err, format.ErrChecksum)
		source.file[at] ^= 1
	}
}
