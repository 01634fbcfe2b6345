package command

import (
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
)

const (
	progressDelay = 500 * time.Millisecond
	progressTick  = 100 * time.Millisecond
)

// showProgress shows how much has been read, if standard error is a terminal and the work is
// long, until the function that it returns is called.
func (m *meter) showProgress(label string) (end func()) {
	if !isTerminal(os.Stderr) {
		return func() {}
	}
	done := make(chan struct{})
	var shown sync.WaitGroup
	shown.Go(func() { m.draw(label, done) })
	return sync.OnceFunc(func() {
		close(done)
		shown.Wait()
	})
}

func (m *meter) draw(label string, done <-chan struct{}) {
	goesOn := func(d time.Duration) bool {
		select {
		case <-done:
			return false
		case <-time.After(d):
			return true
		}
	}
	if !goesOn(progressDelay) {
		return
	}
	size := int64(-1) // a spinner
	if !m.unsized.Load() {
		size = max(m.size.Load(), 1)
	}
	bar := progressbar.NewOptions64(size, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription(label),
		progressbar.OptionSetWidth(30), progressbar.OptionShowBytes(true), progressbar.OptionSetSpinnerChangeInterval(0))
	for running := true; running; running = goesOn(progressTick) {
		read := m.bytes.Load()
		if size > 0 {
			size = max(size, m.size.Load())
			bar.ChangeMax64(size)
			read %= size // text may be read twice
		}
		_ = bar.Set64(read)
	}
	_ = bar.Clear()
}
