package remote

import (
	"errors"
	"fmt"
	"math"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/plugins/remote/internal/pb"
	"github.com/vortex/vortex/plugins/remote/internal/transport"
)

func (p *proxy) read(x *array.Exec, n *wire.Node) (array.Array, error) {
	a := &encoded{Base: array.NewBase(n.DType, n.Len), proxy: p, parts: wire.Parts{
		ID: n.ID, Metadata: n.Metadata, Buffers: n.Buffers(), Children: make([]wire.Child, n.NumChildren()),
	}}
	var err error
	a.values, err = p.decode(x, a, func(i int, dt dtype.DType, length int) (array.Array, error) {
		a.parts.Children[i].Array = n.Child(i, dt, length)
		return a.parts.Children[i].Array, n.Err()
	})
	return a, err
}

// childFunc returns child i of a node, which exists, as length values of dt.
type childFunc func(i int, dt dtype.DType, length int) (array.Array, error)

// decode has the program turn the node of a into its values.
func (p *proxy) decode(x *array.Exec, a *encoded, child childFunc) (array.Array, error) {
	// A length that the reply could not have is refused before the program allocates for it.
	if err := x.Fork().Reserve(a.Len(), max(1, a.DType().Width())); err != nil {
		return nil, err
	}
	arrowType, err := transport.WriteType(a.DType())
	if err != nil {
		return nil, err
	}
	call, err := p.open(x, "Decode")
	if err != nil {
		return nil, err
	}
	defer call.end()
	// The node is not lent: it may lie in a mapped file, which can be closed while a cancelled call is still being sent.
	reply := &pb.DecodeReply{}
	err = call.ask(&pb.DecodeRequest{Step: &pb.DecodeRequest_Stored{Stored: &pb.Stored{
		Type: arrowType, Length: uint64(a.Len()), Children: uint32(len(a.parts.Children)),
		MaxBytes: uint64(x.Limits().MaxBatchBytes), Node: toNode(&a.parts),
	}}}, reply)
	for asked := make([]bool, len(a.parts.Children)); err == nil && reply.GetNeed() != nil; {
		reply, err = p.supply(x, call, reply.GetNeed(), asked, child)
	}
	if err != nil {
		return nil, err
	}
	values, err := transport.ReadValues(x, reply.GetValues(), a.DType())
	if err == nil && values.Len() != a.Len() {
		err = fmt.Errorf("%d values where %d are expected", values.Len(), a.Len())
	}
	return values, badReply(p.path, "Decode", err)
}

// supply sends the child that the program needs, and returns its next reply.
func (p *proxy) supply(x *array.Exec, call exchange, need *pb.Need, asked []bool, child childFunc) (*pb.DecodeReply, error) {
	dt, err := transport.ReadType(builtIn(), need.GetType())
	switch i := need.GetIndex(); {
	case uint64(i) >= uint64(len(asked)):
		err = fmt.Errorf("it asks for child %d of %d", i, len(asked))
	case asked[i]:
		err = errors.New("it asks for a child twice")
	}
	if err != nil {
		return nil, badReply(p.path, "Decode", err)
	}
	asked[need.GetIndex()] = true
	a, err := child(int(need.GetIndex()), dt, int(min(need.GetLength(), math.MaxInt/4)))
	if err != nil {
		return nil, err
	}
	scratch := x.Fork()
	defer scratch.Release()
	values, err := transport.WriteValues(scratch, a)
	if err != nil {
		return nil, err
	}
	request, reply := &pb.DecodeRequest{Step: &pb.DecodeRequest_Child{Child: values}}, &pb.DecodeReply{}
	return reply, call.ask(transport.Lent{Message: request, Owner: scratch}, reply)
}
