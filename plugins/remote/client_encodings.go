package remote

import (
	"cmp"
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/plugins/internal/arrowipc"
	"github.com/vortex/vortex/plugins/internal/foreign"
	"github.com/vortex/vortex/plugins/remote/internal/pb"
	"github.com/vortex/vortex/plugins/remote/internal/transport"
	"github.com/vortex/vortex/registry"
)

// offer makes a call whose request is the input of a scheme.
func (c *client) offer(x *array.Exec, method string, in *foreign.Input, reply proto.Message) error {
	return c.withValues(x, method, in.Values, func(values []byte) proto.Message {
		return &pb.Input{
			Scheme: in.Scheme, Enabled: foreign.Convert[string](in.Enabled), Sample: in.Sample, Compact: in.Compact,
			MaxBytes: uint64(x.Limits().MaxBatchBytes), Values: values,
		}
	}, reply)
}

func (c *client) Estimate(x *array.Exec, in *foreign.Input) (int, error) {
	reply := &pb.EstimateReply{}
	if err := c.offer(x, "Estimate", in, reply); err != nil || reply.GetSkip() {
		return registry.Skip, err
	}
	if size, ok := reply.GetAnswer().(*pb.EstimateReply_Bytes); ok {
		return foreign.Count(size.Bytes), nil
	}
	return registry.Sample, nil
}

func (c *client) Encode(x *array.Exec, in *foreign.Input) (*wire.Parts, error) {
	reply := &pb.EncodeReply{}
	if err := c.offer(x, "Encode", in, reply); err != nil || reply.GetNode() == nil {
		return nil, err
	}
	node := reply.GetNode()
	parts := &wire.Parts{ID: format.WireID(node.GetId()), Metadata: node.GetMetadata(), Buffers: buffersOf(node)}
	for i, child := range reply.GetChildren() {
		values, err := readValues(x, in.Target.Registry(), child.GetValues())
		if err != nil {
			return nil, c.badReply("Encode", fmt.Errorf("child %d: %w", i, err))
		}
		parts.Children = append(parts.Children, wire.Child{Array: values, Keep: child.GetKeep(), Skip: child.GetSkip()})
	}
	return parts, nil
}

func (c *client) Decode(x *array.Exec, s *foreign.Stored) (array.Array, error) {
	arrowType, err := c.style().WriteType(s.DType)
	if err != nil {
		return nil, err
	}
	// The node is not lent: it may lie in a mapped file, which can be closed while a cancelled call is still being sent.
	request := &pb.DecodeRequest{Step: &pb.DecodeRequest_Stored{Stored: &pb.Stored{
		Type: arrowType, Length: uint64(s.Len), Children: uint32(s.Children), MaxBytes: uint64(x.Limits().MaxBatchBytes),
		Node: nodeOf(s.ID, s.Metadata, s.Buffers), Rows: rowsMessage(s.Rows, s.Len),
	}}}
	var reply *pb.DecodeReply
	err = c.call(x, "Decode", func(e exchange) error {
		reply = &pb.DecodeReply{}
		err := e.ask(x, request, reply)
		for asks := (foreign.Asks{}); err == nil && reply.GetNeed() != nil; {
			reply, err = c.supply(x, e, s, asks, reply.GetNeed())
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return c.values(x, "Decode", reply.GetValues(), s.DType, s.Rows.Len())
}

// supply sends the child that the program needs, and returns its next reply.
func (c *client) supply(x *array.Exec, e exchange, s *foreign.Stored, asks foreign.Asks, asked *pb.Need) (*pb.DecodeReply, error) {
	scratch := x.Fork()
	defer scratch.Release()
	need := foreign.Need{Index: foreign.Count(uint64(asked.GetIndex())), Len: foreign.Count(asked.GetLength())}
	var typeErr, rowsErr error
	need.DType, typeErr = arrowipc.ReadType(s.Registry, asked.GetType())
	need.Rows, rowsErr = rowsOf(scratch, asked.GetRows(), need.Len)
	if err := cmp.Or(asks.Add(s, need), typeErr, rowsErr); err != nil {
		return nil, c.badReply("Decode", err)
	}
	child, err := s.Child(scratch, need)
	if err != nil {
		return nil, err
	}
	values, err := c.style().WriteValues(scratch, child)
	if err != nil {
		return nil, err
	}
	request, reply := &pb.DecodeRequest{Step: &pb.DecodeRequest_Child{Child: values}}, &pb.DecodeReply{}
	return reply, e.ask(x, transport.Lent{Message: request, Owner: scratch}, reply)
}
