package array

import (
	"fmt"
	"math"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/internal/kernel"
)

// canonical is met by the canonical arrays alone.
type canonical interface {
	Array
	// mapChildren returns the array with f applied to each child.
	mapChildren(f func(Array) (Array, error)) (Array, error)
}

// IsCanonical reports whether the top level of a is in canonical form.
func IsCanonical(a Array) bool {
	_, ok := a.(canonical)
	return ok
}

// enter guards each call into an encoding.
func enter(x *Exec, a Array, rows Rows) error {
	if rows.start < 0 || rows.end > a.Len() {
		return format.Invalidf("rows %d to %d are outside an array of %d", rows.start, rows.end, a.Len())
	}
	if err := x.ctx.Err(); err != nil {
		return err
	}
	// Charging for the call bounds the time that a tree can take without allocating.
	const callCost = 64
	return x.Reserve(1, callCost)
}

// Step calls a.Decode once, and checks its arguments and its result.
func Step(x *Exec, a Array, rows Rows) (Array, error) {
	if err := enter(x, a, rows); err != nil {
		return nil, err
	}
	if rows.count == 0 {
		rows = Rows{}
	}
	out, err := a.Decode(x, rows)
	if err != nil {
		return nil, format.Stored(err)
	}
	if out == nil || out.Len() != rows.count || !out.DType().Equal(a.DType()) {
		return nil, fmt.Errorf("%w: encoding %s did not decode to %d values of %s", format.ErrPlugin, a.Encoding(), rows.count, a.DType())
	}
	return out, nil
}

// Canonicalize returns the chosen rows of a with the top level in canonical form.
func Canonicalize(x *Exec, a Array, rows Rows) (Array, error) {
	for range x.limits.MaxDepth {
		if IsCanonical(a) && rows.start == 0 && rows.end == a.Len() && rows.IsRange() {
			return a, nil
		}
		var err error
		if a, err = Step(x, a, rows); err != nil {
			return nil, err
		}
		rows = All(a)
	}
	return nil, format.Limitf("encoding %s is not canonical after %d steps (MaxDepth)", a.Encoding(), x.limits.MaxDepth)
}

// As is [Canonicalize] for a caller that knows which canonical array to expect.
func As[T Array](x *Exec, a Array, rows Rows) (T, error) {
	c, err := Canonicalize(x, a, rows)
	t, ok := c.(T)
	if err == nil && !ok {
		err = format.Invalidf("an array of %s is not a %T", a.DType(), t)
	}
	return t, err
}

// DecodeAll returns a with every level of its tree in canonical form.
func DecodeAll(x *Exec, a Array) (Array, error) {
	c, err := As[canonical](x, a, All(a))
	if err != nil {
		return nil, err
	}
	if list, ok := c.(*List); ok {
		c = list.Trim()
	}
	return c.mapChildren(func(child Array) (Array, error) { return DecodeAll(x, child) })
}

// DecodeWhole implements Decode for an encoding that can only decode all its
// rows. It calls decode once, keeps the result in cache, and selects from that.
func DecodeWhole(x *Exec, rows Rows, cache *Lazy[Array], decode func(*Exec) (Array, error)) (Array, error) {
	whole, err := cache.Get(x, decode)
	if err != nil {
		return nil, err
	}
	return Canonicalize(x, whole, rows)
}

// Size returns the bytes that a takes once every level is decoded.
func Size(x *Exec, a Array) (int, error) {
	decoded, err := DecodeAll(x, a)
	if err != nil {
		return 0, err
	}
	return decodedSize(decoded), nil
}

func decodedSize(a Array) (size int) {
	switch a := a.(type) {
	case *Bool:
		size = len(a.bits.bytes)
	case Fixed:
		size = len(a.Data())
	case *Bytes:
		_, long := kernel.ViewLengths(kernel.Cast[[2]uint64](a.views))
		size = int(min(uint64(len(a.views))+long, math.MaxInt))
	case *List:
		size = 4 * (len(a.offsets) + len(a.sizes))
	}
	if v, ok := a.(interface{ Validity() Validity }); ok {
		size += len(v.Validity().bits.bytes)
	}
	if p, ok := a.(Parent); ok {
		for _, child := range p.Children() {
			size += decodedSize(child.Array)
		}
	}
	return size
}
