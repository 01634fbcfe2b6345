package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/plugins/remote/internal/transport"
)

const service = "vortex.plugin.v1.Encoding"

// refusals are the errors that a program may give without being at fault, by their status.
var refusals = map[codes.Code]error{
	codes.DataLoss:           format.ErrCorrupt,
	codes.ResourceExhausted:  format.ErrLimit,
	codes.FailedPrecondition: format.ErrUnsupported,
}

// An exchange is a call that is under way.
type exchange interface {
	// ask sends a message, which may be a [transport.Lent], and parses the answer into
	// reply, whose bytes belong to the call's Exec.
	ask(request any, reply proto.Message) error
	end()
}

type openFunc func(x *array.Exec, method string) (exchange, error)

// once makes a call of one request and one reply.
func once(x *array.Exec, open openFunc, method string, request any, reply proto.Message) error {
	e, err := open(x, method)
	if err != nil {
		return err
	}
	defer e.end()
	return e.ask(request, reply)
}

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
	err := c.timed(func() (err error) {
		c.stream, err = p.conn.NewStream(ctx, &grpc.StreamDesc{ClientStreams: method == "Decode", ServerStreams: method == "Decode"},
			"/"+service+"/"+method, grpc.MaxCallRecvMsgSize(min(x.Limits().MaxBatchBytes, transport.MaxMessage)))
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

func (c *call) ask(request any, reply proto.Message) error {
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
	return badReply(c.process.path, c.method, frame.Parse(c.x, reply))
}

// timed runs one step of the call under the deadline, and says what its error means.
func (c *call) timed(step func() error) error {
	p := c.process
	timer := time.AfterFunc(p.callTimeout, func() {
		_ = p.abandon(fmt.Errorf("did not answer %s within %s", c.method, p.callTimeout)) // which fails the step
	})
	err := step()
	timer.Stop()
	switch s := status.Convert(err); {
	case err == nil:
		return nil
	case c.x.Context().Err() != nil:
		return c.x.Context().Err()
	case refusals[s.Code()] != nil:
		return fmt.Errorf("%w: %s says %.500q", refusals[s.Code()], p.path, s.Message())
	case s.Code() == codes.Unavailable || !p.isAlive() || p.conn.GetState() != connectivity.Ready:
		return p.lost(fmt.Errorf("lost its connection in %s: %.500q", c.method, s.Message()))
	case errors.Is(err, io.EOF):
		return failure(p.path, fmt.Errorf("ended %s without an answer", c.method))
	default:
		return failure(p.path, fmt.Errorf("failed in %s: %s: %.500q", c.method, s.Code(), s.Message()))
	}
}

// badReply blames the program for an error in reading its reply, unless the host's limits or context caused it.
func badReply(path, method string, err error) error {
	if err == nil || errors.Is(err, format.ErrLimit) || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return failure(path, fmt.Errorf("gave a bad reply to %s: %w", method, err))
}
