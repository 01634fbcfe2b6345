package remote

import (
	"bytes"
	"errors"
	"io"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/file/compressor"
	"github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/plugins/internal/arrowipc"
	"github.com/vortex/vortex/plugins/internal/foreign"
	"github.com/vortex/vortex/plugins/internal/trial"
	"github.com/vortex/vortex/plugins/remote/internal/pb"
	"github.com/vortex/vortex/plugins/remote/internal/transport"
	"github.com/vortex/vortex/registry"
)

// script is a program that gives one reply to everything.
type script struct {
	x     *array.Exec
	reply []byte
}

func (script) end() {}

func (s script) ask(_ *array.Exec, _ any, reply proto.Message) error {
	frame := transport.FrameOf(s.reply)
	return foreign.BadReply("script", "it", frame.Parse(s.x, reply))
}

func scriptDescription() *pb.Description {
	ids := []string{"test.script"}
	return &pb.Description{
		Name: "script", Reads: ids, Writes: ids, Editions: []*pb.Edition{{Name: "script2026.01.0", Ids: ids}},
		Schemes: []*pb.Scheme{{Name: "script", Needs: ids, Dtypes: []string{"i32"}, Estimates: true}},
	}
}

func scripted(reply []byte) *registry.Registry {
	p := &client{path: "script", description: scriptDescription(), open: func(x *array.Exec, _ string) (exchange, error) {
		return script{x, reply}, nil
	}}
	r := builtIn().Clone()
	if err := r.Register(p.plugin(false)); err != nil {
		panic(err)
	}
	return r
}

const scriptRows = 20

var i32 = dtype.I32.DType()

// decodeWith reads a node that has one child, of non-nullable i32s.
func decodeWith(x *array.Exec, reply []byte, dt dtype.DType) (array.Array, error) {
	child := &wire.Tree{ID: "vortex.constant", Buffers: []wire.Buffer{{Bytes: wire.EncodeScalar(scalar.Of[int32](1))}}}
	a := testkit.Must(wire.Read(x, scripted(reply), &wire.Tree{ID: "test.script", Children: []*wire.Tree{child}}, dt, scriptRows))
	return array.DecodeAll(x, a)
}

func encodeWith(x *array.Exec, reply []byte) (*wire.Tree, error) {
	r := scripted(reply)
	scheme := testkit.Must(r.Scheme("script"))
	return compressor.New(testkit.Must(r.Target("script")), false).Compress(x, array.FromSlice(make([]int32, scriptRows)), compressor.Options{Forced: &scheme})
}

func ipcOf(tb testing.TB, a array.Array) []byte {
	return testkit.Must(arrowipc.Style{}.WriteValues(testkit.Exec(tb), a))
}

func valuesReply(stream []byte) []byte {
	return testkit.Must(proto.Marshal(&pb.DecodeReply{Step: &pb.DecodeReply_Values{Values: stream}}))
}

func needReply(index uint32, arrowType []byte, length uint64) []byte {
	return testkit.Must(proto.Marshal(&pb.DecodeReply{Step: &pb.DecodeReply_Need{Need: &pb.Need{Index: index, Type: arrowType, Length: length}}}))
}

func nodeReply(node *pb.Node, children ...*pb.Child) []byte {
	return testkit.Must(proto.Marshal(&pb.EncodeReply{Node: node, Children: children}))
}

func TestBadRepliesToDecode(t *testing.T) {
	good, arrowType := ipcOf(t, array.FromSlice(make([]int32, scriptRows))), testkit.Must(arrowipc.Style{}.WriteType(i32))
	_, err := decodeWith(testkit.Exec(t), valuesReply(good), i32)
	require.NoError(t, err)

	nulls := testkit.FromScalars(t, i32.AsNullable(), slices.Repeat([]scalar.Scalar{scalar.Null(i32)}, scriptRows))
	for says, reply := range map[string][]byte{
		"not protobuf":                   {0xff},
		"more than 65536 fields":         bytes.Repeat([]byte{0x78, 0}, 1<<17),
		"has no schema":                  {},
		"not an Arrow IPC stream":        valuesReply([]byte("some other thing")),
		"cut short":                      valuesReply(good[:len(good)-20]),
		"0 values where 20 are expected": valuesReply(arrowType),
		"3 values where 20 are expected": valuesReply(ipcOf(t, array.FromSlice(make([]int32, 3)))),
		"f32 does not match i32":         valuesReply(ipcOf(t, array.FromSlice(make([]float32, scriptRows)))),
		"non-nullable":                   valuesReply(ipcOf(t, nulls)),
		"child 1 of 1":                   needReply(1, arrowType, 1),
		"a child more than 3 times":      needReply(0, arrowType, 1),
	} {
		_, err := decodeWith(testkit.Exec(t), reply, i32)
		require.ErrorIs(t, err, format.ErrPlugin, says)
		assert.ErrorContains(t, err, says)
	}

	notText := bytes.Replace(ipcOf(t, testkit.FromScalars(t, dtype.UTF8(),
		slices.Repeat([]scalar.Scalar{testkit.Must(scalar.UTF8("text"))}, scriptRows))), []byte("text"), []byte("te\xfft"), 1)
	_, err = decodeWith(testkit.Exec(t), valuesReply(notText), dtype.UTF8())
	require.ErrorIs(t, err, format.ErrPlugin)
	assert.ErrorContains(t, err, "UTF-8")

	_, err = decodeWith(testkit.Exec(t), needReply(0, arrowType, math.MaxUint64), i32)
	require.ErrorIs(t, err, format.ErrLimit)
}

func TestBadRepliesToEncode(t *testing.T) {
	node := &pb.Node{Id: "test.script"}
	_, err := encodeWith(testkit.Exec(t), nodeReply(node))
	require.NoError(t, err)
	for says, reply := range map[string][]byte{
		"not one that it says it writes": nodeReply(&pb.Node{Id: "vortex.primitive"}),
		"aligned to 3":                   nodeReply(&pb.Node{Id: "test.script", Buffers: []*pb.Buffer{{Align: 3}}}),
		"child 0":                        nodeReply(node, &pb.Child{Values: []byte("some other thing")}),
	} {
		_, err := encodeWith(testkit.Exec(t), reply)
		require.ErrorIs(t, err, format.ErrPlugin, says)
		assert.ErrorContains(t, err, says)
	}
}

func TestEstimates(t *testing.T) {
	for want, reply := range map[int]*pb.EstimateReply{
		registry.Sample: {},
		registry.Skip:   {Answer: &pb.EstimateReply_Skip{Skip: true}},
		0:               {Answer: &pb.EstimateReply_Bytes{}},
		math.MaxInt / 4: {Answer: &pb.EstimateReply_Bytes{Bytes: math.MaxUint64}},
	} {
		r := scripted(testkit.Must(proto.Marshal(reply)))
		in := &registry.Input{Array: array.FromSlice([]int32{1}), Target: testkit.Must(r.Target())}
		assert.Equal(t, want, testkit.Must(testkit.Must(r.Scheme("script")).Estimate(testkit.Exec(t), in)))
	}
}

func TestBadDescriptions(t *testing.T) {
	require.NoError(t, checkDescription(scriptDescription()))
	for says, spoil := range map[string]func(*pb.Description){
		`the name ""`:           func(d *pb.Description) { d.Name = "" },
		`the name "two\nlines"`: func(d *pb.Description) { d.Reads = []string{"two\nlines"} },
		`unknown dtype "float"`: func(d *pb.Description) { d.Schemes[0].Dtypes = []string{"float"} },
		"writes no ID":          func(d *pb.Description) { d.Writes = nil },
		"the family core":       func(d *pb.Description) { d.Editions[0].Name = "core2099.01.0" },
	} {
		d := scriptDescription()
		spoil(d)
		assert.ErrorContains(t, checkDescription(d), says)
	}
}

// FuzzReplies takes its input as the reply to each method. What is accepted must be safe to use.
func FuzzReplies(f *testing.F) {
	dtypes := trial.DTypes(plugins.Default())
	for i, dt := range dtypes {
		for recipe := range trial.Recipes(dt, 0) {
			if recipe.Len = scriptRows; !recipe.DType.Nullable() {
				continue
			}
			stream := ipcOf(f, testkit.Must(recipe.Make(testkit.Exec(f))))
			f.Add(valuesReply(stream), uint8(i))
			f.Add(nodeReply(&pb.Node{Id: "test.script", Buffers: []*pb.Buffer{{Data: []byte{1}}}}, &pb.Child{Values: stream}), uint8(i))
			f.Add(needReply(0, testkit.Must(arrowipc.Style{}.WriteType(dt)), scriptRows), uint8(i))
			break
		}
	}
	f.Add(testkit.Must(proto.Marshal(scriptDescription())), uint8(0))
	f.Fuzz(func(t *testing.T, reply []byte, choice uint8) {
		x := array.NewExec(t.Context(), trial.Limits())
		if a, err := decodeWith(x, reply, dtypes[int(choice)%len(dtypes)].AsNullable()); err == nil {
			require.NoError(t, trial.Exercise(x, a))
		} else {
			requireKnownKind(t, err)
		}
		if _, err := encodeWith(x.Fork(), reply); err != nil {
			requireKnownKind(t, err)
		}
		if d := new(pb.Description); (script{x, reply}).ask(x, nil, d) == nil && checkDescription(d) == nil {
			_, _ = registry.New((&client{description: d}).plugin(false))
		}
	})
}

func requireKnownKind(t *testing.T, err error) {
	kinds := []error{format.ErrPlugin, format.ErrCorrupt, format.ErrLimit, format.ErrUnsupported, format.ErrEdition, format.ErrInvalid}
	require.True(t, slices.ContainsFunc(kinds, func(kind error) bool { return errors.Is(err, kind) }), err)
	require.NotErrorIs(t, err, io.EOF)
}
