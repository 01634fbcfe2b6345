package writer_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/examples/xor"
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/file/container"
	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/plugins/exttype/temporal"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/registry"
	"github.com/vortex/vortex/writer"
)

func TestWriteKeepsNothingOfItsInputUnderAnyStack(t *testing.T) {
	for _, stack := range [][]string{{"struct", "zoned", "flat"}, {"flat"}, {"struct", "dict", "flat"}, writer.DefaultLayouts()} {
		for _, compression := range []writer.Option{writer.ZoneRows(0), writer.NoCompress()} {
			buffer, want := make([]int64, 8192), []int64{}
			table := Must(array.Table(array.Child{Name: "n", Array: array.FromSlice(buffer)}))
			var out bytes.Buffer
			w := Must(writer.New(t.Context(), &out, table.DType(), writer.Layouts(stack...), compression))
			for range 3 {
				for i := range buffer {
					buffer[i] = int64(len(want) + i)
				}
				want = append(want, buffer...)
				require.NoError(t, w.Write(table))
			}
			clear(buffer)
			require.NoError(t, w.Close())
			require.True(t, slices.Equal(want, Must(reader.Column[int64](t.Context(), Open(t, out.Bytes()), "n"))), stack)
		}
	}
}

// ownDType returns the dtype that other readers see.
func ownDType(t *testing.T, file []byte) string {
	footer := container.SourceOf(Open(t, file))
	return Must(plugins.Default().ResolveType(Must(wire.DecodeDType(footer.DType, format.Limits{})))).String()
}

func TestRepeatedNamesAreDistinctForOtherReaders(t *testing.T) {
	column := func(name string, v int32) array.Child {
		return array.Child{Name: name, Array: array.FromSlice([]int32{v})}
	}
	inner := Must(array.Table(column("x", 4), column("x", 5)))
	table := Must(array.Table(column("score", 1), column("score", 2), column("score_2", 3), array.Child{Name: "s", Array: inner}))
	file := Write(t, table)
	assert.Equal(t, "struct<score: i32, score_3: i32, score_2: i32, s: struct<x: i32, x_2: i32>>", ownDType(t, file))
	RequireSame(t, table, Read(t, Open(t, file)))
}

func TestAZoneThatOtherReadersLackIsUTCForThem(t *testing.T) {
	for zone, own := range map[string]string{"Z": "UTC", "Local": "UTC", "America/New_Yrok": "UTC", "+05:30": "+05:30"} {
		dt := dtype.List(Must(temporal.Timestamp(temporal.Seconds, zone)))
		values := FromScalars(t, dt, RandomValues(rand.New(rand.NewPCG(1, 2)), dt, 20))
		file := Write(t, values)
		assert.Equal(t, dtype.List(Must(temporal.Timestamp(temporal.Seconds, own))).String(), ownDType(t, file))
		RequireSame(t, values, Read(t, Open(t, file)))
	}
}

func TestZoneMapsUseOnlyCoreEncodings(t *testing.T) {
	// A scheme that claims to need nothing wins wherever it may be used.
	eager := xor.Plugin()
	eager.Schemes[0].Estimate = func(*array.Exec, *registry.Input) (int, error) { return 0, nil }
	r := plugins.Default()
	require.NoError(t, r.Register(eager))
	levels, random := make([]float64, 20_000), rand.New(rand.NewPCG(1, 2))
	for i := range levels {
		levels[i] = 1 + float64(random.IntN(1<<12))/(1<<40)
	}
	f := Open(t, Write(t, array.FromSlice(levels), writer.Registry(r), writer.Editions("xor"), writer.ZoneRows(16)))
	uses := func(n *layout.Node) (found bool) {
		Must(f.ReadTree(t.Context(), n, 0)).Walk(func(t *wire.Tree) { found = found || t.ID == "example.xor" })
		return found
	}
	assert.True(t, uses(f.Layout().Children[0]))
	assert.False(t, uses(f.Layout().Children[1]))
}

func TestVerifyReportsAZoneMapThatItCannotRead(t *testing.T) {
	file := Write(t, builder.NewConstant(scalar.Of(int32(1)), 100), writer.ZoneRows(16), writer.NoChecksums(), writer.NoCompress())
	renamed := bytes.Replace(file, []byte("vortex.struct"), []byte("vortex.strucx"), 1)
	f := Open(t, renamed)
	assert.Equal(t, 100, Read(t, f).Len())
	faults := slices.Collect(f.Verify(t.Context()))
	require.Len(t, faults, 1)
	assert.ErrorIs(t, faults[0], format.ErrUnknownID)
}

// blocking is an output whose first write waits.
type blocking struct{ entered, resume chan struct{} }

func (b *blocking) Write(p []byte) (int, error) {
	if b.entered != nil {
		close(b.entered)
		b.entered = nil
		<-b.resume
	}
	return len(p), nil
}

func TestTwoGoroutinesOnOneWriterAreNamed(t *testing.T) {
	entered := make(chan struct{})
	out := &blocking{entered, make(chan struct{})}
	values := array.FromSlice(make([]int64, 1000))
	w := Must(writer.New(t.Context(), out, values.DType(), writer.NoCompress(), writer.BufferBytes(6)))
	first := make(chan error)
	go func() { first <- w.Write(values) }()
	<-entered
	err := w.Write(values)
	require.ErrorIs(t, err, format.ErrInvalid)
	require.ErrorContains(t, err, "one goroutine at a time")
	close(out.resume)
	require.NoError(t, <-first)
	require.ErrorContains(t, w.Close(), "one goroutine at a time", "the file would lack the second call's rows")
}

func TestNestingWorksUpToTheStatedLimit(t *testing.T) {
	const limit = 30
	for name, wrap := range map[string]func(dtype.DType) dtype.DType{
		"list":   dtype.List,
		"fixed":  func(dt dtype.DType) dtype.DType { return dtype.FixedSizeList(dt, 1) },
		"struct": func(dt dtype.DType) dtype.DType { return dtype.Struct(dtype.Field{Name: "f", DType: dt}) },
		"map":    func(dt dtype.DType) dtype.DType { return Must(dtype.Map(dtype.UTF8(), dt, false)) },
	} {
		value := Must(scalar.UTF8("innermost"))
		for range limit {
			dt := wrap(value.DType()).AsNullable()
			if name == "map" {
				entry := Must(scalar.Composite(dt.Elem(), Must(scalar.UTF8("k")), value))
				value = Must(scalar.Wrap(dt, Must(scalar.Composite(dt.Storage(), entry))))
			} else {
				value = Must(scalar.Composite(dt, value))
			}
		}
		table := Must(array.Table(array.Child{Name: "c", Array: FromScalars(t, value.DType(), []scalar.Scalar{value, scalar.Null(value.DType()), value})}))
		RequireSame(t, table, Read(t, Open(t, Write(t, table))))
		_, err := writer.New(t.Context(), nil, dtype.Struct(dtype.Field{Name: "c", DType: wrap(value.DType())}))
		require.ErrorIs(t, err, format.ErrLimit, name)
		require.ErrorContains(t, err, fmt.Sprint(limit), name)
	}
}

func TestDictionariesAreSharedWhateverTheFirstZoneIs(t *testing.T) {
	const distinct, rows = 20_000, 300_000
	random := rand.New(rand.NewPCG(1, 2))
	urls := make([]string, distinct)
	for i := range urls {
		urls[i] = fmt.Sprintf("https://example.com/%x", random.Uint64())
	}
	for name, opening := range map[string]func() string{
		"like the rest": func() string { return OneOf(random, urls...) },
		"constant":      func() string { return "none" },
		"distinct":      func() string { return fmt.Sprintf("%x", random.Uint32()) },
	} {
		values := make([]string, rows)
		for i := range values {
			if values[i] = OneOf(random, urls...); i < 8192 {
				values[i] = opening()
			}
		}
		column := Must(writer.Column(t.Context(), values))
		file := Write(t, Must(array.Table(array.Child{Name: "url", Array: column})))
		require.True(t, slices.Equal(values, Must(reader.Column[string](t.Context(), Open(t, file), "url"))), name)
		// Two bytes a row for the codes, and the random half of each value once.
		assert.Less(t, len(file), 2*rows+18*distinct+20*8192, name)
	}
}
