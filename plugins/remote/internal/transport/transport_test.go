package transport

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	arrowarray "github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/bridge/arrowconv"
	"github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/plugins/remote/internal/pb"
)

func TestCodecAgreesWithProtobuf(t *testing.T) {
	testkit.Seeded(t, 50, func(t *testing.T, r *rand.Rand) {
		data := func() []byte { return bytes.Repeat([]byte{byte(r.Uint32())}, testkit.OneOf(r, 0, 5, 40_000)) }
		want := &pb.EncodeReply{Node: &pb.Node{Id: "id", Metadata: data()}}
		for range r.IntN(4) {
			want.Node.Buffers = append(want.Node.Buffers, &pb.Buffer{Align: r.Uint32N(2), Data: data()})
			want.Children = append(want.Children, &pb.Child{Keep: r.IntN(2) == 0, Skip: []string{"a", "b"}, Values: data()})
		}
		x, theirs, ours := testkit.Exec(t), &pb.EncodeReply{}, &pb.EncodeReply{}
		require.NoError(t, proto.Unmarshal(testkit.Must(newCodec().Marshal(Lent{want, x})).Materialize(), theirs))
		frame := FrameOf(testkit.Must(proto.Marshal(want)))
		require.NoError(t, frame.Parse(x, ours))
		assert.True(t, proto.Equal(want, theirs) && proto.Equal(want, ours))
	})
}

func TestLentMemoryLastsUntilItIsSent(t *testing.T) {
	x := testkit.Exec(t)
	values := testkit.Must(x.Alloc(1<<20, 1))
	pieces := testkit.Must(newCodec().Marshal(Lent{&pb.Input{Values: values}, x}))
	x.Release()
	assert.Equal(t, len(values), x.Reserved())
	pieces.Free()
	assert.NotEqual(t, len(values), x.Reserved())
}

func TestValuesComeBack(t *testing.T) {
	r := plugins.Default()
	testkit.Seeded(t, 100, func(t *testing.T, rng *rand.Rand) {
		x, dt := testkit.Exec(t), testkit.RandomDType(rng, 3)
		a := testkit.FromScalars(t, dt, testkit.RandomValues(rng, dt, 40))
		a = array.Select(a, testkit.RandomRows(rng, a.Len()))
		stream := testkit.Must(WriteValues(x, a))
		assert.Equal(t, dt.String(), testkit.Must(ReadType(r, stream)).String())
		testkit.RequireSame(t, a, testkit.Must(ReadValues(x, stream, dt)))
	})
}

func streamOf(t *testing.T, batches [][]int32, opts ...ipc.Option) []byte {
	var stream bytes.Buffer
	schema := testkit.Must(schemaOf(dtype.I32.DType()))
	w := ipc.NewWriter(&stream, append(opts, ipc.WithSchema(schema))...)
	for _, batch := range batches {
		column := testkit.Must(arrowconv.Export(testkit.Exec(t), array.FromSlice(batch), arrow.PrimitiveTypes.Int32))
		require.NoError(t, w.Write(arrowarray.NewRecordBatch(schema, []arrow.Array{column}, int64(len(batch)))))
	}
	require.NoError(t, w.Close())
	return stream.Bytes()
}

func TestBatchesAreJoined(t *testing.T) {
	got, err := ReadValues(testkit.Exec(t), streamOf(t, [][]int32{{1, 2}, {}, {3}}), dtype.I32.DType())
	require.NoError(t, err)
	testkit.RequireSame(t, array.FromSlice([]int32{1, 2, 3}), got)
}

func TestCompressionIsRefused(t *testing.T) {
	_, err := ReadValues(testkit.Exec(t), streamOf(t, [][]int32{{1}}, ipc.WithZstd()), dtype.I32.DType())
	assert.ErrorContains(t, err, "compressed")
}

// Unchecked, the first of these counts to reach arrow-go ends the process for want of memory.
func TestHugeCountsAreRefused(t *testing.T) {
	dt := dtype.Struct(dtype.Field{Name: "text", DType: dtype.List(dtype.UTF8())})
	stream := testkit.Must(WriteValues(testkit.Exec(t), testkit.FromScalars(t, dt, testkit.RandomValues(rand.New(rand.NewPCG(1, 1)), dt, 3))))
	var reasons []string
	for at := 0; at < len(stream); at += 4 {
		for _, count := range []string{"\xff\xff\xff\x7f", "\xfc\xff\xff\xff", "\x00\x00\x00\x00"} {
			damaged := slices.Clone(stream)
			copy(damaged[at:], count)
			if _, err := ReadValues(testkit.Exec(t), damaged, dt); err != nil {
				reasons = append(reasons, err.Error())
			}
		}
	}
	assert.Contains(t, reasons, "an Arrow header claims more than it holds")
}
