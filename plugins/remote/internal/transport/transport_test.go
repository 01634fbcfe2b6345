package transport

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/vortex/vortex/internal/test/testkit"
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
