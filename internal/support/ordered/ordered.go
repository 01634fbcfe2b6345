// Package ordered works on the items of a sequence in parallel, and keeps their order.
package ordered

import (
	"iter"
	"sync"

	"github.com/vortex/vortex/internal/support/safely"
)

// Map yields what work makes of each item, up to the first error of either. The items are drawn
// on a goroutine of their own, at most ahead of them beyond the one that is being yielded.
// Nothing is still running when the loop ends.
func Map[In, Out any](items iter.Seq2[In, error], ahead int, work func(In) (Out, error)) iter.Seq2[Out, error] {
	type result struct {
		value Out
		err   error
	}
	return func(yield func(Out, error) bool) {
		queue, stopped := make(chan chan result, max(ahead-1, 0)), make(chan struct{})
		var running sync.WaitGroup
		defer running.Wait()
		defer close(stopped)
		start := func(do func() (Out, error)) bool {
			done := make(chan result, 1)
			running.Go(func() {
				var r result
				r.err = safely.Do(func() (err error) {
					r.value, err = do()
					return err
				})
				done <- r
			})
			select {
			case queue <- done:
				return true
			case <-stopped:
				return false
			}
		}
		running.Go(func() {
			defer close(queue)
			err := safely.Do(func() error {
				for item, err := range items {
					if err != nil || !start(func() (Out, error) { return work(item) }) {
						return err
					}
				}
				return nil
			})
			if err != nil {
				start(func() (none Out, _ error) { return none, err })
			}
		})
		for done := range queue {
			if r := <-done; !yield(r.value, r.err) || r.err != nil {
				return
			}
		}
	}
}

// Steps yields 0, step, 2×step and so on, below end.
func Steps(end, step int) iter.Seq2[int, error] {
	return func(yield func(int, error) bool) {
		for at := 0; at < end; at += step {
			if !yield(at, nil) {
				return
			}
		}
	}
}
