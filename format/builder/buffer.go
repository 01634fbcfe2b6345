package builder

import (
	mathbits "math/bits"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/kernel"
)

// grow returns s with room for n more values, moving it within the memory of x if need be.
func grow[T dtype.Number](x *array.Exec, s []T, n int) ([]T, error) {
	if n >= 0 && n <= cap(s)-len(s) {
		return s, nil
	}
	const smallest = 16
	want := len(s) + n
	if n < 0 || want < 0 {
		return s, x.Reserve(-1, 1)
	}
	if len(s) > 0 {
		// Powers of two let one builder use what another has outgrown.
		want = max(want, 1<<mathbits.Len(uint(want-1)))
	}
	grown, err := array.Make[T](x, max(want, smallest))
	if err != nil {
		return s, err
	}
	copy(grown, s)
	x.Free(kernel.Bytes(s[:cap(s)]))
	return grown[:len(s)], nil
}

// extend lengthens *s by n values of arbitrary content, and returns those.
func extend[T dtype.Number](x *array.Exec, s *[]T, n int) ([]T, error) {
	grown, err := grow(x, *s, n)
	if err != nil {
		return nil, err
	}
	*s = grown[:len(grown)+n]
	return (*s)[len(grown):], nil
}

// bits is a growing bitmap.
type bits struct {
	bytes []byte
	n     int
}

func (b *bits) bitmap() array.Bitmap { return array.BitmapOf(b.bytes, b.n) }

func (b *bits) extend(x *array.Exec, n int) error {
	added, err := extend(x, &b.bytes, (b.n+n+7)/8-len(b.bytes))
	if err == nil {
		clear(added)
		b.n += n
	}
	return err
}

func (b *bits) fill(x *array.Exec, n int, on bool) error {
	err := b.extend(x, n)
	if err == nil && on {
		b.bitmap().Fill(b.n-n, b.n, true)
	}
	return err
}

func (b *bits) append(x *array.Exec, src array.Bitmap) error {
	err := b.extend(x, src.Len())
	if err == nil {
		b.bitmap().Copy(b.n-src.Len(), src)
	}
	return err
}
