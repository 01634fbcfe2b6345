package reader

import (
	"cmp"
	"sync"
	"sync/atomic"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/internal/support/safely"
	"github.com/vortex/vortex/internal/support/stack"
	"github.com/vortex/vortex/internal/support/stagger"
)

// A scan of one batch would leave all its workers but one idle, so they share the batch's columns.

// byField returns a plan for whole rows as one that names each field, if the file keeps those apart.
func (p *plan) byField(root *layout.Node) *plan {
	l, _ := root.Layout()
	if _, apart := l.(layout.Fielded); !apart || p.projected || p.projection != nil || p.dt.Nullable() || p.dt.Fields() == nil {
		return p
	}
	named := *p
	named.projected, named.paths = true, make([]expr.Path, len(p.dt.Fields()))
	for i, f := range p.dt.Fields() {
		named.paths[i] = expr.Path{Steps: []int{i}, DType: f.DType, Name: f.Name}
	}
	return &named
}

// workerGroup is the workers of one batch, and the budget that their memory counts towards. The zero value is the caller alone.
type workerGroup struct {
	workers int
	budget  *array.Budget
	// turn staggers the order of the work.
	turn int
}

// each calls work for the numbers below n, until one fails. What it makes lasts as long as x.
func (g workerGroup) each(x *array.Exec, n int, work func(x *array.Exec, i int) error) error {
	var next atomic.Int64
	errs := make([]error, n)
	serve := func(x *array.Exec) {
		for step := int(next.Add(1) - 1); step < n; step = int(next.Add(1) - 1) {
			i := stagger.Column(g.turn, step, n)
			if errs[i] = safely.Do(func() error { return work(x, i) }); errs[i] != nil {
				next.Store(int64(n))
			}
		}
	}
	var helpers sync.WaitGroup
	for range min(g.workers, n) - 1 {
		own := x.Fork()
		own.Share(g.budget)
		x.Hold(own)
		defer own.Release()
		defer own.Share(nil)
		helpers.Go(func() {
			stack.Grow()
			serve(own)
		})
	}
	serve(x)
	helpers.Wait()
	return cmp.Or(errs...)
}
