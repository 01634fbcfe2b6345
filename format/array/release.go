package array

import (
	"slices"
	"unsafe"

	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/internal/support/pool"
)

// ReleaseExcept recycles the memory of x in which none of the buffers lie, such as scratch and the bytes that
// they were decoded from. Of all that was made with x, only those buffers may be used afterwards.
func (x *Exec) ReleaseExcept(buffers [][]byte) {
	starts := make([]uintptr, len(buffers))
	for i, b := range buffers {
		starts[i] = address(b)
	}
	slices.Sort(starts)
	inUse := func(owned []byte) bool {
		i, _ := slices.BinarySearch(starts, address(owned))
		return i < len(starts) && starts[i]-address(owned) < uintptr(cap(owned))
	}
	x.owned = slices.DeleteFunc(x.owned, func(owned []byte) bool {
		if inUse(owned) {
			return false
		}
		x.used -= len(owned)
		pool.Put(owned)
		return true
	})
	x.held = slices.DeleteFunc(x.held, func(other *Exec) bool {
		if other.has(inUse) {
			return false
		}
		other.Release()
		return true
	})
}

func address(b []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(b))) }

// has reports whether x, or any that it holds, owns memory that matches.
func (x *Exec) has(matches func([]byte) bool) bool {
	return slices.ContainsFunc(x.owned, matches) || slices.ContainsFunc(x.held, func(other *Exec) bool { return other.has(matches) })
}

// AppendBuffers appends all the memory that an array refers to. That is known only if every level of it is canonical.
func AppendBuffers(buffers [][]byte, a Array) (_ [][]byte, known bool) {
	switch a := a.(type) {
	case *Bool:
		buffers = append(buffers, a.bits.bytes)
	case Fixed:
		buffers = append(buffers, a.Data())
	case *Bytes:
		buffers = append(append(buffers, a.views, kernel.Bytes(a.offsets)), a.buffers...)
	case *List:
		buffers = append(buffers, kernel.Bytes(a.offsets), kernel.Bytes(a.sizes))
	}
	if v, ok := a.(interface{ Validity() Validity }); ok {
		buffers = append(buffers, v.Validity().bits.bytes)
	}
	known = IsCanonical(a)
	if p, ok := a.(Parent); ok {
		for _, child := range p.Children() {
			if known {
				buffers, known = AppendBuffers(buffers, child.Array)
			}
		}
	}
	return buffers, known
}
