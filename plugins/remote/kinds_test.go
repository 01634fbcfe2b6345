//go:build unix

package remote

import (
	"bytes"
	"context"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/vortex/vortex/examples/ipv4"
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/test/nodetest"
	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/internal/values/textform"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/plugins/exttype/temporal"
	"github.com/vortex/vortex/plugins/remote/internal/pb"
	"github.com/vortex/vortex/plugins/remote/internal/transport"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/registry"
	"github.com/vortex/vortex/writer"
)

// kindsPlugin has a type with a function, a type with metadata and a check, and a format.
func kindsPlugin() registry.Plugin {
	p := ipv4.Plugin()
	for _, t := range temporal.Plugin().ExtTypes {
		if t.ID == temporal.TimeID {
			p.ExtTypes = append(p.ExtTypes, t)
		}
	}
	p.FormatReaders = []registry.FormatReader{{Name: "words", Read: readWords}, {Name: "tail", Read: readTail}}
	p.FormatWriters = []registry.FormatWriter{{Name: "words", Write: writeWords}}
	return p
}

// readWords reads little-endian u64, in batches of 100,000.
func readWords(_ context.Context, in registry.FormatInput) (*registry.Contents, error) {
	r, err := in.Open()
	in.Note("reading " + in.Name)
	batches := untilNil(func() (array.Array, error) {
		data, err := io.ReadAll(io.LimitReader(r, 800_000))
		switch {
		case err != nil || len(data) == 0:
			return nil, err
		case len(data)%8 != 0:
			return nil, format.Corruptf("half a word")
		}
		return array.NewFixed(dtype.U64.DType(), data, array.Validity{})
	})
	return &registry.Contents{DType: dtype.U64.DType(), Batches: batches, Metadata: map[string][]byte{"unit": []byte("word")}}, err
}

// readTail reads the last word, at random.
func readTail(ctx context.Context, in registry.FormatInput) (*registry.Contents, error) {
	section, err := in.Section()
	if err != nil {
		return nil, err
	}
	in.Open = func() (io.Reader, error) { return io.NewSectionReader(section, section.Size()-8, 8), nil }
	return readWords(ctx, in)
}

func writeWords(ctx context.Context, out registry.FormatOutput, contents *registry.Contents) error {
	out.Note(string(contents.Metadata["unit"]))
	for batch, err := range contents.Batches {
		if err != nil {
			return err
		}
		words, err := array.As[array.Fixed](array.NewExec(ctx, format.Limits{}), batch, array.All(batch))
		if err == nil {
			_, err = out.Write(words.Data())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func TestServedTypesAndFunctions(t *testing.T) {
	t.Parallel()
	served := startProgram(t, []string{"kinds"}).Plugin()
	r := plugins.Default()
	require.NoError(t, r.Replace(served))
	dt, known, err := r.NamedType("ipv4")
	require.True(t, known && err == nil, err)
	texts := FromScalars(t, dtype.UTF8().AsNullable(), []scalar.Scalar{Must(scalar.UTF8("10.0.0.1")), scalar.Null(dtype.UTF8()), Must(scalar.UTF8("8.8.8.8"))})
	addresses := Must(textform.Parse(Exec(t), dt, texts))
	assert.Equal(t, []string{"167772161", "null", "134744072"}, Strings(t, addresses.Storage()))
	RequireSame(t, texts, Must(textform.Print(Exec(t), addresses)))
	_, err = scalar.Parse(dt, "10.0.0")
	require.ErrorIs(t, err, format.ErrInvalid)
	assert.ErrorContains(t, err, "write it as 192.0.2.1")

	stored := Write(t, Must(array.Table(array.Child{Name: "a", Array: addresses})), writer.Registry(r), writer.Editions("net"))
	for filter, want := range map[string]string{"is_private(a)": "{a: 10.0.0.1}", "a < '9.0.0.0'": "{a: 8.8.8.8}"} {
		assert.Equal(t, []string{want}, Strings(t, Read(t, Open(t, stored, reader.Registry(r)), reader.Where(Must(expr.Parse(filter))))))
	}

	clock := Must(r.ResolveType(dtype.Opaque(temporal.TimeID, []byte{byte(temporal.Seconds)}, dtype.I32.DType())))
	assert.Equal(t, "01:00:00", Must(scalar.Wrap(clock, scalar.Of[int32](3600))).String())
	_, err = array.Wrap(Exec(t), clock, array.FromSlice([]int32{1, 90_000}))
	assert.ErrorContains(t, err, "not within a day")
	_, err = r.ResolveType(dtype.Opaque(temporal.TimeID, []byte{9}, dtype.I32.DType()))
	assert.ErrorIs(t, err, format.ErrCorrupt)
}

func TestServedFormats(t *testing.T) {
	t.Parallel()
	served, r := startProgram(t, []string{"kinds"}).Plugin(), plugins.Default()
	data := array.FromSlice(nodetest.Generate(350_000, func(_ int, r *rand.Rand) uint64 { return r.Uint64() })).Data()
	var notes []string
	rewrite := func(with registry.FormatReader, data []byte) ([]byte, error) {
		in := r.InputOf(data)
		in.Name, in.Note = "in", func(note string) { notes = append(notes, note) }
		contents := Must(with.Read(t.Context(), in))
		defer contents.Close()
		var out bytes.Buffer
		err := served.FormatWriters[0].Write(t.Context(), registry.FormatOutput{Writer: &out, Note: in.Note}, contents)
		return out.Bytes(), err
	}
	assert.True(t, bytes.Equal(data, Must(rewrite(served.FormatReaders[0], data))))
	assert.Equal(t, []string{"reading in", "word"}, notes)
	assert.Equal(t, data[len(data)-8:], Must(rewrite(served.FormatReaders[1], data)))
	assert.Empty(t, Must(rewrite(served.FormatReaders[0], nil)))
	_, err := rewrite(served.FormatReaders[0], data[1:])
	require.ErrorIs(t, err, format.ErrCorrupt)
	assert.ErrorContains(t, err, "half a word")
}

// traffic notes the largest message of values that passes either way.
type traffic struct {
	exchange
	largest *int
}

func (e traffic) ask(x *array.Exec, request any, reply proto.Message) error {
	if lent, ok := request.(transport.Lent); ok {
		*e.largest = max(*e.largest, proto.Size(lent.Message))
	}
	err := e.exchange.ask(x, request, reply)
	*e.largest = max(*e.largest, proto.Size(reply))
	return err
}

func TestATakeMovesOnlyItsRows(t *testing.T) {
	t.Parallel()
	p, largest := startProgram(t, []string{"builtin", "zigzag"}), 0
	p.client.open = func(x *array.Exec, method string) (exchange, error) {
		e, err := p.open(x, method)
		return traffic{e, &largest}, err
	}
	values := nodetest.Generate(100_000, func(_ int, r *rand.Rand) int64 { return r.Int64N(2000) - 1000 })
	stored := Write(t, Must(array.Table(array.Child{Name: "n", Array: array.FromSlice(values)})), writer.Scheme("n", "zigzag"))
	r := plugins.Default()
	require.NoError(t, r.Replace(p.Plugin()))
	got := Must(reader.Column[int64](t.Context(), Open(t, stored, reader.Registry(r)), "n", reader.Take(5, 70_000), reader.Concurrency(1)))
	assert.Equal(t, []int64{values[5], values[70_000]}, got)
	assert.Positive(t, largest)
	assert.Less(t, largest, 1000)
}

func TestAProgramCanAskForPlainStrings(t *testing.T) {
	texts := FromScalars(t, dtype.UTF8(), []scalar.Scalar{Must(scalar.UTF8("ab")), Must(scalar.UTF8("cd"))})
	for _, plain := range []bool{false, true} {
		c := &client{description: &pb.Description{PlainStrings: plain}}
		const view = "\x02\x00\x00\x00cd"
		assert.Equal(t, !plain, bytes.Contains(Must(c.style().WriteValues(Exec(t), texts)), []byte(view)))
	}
}

// BenchmarkTake takes one row of a chunk of 4 MiB through a served encoding that can reach rows:
// one whose bytes are in a child, and one whose bytes are its own.
func BenchmarkTake(b *testing.B) {
	values := nodetest.Generate(2_000_000, func(_ int, r *rand.Rand) int64 { return r.Int64N(1 << 20) })
	for _, name := range []string{"zigzag", "bitpacked"} {
		r := plugins.Default()
		require.NoError(b, r.Replace(startProgram(b, []string{"builtin", name}).Plugin()))
		stored := Write(b, Must(array.Table(array.Child{Name: "n", Array: array.FromSlice(values)})), writer.Scheme("n", name))
		b.Run(name, func(b *testing.B) {
			file := Open(b, stored, reader.Registry(r))
			for b.Loop() {
				Read(b, file, reader.Take(1_000_000))
			}
		})
	}
}
