package remote

import (
	"cmp"
	"math"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/plugins/internal/arrowipc"
	"github.com/vortex/vortex/plugins/internal/foreign"
	"github.com/vortex/vortex/plugins/remote/internal/pb"
	"github.com/vortex/vortex/plugins/remote/internal/transport"
	"github.com/vortex/vortex/registry"
)

// server answers the protocol's calls with a plugin of this process.
type server struct {
	*foreign.Server
	description *pb.Description
}

// replyStyle needs the host to know no Arrow name.
var replyStyle = arrowipc.Style{ByID: true}

func newServer(p registry.Plugin) (*server, error) {
	encodings, err := foreign.NewServer(plugins.Default(), p)
	if err != nil {
		return nil, err
	}
	s := &server{encodings, descriptionMessage(&encodings.Description)}
	s.description.Portable = p.Portable
	for _, t := range p.ExtTypes {
		if t.Upgrade != nil {
			return nil, format.Unsupportedf("the type %s upgrades its storage, which works only in the host's process", t.ID)
		}
		s.description.Types = append(s.description.Types, string(t.ID))
	}
	for _, f := range p.Functions {
		s.description.Functions = append(s.description.Functions, f.Name)
	}
	s.describeFormats(p)
	return s, nil
}

func receive(x *array.Exec, stream grpc.ServerStream, m proto.Message) error {
	var frame transport.Frame
	if err := stream.RecvMsg(&frame); err != nil {
		return err
	}
	return frame.Parse(x, m)
}

// A method answers one call, with memory for its messages.
type method func(x *array.Exec, stream grpc.ServerStream) error

// unary returns the method of one request and one reply. The work is done under the host's limit, if the request gives one.
func unary[R any, Request interface {
	*R
	proto.Message
}](answer func(*array.Exec, Request) (proto.Message, error)) method {
	return func(x *array.Exec, stream grpc.ServerStream) error {
		request := Request(new(R))
		if err := receive(x, stream, request); err != nil {
			return err
		}
		if bounded, ok := any(request).(interface{ GetMaxBytes() uint64 }); ok {
			x = limited(x, bounded.GetMaxBytes())
			defer x.Release()
		}
		reply, err := answer(x, request)
		if err != nil {
			return err
		}
		return stream.SendMsg(transport.Lent{Message: reply, Owner: x})
	}
}

// limited returns an Exec for the plugin's own work, under the host's limit. It holds x.
func limited(x *array.Exec, maxBytes uint64) *array.Exec {
	limit := int(min(maxBytes, math.MaxInt))
	work := array.NewExec(x.Context(), format.Limits{MaxBatchBytes: limit, MaxInflatedBytes: limit})
	work.Hold(x)
	return work
}

func (s *server) input(x *array.Exec, request *pb.Input) (*foreign.Input, error) {
	values, err := readValues(x, s.Registry, request.GetValues())
	return &foreign.Input{
		Scheme: request.GetScheme(), Enabled: foreign.Convert[format.WireID](request.GetEnabled()),
		Sample: request.GetSample(), Compact: request.GetCompact(), Values: values,
	}, err
}

func (s *server) estimate(x *array.Exec, request *pb.Input) (proto.Message, error) {
	in, err := s.input(x, request)
	if err != nil {
		return nil, err
	}
	switch size, err := s.Estimate(x, in); size {
	case registry.Skip:
		return &pb.EstimateReply{Answer: &pb.EstimateReply_Skip{Skip: true}}, err
	case registry.Sample:
		return &pb.EstimateReply{}, err
	default:
		return &pb.EstimateReply{Answer: &pb.EstimateReply_Bytes{Bytes: uint64(size)}}, err
	}
}

func (s *server) encode(x *array.Exec, request *pb.Input) (proto.Message, error) {
	in, err := s.input(x, request)
	if err != nil {
		return nil, err
	}
	parts, err := s.Encode(x, in)
	if parts == nil || err != nil {
		return &pb.EncodeReply{}, err
	}
	reply := &pb.EncodeReply{Node: nodeOf(parts.ID, parts.Metadata, parts.Buffers)}
	for _, child := range parts.Children {
		values, err := replyStyle.WriteValues(x, child.Array)
		if err != nil {
			return nil, err
		}
		reply.Children = append(reply.Children, &pb.Child{Keep: child.Keep, Skip: child.Skip, Values: values})
	}
	return reply, nil
}

func (s *server) decode(x *array.Exec, stream grpc.ServerStream) error {
	request := &pb.DecodeRequest{}
	if err := receive(x, stream, request); err != nil {
		return err
	}
	stored, node := request.GetStored(), request.GetStored().GetNode()
	work := limited(x, stored.GetMaxBytes())
	defer work.Release()
	n := foreign.Count(stored.GetLength())
	dt, typeErr := arrowipc.ReadType(s.Registry, stored.GetType())
	rows, rowsErr := rowsOf(work, stored.GetRows(), n)
	if err := cmp.Or(typeErr, rowsErr); err != nil {
		return err
	}
	a, err := s.Decode(work, &foreign.Stored{
		ID: format.WireID(node.GetId()), Metadata: node.GetMetadata(), Buffers: buffersOf(node),
		DType: dt, Len: n, Children: int(stored.GetChildren()), Rows: rows,
		Child: func(x *array.Exec, need foreign.Need) (array.Array, error) { return askHost(x, stream, need) },
	})
	if err != nil {
		return err
	}
	values, err := replyStyle.WriteValues(work, a)
	if err != nil {
		return err
	}
	return stream.SendMsg(transport.Lent{Message: &pb.DecodeReply{Step: &pb.DecodeReply_Values{Values: values}}, Owner: work})
}

func askHost(x *array.Exec, stream grpc.ServerStream, need foreign.Need) (array.Array, error) {
	arrowType, err := replyStyle.WriteType(need.DType)
	if err != nil {
		return nil, err
	}
	asked := &pb.Need{Index: uint32(need.Index), Type: arrowType, Length: uint64(need.Len), Rows: rowsMessage(need.Rows, need.Len)}
	if err := stream.SendMsg(&pb.DecodeReply{Step: &pb.DecodeReply_Need{Need: asked}}); err != nil {
		return nil, err
	}
	answer := &pb.DecodeRequest{}
	if err := receive(x, stream, answer); err != nil {
		return nil, err
	}
	return arrowipc.ReadValues(x, answer.GetChild(), need.DType)
}
