package remote

import (
	"errors"
	"math"
	"slices"
	"strings"
	"sync"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/plugins/internal/trial"
	"github.com/vortex/vortex/plugins/remote/internal/pb"
	"github.com/vortex/vortex/plugins/remote/internal/transport"
	"github.com/vortex/vortex/registry"
)

// server answers the protocol's calls with a plugin of this process.
type server struct {
	registry    *registry.Registry
	description *pb.Description
	targets     sync.Map // by the enabled IDs, joined
}

func newServer(p registry.Plugin) (*server, error) {
	if len(p.LayoutReaders)+len(p.LayoutWriters)+len(p.ExtTypes) > 0 {
		return nil, format.Unsupportedf("plugin %s has layouts or extension types, which work only in the host's process", p.Name)
	}
	s := &server{registry: plugins.Default(), description: &pb.Description{Name: p.Name}}
	if err := s.registry.Replace(p); err != nil {
		return nil, err
	}
	d := s.description
	for _, r := range p.Readers {
		d.Reads = append(d.Reads, string(r.ID))
	}
	for _, w := range p.Writers {
		d.Writes = append(d.Writes, convert[string](w.IDs)...)
	}
	for _, scheme := range p.Schemes {
		d.Writes = append(d.Writes, convert[string](scheme.IDs)...)
		d.Schemes = append(d.Schemes, &pb.Scheme{
			Name: scheme.Name, Needs: convert[string](scheme.IDs), Dtypes: s.accepted(scheme),
			Compact: scheme.Compact, Estimates: scheme.Estimate != nil,
		})
	}
	for _, e := range p.Editions {
		d.Editions = append(d.Editions, &pb.Edition{Name: e.Name, Ids: convert[string](e.Arrays)})
	}
	slices.Sort(d.Writes)
	d.Writes = slices.Compact(d.Writes)
	return s, nil
}

// accepted names the dtypes of a scheme, by trying it on some of each kind.
func (s *server) accepted(scheme registry.Scheme) (names []string) {
	for _, dt := range trial.DTypes(s.registry) {
		if (scheme.Accepts(dt) || scheme.Accepts(dt.AsNullable())) && !slices.Contains(names, nameOf(dt)) {
			names = append(names, nameOf(dt))
		}
	}
	return names
}

// target returns one that permits exactly the given IDs.
func (s *server) target(enabled []string) (*registry.Target, error) {
	key := strings.Join(enabled, " ")
	if known, ok := s.targets.Load(key); ok {
		return known.(*registry.Target), nil
	}
	const edition = "host"
	r, err := registry.New(registry.Plugin{Name: edition, Editions: []format.Edition{{Name: edition, Arrays: convert[format.WireID](enabled)}}})
	if err != nil {
		return nil, err
	}
	for _, p := range s.registry.Plugins() {
		p.Editions = nil
		if err := r.Replace(p); err != nil {
			return nil, err
		}
	}
	target, err := r.Target(edition)
	if err == nil {
		s.targets.Store(key, target)
	}
	return target, err
}

func receive(x *array.Exec, stream grpc.ServerStream, m proto.Message) error {
	var frame transport.Frame
	if err := stream.RecvMsg(&frame); err != nil {
		return err
	}
	return frame.Parse(x, m)
}

// limited returns an Exec for the plugin's own work, under the host's limit. It holds x.
func limited(x *array.Exec, maxBytes uint64) *array.Exec {
	limit := int(min(maxBytes, math.MaxInt))
	work := array.NewExec(x.Context(), format.Limits{MaxBatchBytes: limit, MaxInflatedBytes: limit})
	work.Hold(x)
	return work
}

func (s *server) describe(x *array.Exec, stream grpc.ServerStream) error {
	if err := receive(x, stream, &pb.DescribeRequest{}); err != nil {
		return err
	}
	return stream.SendMsg(s.description)
}

// withInput receives a scheme's input, and sends what answer makes of it. If the scheme does not accept it, the reply is declined.
func (s *server) withInput(x *array.Exec, stream grpc.ServerStream, declined proto.Message,
	answer func(*array.Exec, registry.Scheme, *registry.Input) (proto.Message, error),
) error {
	request := &pb.Input{}
	if err := receive(x, stream, request); err != nil {
		return err
	}
	scheme, err := s.registry.Scheme(request.GetScheme())
	if err != nil {
		return err
	}
	dt, err := transport.ReadType(s.registry, request.GetValues())
	if err != nil {
		return err
	}
	if !scheme.Accepts(dt) {
		return stream.SendMsg(declined)
	}
	in := &registry.Input{IsSample: request.GetSample(), Compact: request.GetCompact(), State: new(any)}
	if in.Array, err = transport.ReadValues(x, request.GetValues(), dt); err != nil {
		return err
	}
	if in.Target, err = s.target(request.GetEnabled()); err != nil {
		return err
	}
	work := limited(x, request.GetMaxBytes())
	defer work.Release()
	reply, err := answer(work, scheme, in)
	if err != nil {
		return err
	}
	return stream.SendMsg(transport.Lent{Message: reply, Owner: work})
}

func (s *server) estimate(x *array.Exec, stream grpc.ServerStream) error {
	skip := &pb.EstimateReply{Answer: &pb.EstimateReply_Skip{Skip: true}}
	return s.withInput(x, stream, skip, func(x *array.Exec, scheme registry.Scheme, in *registry.Input) (proto.Message, error) {
		switch size, err := scheme.Estimate(x, in); size {
		case registry.Skip:
			return skip, err
		case registry.Sample:
			return &pb.EstimateReply{}, err
		default:
			return &pb.EstimateReply{Answer: &pb.EstimateReply_Bytes{Bytes: uint64(size)}}, err
		}
	})
}

func (s *server) encode(x *array.Exec, stream grpc.ServerStream) error {
	return s.withInput(x, stream, &pb.EncodeReply{}, func(x *array.Exec, scheme registry.Scheme, in *registry.Input) (proto.Message, error) {
		reply := &pb.EncodeReply{}
		a, err := scheme.Encode(x, in)
		if a == nil || err != nil {
			return reply, err
		}
		parts, err := s.parts(x, in.Target, a)
		if err != nil {
			return nil, err
		}
		reply.Node = toNode(parts)
		for _, child := range parts.Children {
			if child.Array == nil {
				continue
			}
			values, err := transport.WriteValues(x, child.Array)
			if err != nil {
				return nil, err
			}
			reply.Children = append(reply.Children, &pb.Child{Keep: child.Keep, Skip: child.Skip, Values: values})
		}
		return reply, nil
	})
}

// parts returns the node of a. One that needs another edition is left for the host to refuse, which can name that edition.
func (s *server) parts(x *array.Exec, target *registry.Target, a array.Array) (*wire.Parts, error) {
	parts, err := target.Parts(x, a)
	if !errors.Is(err, format.ErrEdition) {
		return parts, err
	}
	if target, err = s.target(s.description.GetWrites()); err != nil {
		return nil, err
	}
	return target.Parts(x, a)
}

func (s *server) decode(x *array.Exec, stream grpc.ServerStream) error {
	request := &pb.DecodeRequest{}
	if err := receive(x, stream, request); err != nil {
		return err
	}
	stored := request.GetStored()
	dt, err := transport.ReadType(s.registry, stored.GetType())
	if err != nil {
		return err
	}
	parts := fromNode(stored.GetNode())
	tree := &wire.Tree{ID: parts.ID, Metadata: parts.Metadata, Buffers: parts.Buffers}
	for i := range int(stored.GetChildren()) {
		tree.Children = append(tree.Children, &wire.Tree{ID: atHost, Metadata: wire.Message{}.Count(1, i)})
	}
	work := limited(x, stored.GetMaxBytes())
	defer work.Release()
	a, err := wire.Read(work, hostChildren{s.registry, stream}, tree, dt, int(stored.GetLength()))
	if err != nil {
		return err
	}
	values, err := transport.WriteValues(work, a)
	if err != nil {
		return format.Stored(err)
	}
	return stream.SendMsg(transport.Lent{Message: &pb.DecodeReply{Step: &pb.DecodeReply_Values{Values: values}}, Owner: work})
}

// atHost is the ID of a node that stands for a child. Its metadata is the child's position.
const atHost format.WireID = "child at the host"

// hostChildren is a [wire.Resolver] that reads children by asking the host for them.
type hostChildren struct {
	registry *registry.Registry
	stream   grpc.ServerStream
}

func (h hostChildren) ArrayReader(id format.WireID) (wire.ReadFunc, error) {
	if id == atHost {
		return h.read, nil
	}
	return h.registry.ArrayReader(id)
}

func (h hostChildren) read(x *array.Exec, n *wire.Node) (array.Array, error) {
	arrowType, err := transport.WriteType(n.DType)
	if err != nil {
		return nil, err
	}
	need := &pb.Need{Index: uint32(n.Fields().Count(1)), Type: arrowType, Length: uint64(n.Len)}
	if err := h.stream.SendMsg(&pb.DecodeReply{Step: &pb.DecodeReply_Need{Need: need}}); err != nil {
		return nil, err
	}
	answer := &pb.DecodeRequest{}
	if err := receive(x, h.stream, answer); err != nil {
		return nil, err
	}
	return transport.ReadValues(x, answer.GetChild(), n.DType)
}
