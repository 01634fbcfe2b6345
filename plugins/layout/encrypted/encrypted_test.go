package encrypted_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/internal/file/container"
	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/plugins/layout/encrypted"
	"github.com/vortex/vortex/plugins/plugintest"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/registry"
	"github.com/vortex/vortex/writer"
)

var keys = encrypted.KeyMap(map[string][]byte{"a": bytes.Repeat([]byte{1}, 32), "b": bytes.Repeat([]byte{2}, 16)})

func encrypt(columns ...string) []writer.Option {
	options := []writer.Option{writer.Keys(keys)}
	for _, column := range columns {
		options = append(options, writer.Encrypt(column, "a"))
	}
	return options
}

func TestConformance(t *testing.T) {
	config := encrypted.Config{Keys: keys}
	p := encrypted.Plugin(config)
	p.LayoutWriters = []registry.LayoutWriter{encrypted.Stage(config, "a")}
	plugintest.Run(t, p)
}

func TestNothingOfAnyDTypeIsLeftInTheClear(t *testing.T) {
	Seeded(t, 60, func(t *testing.T, r *rand.Rand) {
		dt := RandomDType(r, 2)
		table := Must(array.Table(array.Child{Name: "c", Array: RandomColumn(t, r, dt, 3000)}))
		options := []writer.Option{writer.ZoneRows(256), OneOf(r, writer.NoCompress(), writer.ChunkBytes(4000))}
		if dt.Equatable() {
			options = append(options, writer.Index("c", "bloom"))
		}
		plain, sealed := Write(t, table, options...), Write(t, table, append(options, encrypt("c")...)...)
		f := Open(t, sealed, reader.Keys(keys))
		RequireSame(t, table, Read(t, f))
		assert.Empty(t, slices.Collect(f.Verify(t.Context())))
		assert.Equal(t, compute.UnknownStats(3000).Nulls, Must(f.Statistics("c")).Nulls)
		assert.True(t, Must(f.Statistics("c")).Max.IsNull())

		// No varied stretch of a segment of the plain file, be it values, bounds or an index, is in the sealed one.
		for _, span := range container.SourceOf(Open(t, plain)).Segments {
			at := int(span.Offset) + r.IntN(span.Length)
			stretch := plain[at:min(at+12, int(span.End()))]
			if len(slices.Compact(slices.Sorted(slices.Values(stretch)))) > 7 {
				require.False(t, bytes.Contains(sealed, stretch), "% x", stretch)
			}
		}
	})
}

func TestFiltersIndexesAndTakesWorkAsBefore(t *testing.T) {
	rows := Events(50_000)
	indexes := []writer.Option{writer.Index("trace", "bloom"), writer.Index("http.client", "bloom")}
	plain := WriteRows(t, rows, indexes...)
	sealed := WriteRows(t, rows, append(indexes, encrypt("seq", "trace", "level", "message", "load", "http", "tags", "attrs", "spans")...)...)
	assert.Less(t, float64(len(sealed)), 1.005*float64(len(plain)))
	assert.NotContains(t, string(sealed), "login")
	for i, query := range [][]reader.ScanOption{
		{reader.Take(31_000)}, {Where("seq BETWEEN 90000 AND 90010")}, {reader.Where(expr.Col("trace").Eq(rows[777].Trace))},
		{reader.Where(expr.Col("http", "client").Eq(rows[777].HTTP.Client))}, {reader.Columns("http.status", "spans.depth")},
	} {
		wantBytes, want := BytesRead(t, plain, nil, query...)
		gotBytes, got := BytesRead(t, sealed, []reader.Option{reader.Keys(keys)}, query...)
		RequireSame(t, want, got)
		assert.Less(t, gotBytes, wantBytes*5/4, "query %d", i)
	}
}

func TestWithoutTheRightKeyOnlyThatColumnFails(t *testing.T) {
	file := WriteRows(t, Events(100), append(encrypt("http.client"), writer.EncryptionContext([]byte("day 1")))...)
	context1, errService := reader.EncryptionContext([]byte("day 1")), errors.New("the service is down")
	for want, options := range map[error][]reader.Option{
		encrypted.ErrNoKey:        nil,
		encrypted.ErrWrongKey:     {context1, reader.Keys(encrypted.KeyMap(map[string][]byte{"a": make([]byte, 32)}))},
		encrypted.ErrWrongContext: {reader.Keys(keys), reader.EncryptionContext([]byte("day 2"))},
		errService:                {context1, reader.Keys(encrypted.KeyFunc(func(context.Context, string) ([]byte, error) { return nil, errService }))},
	} {
		f := Open(t, file, options...)
		assert.Equal(t, 100, Read(t, f, reader.Columns("seq", "http.status")).Len())
		_, err := f.ReadAll(t.Context())
		require.ErrorIs(t, err, want)
		require.ErrorIs(t, err, format.ErrKey)
		require.NotErrorIs(t, err, format.ErrCorrupt)
		require.ErrorContains(t, err, `key "a"`)
		assert.Equal(t, []reader.EncryptedColumn{{Path: []string{"http", "client"}, KeyID: "a"}}, f.EncryptedColumns())
	}
	Read(t, Open(t, file, reader.Keys(keys), context1))
}

// twoColumns has two that are alike, each of several blocks in two segments, with no checksums.
func twoColumns(t *testing.T) []byte {
	r, values := rand.New(rand.NewPCG(1, 2)), make([]uint64, 2*1536)
	for i := range values {
		values[i] = r.Uint64()
	}
	table := Must(array.Table(array.Child{Name: "x", Array: array.FromSlice(values)}, array.Child{Name: "y", Array: array.FromSlice(values)}))
	return Write(t, table, append(encrypt("x", "y"), writer.NoChecksums(), writer.ZoneRows(1536), writer.ChunkBytes(1), writer.Index("x", "bloom"))...)
}

func requireDamaged(t *testing.T, file []byte, what ...any) {
	t.Helper()
	faults := slices.Collect(Open(t, file, reader.Keys(keys)).Verify(t.Context()))
	require.NotEmpty(t, faults, what...)
	require.ErrorIs(t, faults[0], format.ErrCorrupt, what...)
}

func TestEachFlippedBitIsDamageEvenWithoutChecksums(t *testing.T) {
	file := twoColumns(t)
	f := Open(t, file)
	header := f.Layout().Children[0].Stored.Metadata
	spans := []container.Span{{Offset: int64(bytes.Index(file, header)), Length: len(header)}}
	spans = append(spans, container.SourceOf(f).Segments...)
	for _, span := range spans {
		for at := span.Offset; at < span.End(); at += 1 + int64(span.Length/150) {
			file[at] ^= 1 << (at % 8)
			requireDamaged(t, file, "byte %d", at)
			file[at] ^= 1 << (at % 8)
		}
	}
}

func TestMovedBlocksSegmentsAndColumnsAreDamage(t *testing.T) {
	file := twoColumns(t)
	spans := container.SourceOf(Open(t, file)).Segments
	swapped := func(a, b int64, n int) []byte {
		changed := bytes.Clone(file)
		copy(changed[a:], file[b:][:n])
		copy(changed[b:], file[a:][:n])
		return changed
	}
	require.Equal(t, spans[0].Length, spans[3].Length)
	requireDamaged(t, swapped(spans[0].Offset, spans[0].Offset+container.BlockLen, container.BlockLen), "two blocks")
	requireDamaged(t, swapped(spans[0].Offset, spans[1].Offset, spans[0].Length), "two segments")
	requireDamaged(t, swapped(spans[0].Offset, spans[2].Offset, spans[0].Length), "between columns")

	earlier := twoColumns(t)
	copy(earlier[spans[0].Offset:], file[spans[0].Offset:][:container.BlockLen])
	requireDamaged(t, earlier, "a block of another file")

	renamed := bytes.Replace(file, []byte("\x01\x00\x00\x00y\x00"), []byte("\x01\x00\x00\x00z\x00"), 1)
	requireDamaged(t, renamed, "a renamed column")

	// The directory has each segment's offset and then its length.
	entry := func(length int) []byte {
		return binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint64(nil, uint64(spans[0].Offset)), uint32(length))
	}
	requireDamaged(t, bytes.Replace(file, entry(spans[0].Length), entry(2*container.BlockLen), 1), "a segment cut at a block")
}

func TestAReaderCanInsistOnEncryption(t *testing.T) {
	file := WriteRows(t, Events(10), encrypt("http", "message")...)
	Open(t, file, reader.RequireEncrypted("message", "http", "http.status"))
	for _, column := range []string{"level", "absent"} {
		_, err := reader.New(t.Context(), reader.Bytes(file), reader.RequireEncrypted(column))
		require.ErrorIs(t, err, format.ErrKey)
	}
}

func TestCopyingKeepsAColumnSealedAndRotatesItsKey(t *testing.T) {
	rows := Events(2000)
	original := WriteRows(t, rows, append(encrypt("message"), writer.Index("message", "ngram"))...)
	copyTwice := func(options ...writer.Option) []byte {
		var out bytes.Buffer
		source := Open(t, original)
		w := Must(writer.New(t.Context(), &out, Must(source.ScanDType(reader.Columns("message"))), options...))
		require.NoError(t, errors.Join(w.Copy(source), w.Copy(source), w.Close()))
		return out.Bytes()
	}
	filter := Where("message LIKE '%" + rows[5].Message + "%'")
	assert.Equal(t, int64(2), Must(Open(t, copyTwice(), reader.Keys(keys), reader.RequireEncrypted("message")).Count(t.Context(), filter)))

	rotated := copyTwice(writer.Keys(keys), writer.Encrypt("message", "b"))
	onlyB := encrypted.KeyMap(map[string][]byte{"b": Must(keys(t.Context(), "b"))})
	assert.Equal(t, int64(2), Must(Open(t, rotated, reader.Keys(onlyB)).Count(t.Context(), filter)))

	w := Must(writer.NewRows[Event](t.Context(), new(bytes.Buffer), encrypt("level")...))
	require.ErrorContains(t, w.CanCopy(Open(t, original)), `column "level" has yet to be encrypted`)
}

func TestEncryptionThatCannotApplyIsRefused(t *testing.T) {
	for name, options := range map[string][]writer.Option{
		"no keys":                   {writer.Encrypt("seq", "a")},
		"within a list":             encrypt("spans.depth"),
		"not stored on its own":     append(encrypt("seq"), writer.Layouts("chunked", "flat")),
		"an index across its edge":  append(encrypt("http.client"), writer.Index("http", "bloom")),
		"in a struct that is whole": append(encrypt("http.client"), writer.ColumnLayouts("http", "flat")),
	} {
		_, err := writer.NewRows[Event](t.Context(), nil, options...)
		require.ErrorIs(t, err, format.ErrInvalid, name)
	}
	_, err := writer.NewStream(t.Context(), new(bytes.Buffer), Open(t, WriteRows(t, Events(1))).DType(), encrypt("seq")...)
	require.ErrorIs(t, err, format.ErrUnsupported)
}

func TestTheArrowSchemaEntryLosesTheCategoriesOfAnEncryptedColumn(t *testing.T) {
	var out bytes.Buffer
	w := Must(writer.NewRows[Event](t.Context(), &out, encrypt("level")...))
	entry := `{"version":1,"fields":[{"name":"level"},{"name":"message"},{"name":"renamed"}],"categories":{"0":["secret"],"1":["open"],"2":["secret"]}}`
	require.NoError(t, errors.Join(w.SetMetadata(container.ArrowSchemaKey, []byte(entry)), w.Close()))
	assert.NotContains(t, out.String(), "secret")
	assert.Contains(t, string(Must(Open(t, out.Bytes()).Metadata(t.Context(), container.ArrowSchemaKey))), `"categories":{"1":["open"]}`)
}

func TestWhatIsComputedFromAnEncryptedColumnIsKnown(t *testing.T) {
	f := Open(t, WriteRows(t, Events(10), encrypt("message", "http.client")...), reader.Keys(keys))
	for items, want := range map[string][][]string{
		"seq, http.status, count(*) AS n":    nil,
		"message AS m, http AS h":            {{"m"}, {"h", "client"}},
		"length(message) + seq AS n":         {{"n"}},
		"level, max(http.client) AS highest": {{"highest"}},
		"*":                                  {{"message"}, {"http", "client"}},
	} {
		selected := Must(expr.ParseSelect(items))
		options := []reader.ScanOption{reader.Select(selected...), Where("message LIKE 'a%'")}
		if strings.Contains(items, "count") || strings.Contains(items, "max") {
			var keys []expr.Expr
			for _, item := range selected[:len(selected)-1] {
				keys = append(keys, item.Value)
			}
			options = append(options, reader.GroupBy(keys...))
		}
		var got [][]string
		for _, column := range Must(reader.DecryptedColumns(t.Context(), f, options...)) {
			got = append(got, column.Path)
		}
		assert.Equal(t, want, got, items)
	}
}
