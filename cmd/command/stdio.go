package command

import (
	"context"
	"errors"
	"io"
	"os"
	"syscall"

	"golang.org/x/term"
)

// standardStream is the location of standard input or output.
const standardStream = "-"

// errClosedPipe says that whoever read standard output has had enough.
var errClosedPipe = errors.New("standard output is closed")

// standardOutput tells its own closed pipe from that of a socket or a plugin, which is a failure.
// It stops waiting for a full pipe once the command is interrupted.
type standardOutput struct {
	interrupted <-chan struct{}
	// failed is the first error, which fails even a command that took no notice of it.
	failed error
}

func (o *standardOutput) Write(p []byte) (int, error) {
	if o.failed != nil {
		return 0, o.failed
	}
	done := make(chan error, 1)
	go func() {
		_, err := os.Stdout.Write(p)
		done <- err
	}()
	select {
	case o.failed = <-done:
	case <-o.interrupted:
		o.failed = context.Canceled
	}
	if errors.Is(o.failed, syscall.EPIPE) {
		o.failed = errClosedPipe
	}
	if o.failed != nil {
		return 0, o.failed
	}
	return len(p), nil
}

// pipeOf returns what write writes, as a reader that stops waiting once ctx ends.
func pipeOf(ctx context.Context, write func(io.Writer) error) io.Reader {
	r, w := io.Pipe()
	context.AfterFunc(ctx, func() { w.CloseWithError(ctx.Err()) })
	go func() { w.CloseWithError(write(w)) }()
	return r
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }
