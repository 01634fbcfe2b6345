package command

import (
	"context"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/vortex/vortex/compat/convert"
	"github.com/vortex/vortex/reader"
)

// meteredSource counts what is read from a source.
type meteredSource struct {
	reader.Source
	bytes, reads atomic.Int64
}

func (s *meteredSource) ReadRange(ctx context.Context, p []byte, offset int64) error {
	s.bytes.Add(int64(len(p)))
	s.reads.Add(1)
	return s.Source.ReadRange(ctx, p, offset)
}

func (s *meteredSource) IO() reader.IOSettings {
	if tuned, ok := s.Source.(reader.TunedSource); ok {
		return tuned.IO()
	}
	return reader.Disk()
}

func (s *meteredSource) usage() reader.Usage {
	return reader.Usage{Bytes: s.bytes.Load(), Reads: s.reads.Load()}
}

// progress shows how much of a source has been read, if standard error is a terminal and
// the work is long. A nil one shows nothing.
type progress struct {
	label string
	done  chan struct{}
	shown sync.WaitGroup
}

const (
	progressDelay = 500 * time.Millisecond
	progressTick  = 100 * time.Millisecond
)

func newProgress(label string) *progress {
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		return nil
	}
	return &progress{label: label, done: make(chan struct{})}
}

// watch returns the source to read in place of the given one.
func (p *progress) watch(source reader.Source, f convert.Format) reader.Source {
	if p == nil {
		return source
	}
	total := source.Size()
	if f == convert.CSV || f == convert.TSV || f == convert.JSONLines {
		total *= 2 // once for the types, and once for the values
	}
	metered := &meteredSource{Source: source}
	p.shown.Go(func() { p.show(metered, max(total, 1)) })
	return metered
}

func (p *progress) show(source *meteredSource, total int64) {
	if !p.wait(progressDelay) {
		return
	}
	bar := progressbar.NewOptions64(total,
		progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription(p.label), progressbar.OptionSetWidth(30))
	for running := true; running; running = p.wait(progressTick) {
		_ = bar.Set64(min(source.bytes.Load(), total-1)) // a full bar would stay on the screen
	}
	_ = bar.Clear()
}

// wait reports whether the work goes on after d.
func (p *progress) wait(d time.Duration) bool {
	select {
	case <-p.done:
		return false
	case <-time.After(d):
		return true
	}
}

// end takes the bar off the screen.
func (p *progress) end() {
	if p != nil {
		close(p.done)
		p.shown.Wait()
	}
}
