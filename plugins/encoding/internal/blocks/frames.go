package blocks

import (
	"encoding/binary"
	"math"
	"sync"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/kernel"
)

const (
	// PrefixLen is the bytes of the length that comes before each value of text or binary in a frame.
	PrefixLen = 4
	// slack after an output lets a codec copy whole words.
	slack = 32
	// A frame above this size is likely to span several batches, so it is kept.
	largeFrame = 4 << 20
)

// Frame is bytes that a general-purpose codec has compressed.
type Frame struct {
	Data wire.Ranged
	Size int // once inflated
}

// InflateFunc decompresses src into dst, may use its capacity, and returns the size of the output.
type InflateFunc func(dst, src []byte) (int, error)

// Inflate returns the content of a frame in memory from x, after checking its size against the limits.
func (f Frame) Inflate(x *array.Exec, inflate InflateFunc) ([]byte, error) {
	if limit := min(x.Limits().MaxInflatedBytes, math.MaxInt32-slack); f.Size > limit {
		return nil, format.Limitf("a block expands to %d bytes, above %d (MaxInflatedBytes)", f.Size, limit)
	}
	dst, err := x.Alloc(f.Size+slack, 1)
	if err != nil {
		return nil, err
	}
	src, err := f.Data.All()
	if err != nil {
		return nil, err
	}
	n, err := inflate(dst[:f.Size], src)
	switch {
	case err != nil:
		return nil, format.Corruptf("a block does not inflate: %w", err)
	case n != f.Size:
		return nil, format.Corruptf("a block expands to %d bytes, not %d", n, f.Size)
	}
	return dst[:f.Size], nil
}

// Frames is the part of an array whose blocks are frames. Once inflated, a frame is
// fixed-width values, or values of text or binary that each follow their length.
type Frames struct {
	Index
	List    []Frame
	Inflate InflateFunc

	mu        sync.Mutex
	lastLarge *content
}

// content is an inflated frame.
type content struct {
	block  int
	data   []byte
	starts []uint32 // of the length of each value, and the end; nil for fixed widths
}

// with lends use the content of a frame.
func (a *Frames) with(x *array.Exec, block int, use func(*content) error) error {
	if a.List[block].Size > largeFrame {
		c, err := a.large(x, block)
		if err != nil {
			return err
		}
		return use(c)
	}
	c, err := a.open(x, block)
	if err != nil {
		return err
	}
	defer x.Free(c.data[:cap(c.data)])
	defer x.Free(kernel.Bytes(c.starts))
	return use(c)
}

func (a *Frames) large(x *array.Exec, block int) (*content, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.lastLarge == nil || a.lastLarge.block != block {
		c, err := a.open(x.Fork(), block)
		if err != nil {
			return nil, err
		}
		a.lastLarge = c
	}
	return a.lastLarge, nil
}

func (a *Frames) open(x *array.Exec, block int) (c *content, err error) {
	if err := x.Context().Err(); err != nil {
		return nil, err
	}
	size, count, width := a.List[block].Size, a.Count(block), a.DType().Width()
	if width == 0 && count > size/PrefixLen || width > 0 && (size%width != 0 || size/width != count) {
		return nil, format.Corruptf("a block of %d bytes cannot hold %d values", size, count)
	}
	c = &content{block: block}
	if c.data, err = a.List[block].Inflate(x, a.Inflate); err != nil || width > 0 {
		return c, err
	}
	if c.starts, err = array.Make[uint32](x, count+1); err != nil {
		return nil, err
	}
	var at uint64
	for i := range count {
		if at+PrefixLen > uint64(size) {
			return nil, format.Corruptf("a block ends at value %d of %d", i, count)
		}
		c.starts[i] = uint32(at)
		at += PrefixLen + uint64(binary.LittleEndian.Uint32(c.data[at:]))
	}
	c.starts[count] = uint32(at)
	if at != uint64(size) {
		return nil, format.Corruptf("the values in a block of %d bytes take %d", size, at)
	}
	return c, nil
}

// DecodeInto implements [array.IntoDecoder] for fixed-width values.
func (a *Frames) DecodeInto(x *array.Exec, rows array.Rows, sink array.Sink) (array.Validity, error) {
	return a.DeliverFixed(x, rows, sink, func(dst []byte, block int, values array.Rows) error {
		return a.with(x, block, func(c *content) error {
			values.Gather(dst, c.data, a.DType().Width())
			return nil
		})
	})
}

// DecodeBytes implements Decode for text and binary. It copies the chosen values out of
// their frames, so that the result holds on to no more than it needs.
func (a *Frames) DecodeBytes(x *array.Exec, rows array.Rows) (array.Array, error) {
	validity, values, err := a.locate(x, rows)
	if err != nil {
		return nil, err
	}
	offsets, err := array.Make[uint32](x, rows.Len()+1)
	if err != nil {
		return nil, err
	}
	// The ends of the values go last, from where they move forward to their rows.
	out := packer{x: x, ends: offsets[1+validity.NullCount():]}
	for block, part := range a.split(values) {
		if err := a.with(x, block, func(c *content) error { return out.add(c, part) }); err != nil {
			return nil, err
		}
	}
	offsets[0] = 0
	for row, gap := 0, validity.NullCount(); gap > 0; row++ {
		if validity.IsValid(row) {
			offsets[row+1] = offsets[row+1+gap]
		} else {
			offsets[row+1] = offsets[row]
			gap--
		}
	}
	return array.NewBytes(x, a.DType(), out.data[:out.size], offsets, validity)
}

// packer lays values end to end.
type packer struct {
	x    *array.Exec
	data []byte
	size int
	ends []uint32 // of the values still to come
}

func (p *packer) add(c *content, values array.Rows) error {
	need := -PrefixLen * values.Len()
	for from, to := range values.Runs() {
		need += int(c.starts[to] - c.starts[from])
	}
	if err := p.grow(need, values.Len()); err != nil {
		return err
	}
	// Both sides have slack, so a short value is moved by a copy of constant size.
	src, dst, at, ends := c.data[:cap(c.data)], p.data, p.size, p.ends
	for from, to := range values.Runs() {
		for i, end := range c.starts[from+1 : to+1] {
			start := c.starts[from+i] + PrefixLen
			if end-start <= slack {
				*(*[slack]byte)(dst[at:]) = [slack]byte(src[start:])
			} else {
				copy(dst[at:], src[start:end])
			}
			at += int(end - start)
			ends[i] = uint32(at)
		}
		ends = ends[to-from:]
	}
	p.size, p.ends = at, ends
	return nil
}

// grow makes room for count values of need bytes, and expects the rest to be like them.
func (p *packer) grow(need, count int) error {
	if need > math.MaxInt32-slack-p.size {
		return format.Limitf("one array holds at most 2 GiB of text or binary")
	}
	if p.size+need+slack <= len(p.data) {
		return nil
	}
	const mostGuessed = 8 << 20
	guess := min(int64(need)*int64(len(p.ends)-count)/int64(count)*9/8, int64(max(mostGuessed, p.size/2)))
	grown, err := p.x.Alloc(int(min(int64(p.size+need+slack)+guess, math.MaxInt32)), 1)
	if err != nil {
		return err
	}
	copy(grown, p.data[:p.size])
	p.x.Free(p.data)
	p.data = grown
	return nil
}
