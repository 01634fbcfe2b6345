package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/hashicorp/go-hclog"
	goplugin "github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/internal/support/safely"
	"github.com/vortex/vortex/plugins/remote/internal/pb"
	"github.com/vortex/vortex/plugins/remote/internal/transport"
	"github.com/vortex/vortex/registry"
)

// Serve offers the encodings, extension types, functions and file formats of p to the host that started this program, and returns when the host
// has finished with it or has gone. If no host started it, or p cannot be served, it says so and exits.
//
// Layouts and indexes cannot be served. Nor does [registry.Input.State] last from one call to the next.
func Serve(p registry.Plugin) {
	s, err := newServer(p)
	if err == nil && os.Getenv(handshake.MagicCookieKey) != handshake.MagicCookieValue {
		err = fmt.Errorf("this is a Vortex plugin, to be started by a host: try vortex plugins --plugin %s", os.Args[0])
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	finished := make(chan struct{}, 2)
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		finished <- struct{}{}
	}()
	go func() {
		goplugin.Serve(&goplugin.ServeConfig{
			HandshakeConfig: handshake,
			Plugins:         goplugin.PluginSet{encodingService: served{server: s, stderr: os.Stderr}},
			Logger:          hclog.New(&hclog.LoggerOptions{Level: hclog.Error, Output: os.Stderr}),
			GRPCServer: func(opts []grpc.ServerOption) *grpc.Server {
				if !usesTCP {
					opts = append(opts, grpc.Creds(transport.UnixSocket()))
				}
				return grpc.NewServer(append(opts, transport.ServerOptions()...)...)
			},
		})
		finished <- struct{}{}
	}()
	<-finished
}

// served is a server as go-plugin wants it.
type served struct {
	goplugin.NetRPCUnsupportedPlugin
	server *server
	stderr *os.File
}

func (served) GRPCClient(context.Context, *goplugin.GRPCBroker, *grpc.ClientConn) (any, error) {
	return nil, errors.ErrUnsupported
}

// GRPCServer registers every method as a stream, which on the wire a unary call also is, so that methods do their own parsing.
func (p served) GRPCServer(_ *goplugin.GRPCBroker, g *grpc.Server) error {
	s := p.server
	describe := func(*array.Exec, *pb.DescribeRequest) (proto.Message, error) {
		// go-plugin has diverted os.Stderr through gRPC by now, which would lose the last words before an exit.
		os.Stderr = p.stderr
		return s.description, nil
	}
	for service, methods := range map[string]map[string]method{
		encodingService: {"Describe": unary(describe), "Estimate": unary(s.estimate), "Encode": unary(s.encode), "Decode": s.decode},
		"Types": {
			"Declare": unary(s.declare), "Print": s.aboutValues(printValues), "Parse": s.aboutValues(parseValues), "Check": s.aboutValues(checkValues),
		},
		"Functions": {"Bind": unary(s.bind), "Eval": unary(s.eval)},
		"Formats":   {"Read": s.readFile, "Write": s.writeFile},
	} {
		desc := &grpc.ServiceDesc{ServiceName: protoPackage + service}
		for name, m := range methods {
			handler := m.handler(strings.TrimPrefix(service+"/"+name, encodingService+"/"))
			desc.Streams = append(desc.Streams, grpc.StreamDesc{StreamName: name, Handler: handler, ClientStreams: true, ServerStreams: true})
		}
		g.RegisterService(desc, nil)
	}
	return nil
}

// handler gives a method memory for the call's messages, and turns its error or panic into a status.
func (m method) handler(name string) grpc.StreamHandler {
	return func(_ any, stream grpc.ServerStream) error {
		x := array.NewExec(stream.Context(), format.Limits{MaxBatchBytes: transport.MaxMessage})
		defer x.Release()
		err := safely.Do(func() error { return m(x, stream) })
		if err == nil {
			return nil
		}
		for _, code := range []codes.Code{codes.DataLoss, codes.ResourceExhausted, codes.FailedPrecondition, codes.InvalidArgument} {
			if kind := refusalOf(name, code); kind != nil && errors.Is(err, kind) {
				return status.Error(code, strings.Replace(err.Error(), kind.Error()+": ", "", 1))
			}
		}
		return status.Error(codes.Internal, err.Error())
	}
}
