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

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/internal/support/safely"
	"github.com/vortex/vortex/plugins/remote/internal/transport"
	"github.com/vortex/vortex/registry"
)

// Serve offers the encodings of p to the host that started this program, and returns when the host
// has finished with it or has gone. If no host started it, or p cannot be served, it says so and exits.
//
// Layouts and extension types cannot be served. Nor does [registry.Input.State] last from one call to the next.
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
			Plugins:         goplugin.PluginSet{service: served{server: s, stderr: os.Stderr}},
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

// GRPCServer registers every method as a stream, which on the wire a unary call also is, so that handlers do their own parsing.
func (s served) GRPCServer(_ *goplugin.GRPCBroker, g *grpc.Server) error {
	describe := func(x *array.Exec, stream grpc.ServerStream) error {
		// go-plugin has diverted os.Stderr through gRPC by now, which would lose the last words before an exit.
		os.Stderr = s.stderr
		return s.server.describe(x, stream)
	}
	g.RegisterService(&grpc.ServiceDesc{ServiceName: service, Streams: []grpc.StreamDesc{
		{StreamName: "Describe", Handler: handler(describe)},
		{StreamName: "Estimate", Handler: handler(s.server.estimate)},
		{StreamName: "Encode", Handler: handler(s.server.encode)},
		{StreamName: "Decode", Handler: handler(s.server.decode), ClientStreams: true, ServerStreams: true},
	}}, nil)
	return nil
}

// handler gives a method memory for the call's messages, and turns its error or panic into a status.
func handler(method func(*array.Exec, grpc.ServerStream) error) grpc.StreamHandler {
	return func(_ any, stream grpc.ServerStream) error {
		x := array.NewExec(stream.Context(), format.Limits{MaxBatchBytes: transport.MaxMessage})
		defer x.Release()
		err := safely.Do(func() error { return method(x, stream) })
		if err == nil {
			return nil
		}
		for code, kind := range refusals {
			if errors.Is(err, kind) {
				return status.Error(code, strings.Replace(err.Error(), kind.Error()+": ", "", 1))
			}
		}
		return status.Error(codes.Internal, err.Error())
	}
}
