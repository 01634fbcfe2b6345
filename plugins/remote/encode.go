package remote

import (
	"fmt"
	"math"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/plugins/remote/internal/pb"
	"github.com/vortex/vortex/plugins/remote/internal/transport"
	"github.com/vortex/vortex/registry"
)

func (p *proxy) scheme(s *pb.Scheme) registry.Scheme {
	scheme := registry.Scheme{
		Name: s.GetName(), IDs: convert[format.WireID](s.GetNeeds()), Compact: s.GetCompact(),
		Accepts: func(dt dtype.DType) bool { return slices.Contains(s.GetDtypes(), nameOf(dt)) },
		Encode:  func(x *array.Exec, in *registry.Input) (array.Array, error) { return p.encode(x, s.GetName(), in) },
	}
	if s.GetEstimates() {
		scheme.Estimate = func(x *array.Exec, in *registry.Input) (int, error) { return p.estimate(x, s.GetName(), in) }
	}
	return scheme
}

// offer makes a call whose request is the input of a scheme.
func (p *proxy) offer(x *array.Exec, method, scheme string, in *registry.Input, reply proto.Message) error {
	scratch := x.Fork()
	defer scratch.Release()
	values, err := transport.WriteValues(scratch, in.Array)
	if err != nil {
		return err
	}
	request := &pb.Input{
		Scheme: scheme, Sample: in.IsSample, Compact: in.Compact, MaxBytes: uint64(x.Limits().MaxBatchBytes), Values: values,
	}
	for _, id := range p.description.GetWrites() {
		if in.Target.Permits(format.WireID(id)) {
			request.Enabled = append(request.Enabled, id)
		}
	}
	return once(x, p.open, method, transport.Lent{Message: request, Owner: scratch}, reply)
}

func (p *proxy) estimate(x *array.Exec, scheme string, in *registry.Input) (int, error) {
	reply := &pb.EstimateReply{}
	if err := p.offer(x, "Estimate", scheme, in, reply); err != nil || reply.GetSkip() {
		return registry.Skip, err
	}
	if size, ok := reply.GetAnswer().(*pb.EstimateReply_Bytes); ok {
		return int(min(size.Bytes, math.MaxInt/4)), nil
	}
	return registry.Sample, nil
}

func (p *proxy) encode(x *array.Exec, scheme string, in *registry.Input) (array.Array, error) {
	reply := &pb.EncodeReply{}
	if err := p.offer(x, "Encode", scheme, in, reply); err != nil || reply.GetNode() == nil {
		return nil, err
	}
	parts, err := p.partsOf(x, reply)
	if err != nil {
		return nil, badReply(p.path, "Encode", err)
	}
	a := &encoded{array.NewBase(in.Array.DType(), in.Array.Len()), p, parts, in.Array}
	if p.readBack && !in.IsSample && slices.Contains(p.description.GetReads(), string(parts.ID)) {
		err = p.checkReadBack(x, a)
	}
	return a, err
}

func (p *proxy) partsOf(x *array.Exec, reply *pb.EncodeReply) (wire.Parts, error) {
	parts := fromNode(reply.GetNode())
	if !slices.Contains(p.description.GetWrites(), string(parts.ID)) {
		return parts, fmt.Errorf("the ID %.140q is not one that it says it writes", parts.ID)
	}
	for _, b := range parts.Buffers {
		if !slices.Contains([]int{0, 1, 2, 4, 8, 16}, b.Align) {
			return parts, fmt.Errorf("a buffer is aligned to %d", b.Align)
		}
	}
	for i, child := range reply.GetChildren() {
		var values array.Array
		dt, err := transport.ReadType(builtIn(), child.GetValues())
		if err == nil {
			values, err = transport.ReadValues(x, child.GetValues(), dt)
		}
		if err != nil {
			return parts, fmt.Errorf("child %d: %w", i, err)
		}
		parts.Children = append(parts.Children, wire.Child{Array: values, Keep: child.GetKeep(), Skip: child.GetSkip()})
	}
	return parts, nil
}
