package plugintest

import (
	"cmp"
	"fmt"
	"sync"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/internal/support/safely"
	"github.com/vortex/vortex/internal/values/sameness"
)

// model is the values that an array should have.
type model struct {
	array array.Array // decoded, or a selection from that
}

func newModel(x *array.Exec, a array.Array) (*model, error) {
	decoded, err := array.DecodeAll(x, a)
	return &model{decoded}, err
}

// copiedModel shares no memory with a, so it shows whether that has been changed.
func copiedModel(x *array.Exec, a array.Array) (*model, error) {
	b := builder.NewCopying(x, a.DType())
	if err := b.AppendArray(a); err != nil {
		return nil, err
	}
	copied, err := b.Finish()
	if err != nil {
		return nil, err
	}
	return newModel(x, copied)
}

func (m *model) pick(rows array.Rows) *model { return &model{array.Select(m.array, rows)} }

// compare reports the first row of a that differs from the model. Floats compare by their bits.
func (m *model) compare(x *array.Exec, a array.Array) error {
	if a.Len() != m.array.Len() || !a.DType().Equal(m.array.DType()) {
		return fmt.Errorf("got %d rows of %s, want %d of %s", a.Len(), a.DType(), m.array.Len(), m.array.DType())
	}
	return sameness.Compare(x, a, m.array)
}

// selections returns rows of each form among n: ranges, masks and positions.
func (c *checker) selections(n int) []array.Rows {
	if n == 0 {
		return []array.Rows{{}}
	}
	mask := func(keep func(row int) bool) array.Rows {
		start := c.rng.IntN(n/3 + 1)
		flags := make([]bool, n-start)
		for i := range flags {
			flags[i] = keep(i)
		}
		return array.Where(start, array.PackBools(flags))
	}
	start := c.rng.IntN(n)
	return []array.Rows{
		array.Range(0, n), {}, array.Range(n-1, n), array.Range(start, start+1+c.rng.IntN(n-start)),
		mask(func(int) bool { return c.rng.IntN(2) == 0 }),
		mask(func(row int) bool { return row/40%7 == 0 }),
		mask(func(int) bool { return c.rng.IntN(250) == 0 }),
	}
}

func describe(rows array.Rows) string {
	start, end := rows.Bounds()
	if rows.IsRange() {
		return fmt.Sprintf("rows %d to %d", start, end)
	}
	return fmt.Sprintf("%d of rows %d to %d", rows.Len(), start, end)
}

// checkArray checks Decode and each optional interface on several selections. The memory
// of each is recycled before the next, which exposes an array that keeps some of it.
func (c *checker) checkArray(a array.Array, want *model) error {
	for _, rows := range c.selections(want.array.Len()) {
		x := c.x.Fork()
		if err := c.checkRows(x, a, rows, want.pick(rows)); err != nil {
			return fmt.Errorf("%s: %w", describe(rows), err)
		}
		x.Release()
	}
	if p, ok := a.(array.Parent); ok {
		p.Children()
	}
	return checkMinMax(c.x.Fork(), a, want)
}

func (c *checker) checkRows(x *array.Exec, a array.Array, rows array.Rows, want *model) error {
	got, err := array.Step(x, a, rows)
	if err == nil {
		err = want.compare(x, got)
	}
	if err != nil {
		return fmt.Errorf("method Decode: %w", err)
	}
	if err := checkValidity(x, a, rows, want); err != nil {
		return fmt.Errorf("method DecodeValidity: %w", err)
	}
	if err := checkSinks(x, a, rows, want); err != nil {
		return fmt.Errorf("method DecodeInto: %w", err)
	}
	if err := checkCoding(x, a, rows, want); err != nil {
		return fmt.Errorf("method Coding: %w", err)
	}
	if err := c.checkMatch(x, a, rows, want); err != nil {
		return fmt.Errorf("method Match: %w", err)
	}
	return nil
}

// checkConcurrently decodes the parts of an unused array at once, as a scan does.
func (c *checker) checkConcurrently(a array.Array, want *model) error {
	var errs [3]error
	var wg sync.WaitGroup
	for i := range errs {
		wg.Go(func() {
			x, rows := c.x.Fork(), array.Range(a.Len()*i/len(errs), a.Len()*(i+1)/len(errs))
			defer x.Release()
			if err := safely.Do(func() error { return want.pick(rows).compare(x, array.Select(a, rows)) }); err != nil {
				errs[i] = fmt.Errorf("%s: method Decode: %w", describe(rows), err)
			}
		})
	}
	wg.Wait()
	return cmp.Or(errs[:]...)
}
