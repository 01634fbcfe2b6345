package canonical

import (
	"math"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/kernel"
)

const viewsEncoding array.Encoding = "varbinview"

// views is text or binary in the canonical layout, but not yet checked.
type views struct {
	array.Base
	views   []byte
	buffers [][]byte
	valid   array.Array
}

func (*views) Encoding() array.Encoding { return viewsEncoding }

func (a *views) Children() []array.Child { return []array.Child{{Name: "validity", Array: a.valid}} }

func (a *views) DecodeValidity(x *array.Exec, rows array.Rows) (array.Validity, error) {
	return array.ValidityFrom(x, a.valid, rows)
}

func (a *views) Decode(x *array.Exec, rows array.Rows) (array.Array, error) {
	validity, err := a.DecodeValidity(x, rows)
	if err != nil {
		return nil, err
	}
	chosen, err := x.Alloc(rows.Len(), array.ViewLen)
	if err != nil {
		return nil, err
	}
	defer x.Free(chosen)
	rows.Gather(chosen, a.views, array.ViewLen)
	return array.NewBytesFromViews(x, a.DType(), chosen, a.buffers, validity)
}

func readViews(_ *array.Exec, n *wire.Node) (array.Array, error) {
	last := max(0, n.NumBuffers()-1)
	n.Expect(last+1, 0, 1)
	n.Require(n.DType.IsBytes(), "%s is neither text nor binary", n.DType)
	a := &views{array.NewBase(n.DType, n.Len), n.Values(last, n.Len, array.ViewLen), make([][]byte, last), n.Valid(0)}
	for i := range a.buffers {
		a.buffers[i] = n.Buffer(i)
	}
	return a, nil
}

func writeViews(_ *array.Exec, a *views) (*wire.Parts, error) {
	parts := &wire.Parts{Children: wire.Children(a.valid)}
	for _, b := range a.buffers {
		parts.Buffers = append(parts.Buffers, wire.Buffer{Bytes: b})
	}
	parts.Buffers = append(parts.Buffers, wire.Buffer{Bytes: a.views, Align: array.ViewLen})
	return parts, nil
}

// writeBytes copies the long values into one buffer, since the array's own may
// hold far more than its rows use.
func writeBytes(x *array.Exec, a *array.Bytes) (*wire.Parts, error) {
	const inline = 12
	packed, err := x.Alloc(a.Len(), array.ViewLen)
	if err != nil {
		return nil, err
	}
	copy(packed, a.Views())
	list := kernel.Cast[[4]uint32](packed)
	for i := range a.Validity().Nulls() {
		list[i] = [4]uint32{}
	}
	var size uint64
	for i := range list {
		if view := &list[i]; view[0] > inline {
			view[2], view[3], size = 0, uint32(size), size+uint64(view[0])
		}
	}
	if size > math.MaxInt32 {
		return nil, format.Limitf("one segment holds at most 2 GiB of %s", a.DType())
	}
	stored := &views{views: packed, valid: a.Validity().AsArray()}
	if size > 0 {
		data, err := x.Alloc(int(size), 1)
		if err != nil {
			return nil, err
		}
		for i, view := range list {
			if view[0] > inline {
				copy(data[view[3]:], a.At(i))
			}
		}
		stored.buffers = [][]byte{data}
	}
	return writeViews(x, stored)
}
