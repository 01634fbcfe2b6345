package remote

import (
	"bytes"
	"io"
	"sync"
)

// firstLine keeps the first line that is written to it, and drops the rest.
type firstLine struct {
	line     []byte
	complete bool
	done     chan struct{} // closed once line is complete
}

func (f *firstLine) Write(p []byte) (int, error) {
	const longest = 8 << 10 // room for a certificate
	if !f.complete {
		part, _, ended := bytes.Cut(p, []byte("\n"))
		f.line = append(f.line, part...)
		f.complete = ended || len(f.line) > longest
		if f.complete {
			close(f.done)
		}
	}
	return len(p), nil
}

func (f *firstLine) String() string { return string(f.line) }

// forgiving serves several goroutines, and hides its writer's errors, which must not stop a program.
type forgiving struct {
	mu sync.Mutex
	w  io.Writer
}

func (f *forgiving) Write(p []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	_, _ = f.w.Write(p)
	return len(p), nil
}

// tail keeps the end of what is written to it.
type tail struct {
	mu  sync.Mutex
	end []byte
}

func (t *tail) Write(p []byte) (int, error) {
	const kept = 2 << 10
	t.mu.Lock()
	defer t.mu.Unlock()
	t.end = append(t.end, p...)
	t.end = t.end[max(0, len(t.end)-kept):]
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.end)
}
