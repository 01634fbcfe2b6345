// Package remote runs encodings, extension types, functions and file formats in other processes,
// written in any language that has gRPC and Arrow. The protocol is plugin.proto, on top of hashicorp/go-plugin.
//
// [Start] runs a program and gives an ordinary [registry.Plugin]. [Serve] makes such a
// program of a plugin written in Go.
//
// A program may hang, die or lie. Each such failure is a [format.ErrPlugin] that names it, and
// the next call starts it again. This is no sandbox: the program has all the rights of the host.
package remote

import (
	"context"
	"fmt"
	"path/filepath"

	"google.golang.org/protobuf/proto"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/plugins/internal/foreign"
	"github.com/vortex/vortex/plugins/remote/internal/pb"
	"github.com/vortex/vortex/registry"
)

// Program is a plugin in another process. It is safe for concurrent use.
type Program struct {
	config
	client *client

	// turn guards the rest. It is a channel so that a call can give up waiting for another's restart.
	turn      chan struct{}
	current   *process
	restarted int
	closed    bool
}

// Start runs the program at path, which is never searched for, and asks what it offers.
// The context covers only the start. End the program with [Program.Close].
func Start(ctx context.Context, path string, opts ...Option) (*Program, error) {
	p := &Program{config: defaults(), turn: make(chan struct{}, 1)}
	for _, opt := range opts {
		opt(&p.config)
	}
	var err error
	if p.path, err = filepath.Abs(path); err != nil {
		return nil, foreign.Failure(path, err)
	}
	if p.startTimeout <= 0 || p.callTimeout <= 0 {
		return nil, format.Invalidf("a plugin's timeouts must be above zero")
	}
	first, description, err := p.start(ctx)
	if err != nil {
		return nil, err
	}
	p.current = first
	p.client = &client{path: p.path, description: description, open: p.open}
	return p, nil
}

// Plugin returns all that the program offers, to be registered.
func (p *Program) Plugin() registry.Plugin { return p.client.plugin(p.readBack) }

// Close ends the program and all that it started, by force if it does not end within a second.
// Calls that are under way fail, as do later ones.
func (p *Program) Close() {
	p.turn <- struct{}{}
	defer func() { <-p.turn }()
	p.closed = true
	p.current.close()
}

// start returns a new process, with what it says of itself.
func (p *Program) start(ctx context.Context) (*process, *pb.Description, error) {
	timed, cancel := context.WithTimeout(ctx, p.startTimeout)
	defer cancel()
	started := newProcess(&p.config)
	err := started.connect(timed)
	description := &pb.Description{}
	if err == nil {
		const maxDescription = 20 << 20 // with room for a portable module
		x := array.NewExec(timed, format.Limits{MaxBatchBytes: maxDescription})
		err = describe(x, started, description)
	}
	if err == nil {
		err = checkDescription(description)
	}
	if err == nil && p.client != nil && !proto.Equal(description, p.client.description) {
		err = errChanged
	}
	if err == nil {
		return started, description, nil
	}
	if timed.Err() != nil {
		err = fmt.Errorf("did not start within %s", p.startTimeout)
	}
	err = started.abandon(err)
	if ctx.Err() != nil {
		err = ctx.Err()
	}
	return nil, nil, err
}

func describe(x *array.Exec, p *process, description *pb.Description) error {
	e, err := p.open(x, "Describe")
	if err != nil {
		return err
	}
	defer e.end()
	return e.ask(x, &pb.DescribeRequest{}, description)
}

// open begins a call, on a new process if the last one has died.
func (p *Program) open(x *array.Exec, method string) (exchange, error) {
	running, err := p.running(x.Context())
	if err != nil {
		return nil, err
	}
	return running.open(x, method)
}

func (p *Program) running(ctx context.Context) (*process, error) {
	select {
	case p.turn <- struct{}{}:
		defer func() { <-p.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if p.closed {
		return nil, foreign.Failure(p.path, errClosed)
	}
	if p.current.isAlive() {
		return p.current, nil
	}
	cause := p.current.abandon(nil)
	if p.restarted >= p.restarts {
		return nil, fmt.Errorf("%w; given up after %d restarts", cause, p.restarted)
	}
	next, _, err := p.start(ctx)
	if err == nil {
		p.current = next
	}
	if err == nil || ctx.Err() == nil {
		p.restarted++
	}
	return next, err
}
