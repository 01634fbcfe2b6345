package builder

import (
	"math"
	"slices"
	"unicode/utf8"
	"unsafe"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/kernel"
)

// Bytes builds arrays of text and binary. Text that is not UTF-8 is an error that
// names its row, at the latest from Finish.
type Bytes struct {
	rows
	// Earlier rows are views into shared buffers.
	views   []byte
	buffers [][]byte
	// Later rows are copies that lie end to end.
	data    []byte
	offsets []uint32
}

// Append appends a copy of one value.
func (b *Bytes) Append(v []byte) {
	fits := len(v) <= cap(b.data)-len(b.data) && len(b.offsets) > 0 && len(b.offsets) < cap(b.offsets)
	if fits || b.note(b.reserve(1, len(v))) {
		b.data = append(b.data, v...)
		b.offsets = append(b.offsets, uint32(len(b.data)))
		b.n++
	}
}

// AppendString appends a copy of one value.
func (b *Bytes) AppendString(v string) { b.Append(unsafe.Slice(unsafe.StringData(v), len(v))) }

// AppendSlice appends a copy of values. If one is text that is not UTF-8, it says so at once, and appends none.
func (b *Bytes) AppendSlice(values []string) error {
	var size uint64
	for _, v := range values {
		size += uint64(len(v))
	}
	if err := b.reserve(len(values), int(min(size, math.MaxInt32))); err != nil {
		return err
	}
	data, offsets := b.data, b.offsets
	for _, v := range values {
		data = append(data, v...)
		offsets = append(offsets, uint32(len(data)))
	}
	if b.dt.Kind() == dtype.KindUTF8 && !kernel.IsASCII(data[len(b.data):]) {
		if i := slices.IndexFunc(values, func(v string) bool { return !utf8.ValidString(v) }); i >= 0 {
			return format.Invalidf("text %.40q is not valid UTF-8", values[i])
		}
	}
	b.data, b.offsets, b.n = data, offsets, b.n+len(values)
	return nil
}

// reserve makes room to copy n values of size bytes in all.
func (b *Bytes) reserve(n, size int) (err error) {
	if size >= math.MaxInt32-len(b.data) {
		return format.Limitf("one array holds at most 2 GiB of %s", b.dt)
	}
	if b.offsets, err = grow(b.x, b.offsets, n+1); err != nil {
		return err
	}
	if len(b.offsets) == 0 {
		b.offsets = append(b.offsets, 0)
	}
	b.data, err = grow(b.x, b.data, size)
	return err
}

// Size implements [Builder].
func (b *Bytes) Size() int { return len(b.views) + len(b.data) + 4*len(b.offsets) }

// Grow implements [Builder].
func (b *Bytes) Grow(n int) error { return b.reserve(n, 0) }

// AppendNulls implements [Builder].
func (b *Bytes) AppendNulls(n int) error {
	return appendNulls(&b.rows, n, func() error { return b.repeat("", n) })
}

// AppendZeros implements [Builder].
func (b *Bytes) AppendZeros(n int) error { return b.AppendScalar(scalar.Zero(b.dt), n) }

// AppendScalar implements [Builder].
func (b *Bytes) AppendScalar(s scalar.Scalar, n int) error {
	return appendScalar(b, &b.rows, s, n, func() error {
		const worthSharing = 16
		if b.copies || n < worthSharing {
			return b.repeat(s.Text(), n)
		}
		if err := b.repeat(s.Text(), 1); err != nil {
			return err
		}
		if err := b.seal(); err != nil {
			return err
		}
		copies, err := extend(b.x, &b.views, min(n-1, math.MaxInt/array.ViewLen)*array.ViewLen)
		kernel.Fill(copies, b.views[len(b.views)-len(copies)-array.ViewLen:][:array.ViewLen])
		return err
	})
}

func (b *Bytes) repeat(v string, n int) error {
	if err := b.reserve(n, min(n, math.MaxInt/max(1, len(v)))*len(v)); err != nil {
		return err
	}
	for range n {
		b.data = append(b.data, v...)
		b.offsets = append(b.offsets, uint32(len(b.data)))
	}
	return nil
}

// AppendArray implements [Builder].
func (b *Bytes) AppendArray(a array.Array) error {
	return appendArray(&b.rows, a, func(c *array.Bytes) error {
		if b.copies {
			return b.copyValues(c)
		}
		if err := b.seal(); err != nil {
			return err
		}
		return b.share(c)
	})
}

func (b *Bytes) copyValues(c *array.Bytes) error {
	views, valid := kernel.Cast[[4]uint32](c.Views()), c.Validity()
	allValid := valid.AllValid()
	size, _ := kernel.ViewLengths(kernel.Cast[[2]uint64](c.Views()))
	for i := range valid.Nulls() {
		size -= uint64(views[i][0])
	}
	// The slack lets most values be copied with a move of fixed size, which takes no call.
	const inline, medium = 12, 48
	if err := b.reserve(len(views), int(min(size+medium, math.MaxInt32))); err != nil {
		return err
	}
	data, end, buffers := b.data[:cap(b.data)], len(b.data), c.Buffers()
	offsets := b.offsets[len(b.offsets):][:len(views)]
	for i := range views {
		switch view := &views[i]; {
		case !allValid && !valid.IsValid(i):
		case view[0] <= inline:
			*(*[inline]byte)(data[end:]) = *(*[inline]byte)(unsafe.Pointer(&view[1]))
			end += int(view[0])
		default:
			if from := buffers[view[2]][view[3]:]; view[0] <= medium && len(from) >= medium {
				chunk := [medium]byte(from)
				*(*[medium]byte)(data[end:]) = chunk
			} else {
				copy(data[end:], from[:view[0]])
			}
			end += int(view[0])
		}
		offsets[i] = uint32(end)
	}
	b.data, b.offsets = data[:end], b.offsets[:len(b.offsets)+len(views)]
	return nil
}

func (b *Bytes) share(c *array.Bytes) error {
	added, err := extend(b.x, &b.views, len(c.Views()))
	if err != nil {
		return err
	}
	copy(added, c.Views())
	if base := uint32(len(b.buffers)); base > 0 {
		views := kernel.Cast[[4]uint32](added)
		for i := range views {
			if views[i][0] > 12 {
				views[i][2] += base
			}
		}
	}
	b.buffers = append(b.buffers, c.Buffers()...)
	return nil
}

// seal turns the copied rows into views.
func (b *Bytes) seal() error {
	if len(b.offsets) <= 1 {
		return nil
	}
	copied, err := array.NewBytes(b.x, b.dt, b.data, b.offsets, array.Validity{})
	if err != nil {
		return format.Invalidf("counting from row %d: %w", len(b.views)/array.ViewLen, err)
	}
	b.data, b.offsets = nil, nil
	return b.share(copied)
}

// Finish implements [Builder].
func (b *Bytes) Finish() (array.Array, error) {
	if len(b.views) > 0 {
		b.note(b.seal())
	}
	built := *b
	v, err := b.finish()
	*b = Bytes{rows: b.rows}
	switch {
	case err != nil:
		return nil, err
	case len(built.offsets) > 1:
		return array.NewBytes(b.x, b.dt, built.data, built.offsets, v)
	}
	return array.TrustedBytes(b.dt, built.views, built.buffers, v)
}
