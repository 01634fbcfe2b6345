package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/plugins/internal/foreign"
	"github.com/vortex/vortex/plugins/remote/internal/transport"
)

// A method is named with its service, as in "Types/Print", unless that is encodingService.
const protoPackage, encodingService = "vortex.plugin.v1.", "Encoding"

// streams are the methods that go back and forth.
var streams = []string{"Decode", "Formats/Read", "Formats/Write"}

// refusals are the errors that a program may give without being at fault, by their status.
var refusals = map[codes.Code]error{
	codes.DataLoss:           format.ErrCorrupt,
	codes.ResourceExhausted:  format.ErrLimit,
	codes.FailedPrecondition: format.ErrUnsupported,
}

// refusalOf returns the error that a status stands for, or nil if the program is at fault.
// Only the calls of encodings take no input from a user, and so cannot find it invalid.
func refusalOf(method string, code codes.Code) error {
	if code == codes.InvalidArgument && strings.Contains(method, "/") {
		return format.ErrInvalid
	}
	return refusals[code]
}

// death is the failure of a call whose program ended under it.
type death struct{ error }

func (d death) Unwrap() error { return d.error }

// An exchange is a call that is under way.
type exchange interface {
	// ask sends a message, which may be a [transport.Lent], and parses the answer into
	// reply, whose bytes belong to x.
	ask(x *array.Exec, request any, reply proto.Message) error
	end()
}

type openFunc func(x *array.Exec, method string) (exchange, error)

// call is an exchange with a process.
type call struct {
	process *process
	x       *array.Exec
	method  string
	stream  grpc.ClientStream
	// The stream's context ends with the caller's, but carries neither its deadline nor its gRPC metadata.
	cancel context.CancelFunc
	detach func() bool
}

func (p *process) open(x *array.Exec, method string) (exchange, error) {
	if err := x.Context().Err(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	c := &call{process: p, x: x, method: method, cancel: cancel, detach: context.AfterFunc(x.Context(), cancel)}
	isStream := slices.Contains(streams, method)
	if !strings.Contains(method, "/") {
		method = encodingService + "/" + method
	}
	err := c.timed(func() (err error) {
		c.stream, err = p.conn.NewStream(ctx, &grpc.StreamDesc{ClientStreams: isStream, ServerStreams: isStream},
			"/"+protoPackage+method, grpc.MaxCallRecvMsgSize(min(x.Limits().MaxBatchBytes, transport.MaxMessage)))
		return err
	})
	if err != nil {
		c.end()
		return nil, err
	}
	return c, nil
}

func (c *call) end() {
	c.detach()
	c.cancel()
}

func (c *call) ask(x *array.Exec, request any, reply proto.Message) error {
	var frame transport.Frame
	err := c.timed(func() error {
		// EOF means that the stream has ended, and RecvMsg says why.
		if err := c.stream.SendMsg(request); err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		return c.stream.RecvMsg(&frame)
	})
	if err != nil {
		return err
	}
	return foreign.BadReply(c.process.path, c.method, frame.Parse(x, reply))
}

// timed runs one step of the call under the deadline, and says what its error means.
func (c *call) timed(step func() error) error {
	p := c.process
	timer := time.AfterFunc(p.callTimeout, func() {
		_ = p.abandon(fmt.Errorf("did not answer %s within %s", c.method, p.callTimeout)) // which fails the step
	})
	err := step()
	inTime := timer.Stop()
	switch s := status.Convert(err); {
	case err == nil:
		return nil
	case c.x.Context().Err() != nil:
		return c.x.Context().Err()
	case errors.Is(refusalOf(c.method, s.Code()), format.ErrInvalid):
		return format.Invalidf("%s says %.500q", p.path, s.Message())
	case refusals[s.Code()] != nil:
		return fmt.Errorf("%w: %s says %.500q", refusals[s.Code()], p.path, s.Message())
	case s.Code() == codes.Unavailable || !p.isAlive() || p.conn.GetState() != connectivity.Ready:
		err = p.lost(fmt.Errorf("lost its connection in %s: %.500q", c.method, s.Message()))
		if inTime {
			return death{err}
		}
		return err
	case errors.Is(err, io.EOF):
		return foreign.Failure(p.path, fmt.Errorf("ended %s without an answer", c.method))
	default:
		return foreign.Failure(p.path, fmt.Errorf("failed in %s: %s: %.500q", c.method, s.Code(), s.Message()))
	}
}
