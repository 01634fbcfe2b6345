package builder

import (
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
)

// child collects one child of a nested builder. Arrays stay chunks in the encoding
// that they came in; single values go to pending, which is flushed to keep the order.
type child struct {
	env
	chunks  []array.Array
	flushed int // the rows in chunks
	pending Builder
}

func newChild(e env, dt dtype.DType) child { return child{env: e, pending: newBuilder(e, dt)} }

func (c *child) len() int { return c.flushed + c.pending.Len() }

func (c *child) appendArray(a array.Array) error {
	if c.copies {
		return c.pending.AppendArray(a)
	}
	if err := checkArray(c.pending.DType(), a); err != nil || a.Len() == 0 {
		return err
	}
	if err := c.flush(); err != nil {
		return err
	}
	c.chunks, c.flushed = append(c.chunks, a), c.flushed+a.Len()
	return nil
}

func (c *child) flush() error {
	if c.pending.Len() == 0 {
		return nil
	}
	a, err := c.pending.Finish()
	if err == nil {
		c.chunks, c.flushed = append(c.chunks, a), c.flushed+a.Len()
	}
	return err
}

// setValidity masks each chunk with its slice of v, and decodes no values.
func (c *child) setValidity(v array.Validity) error {
	if !c.pending.DType().Nullable() {
		return nil
	}
	if !v.AllValid() && v.Bits().Len() != c.len() {
		return format.Invalidf("validity of %d rows for %d values", v.Bits().Len(), c.len())
	}
	masked, start := make([]array.Array, len(c.chunks)), 0
	for i, chunk := range c.chunks {
		own, err := array.DecodeValidity(c.x, chunk, array.All(chunk))
		if err != nil {
			return err
		}
		if !own.AllValid() {
			return format.Invalidf("cannot set the validity of rows %d to %d, which already have nulls", start, start+chunk.Len())
		}
		if masked[i], err = array.NewMasked(chunk, v.Select(array.Range(start, start+chunk.Len())).AsArray()); err != nil {
			return err
		}
		start += chunk.Len()
	}
	if err := c.pending.SetValidity(v.Select(array.Range(start, c.len()))); err != nil {
		return err
	}
	c.chunks = masked
	return nil
}

func (c *child) finish() (array.Array, error) {
	if len(c.chunks) == 0 {
		return c.pending.Finish()
	}
	err := c.flush()
	chunks := c.chunks
	c.chunks, c.flushed = nil, 0
	if err != nil {
		return nil, err
	}
	return Chunks(c.pending.DType(), chunks...)
}
