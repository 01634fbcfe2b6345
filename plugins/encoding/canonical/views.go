package canonical

import (
	"math"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/kernel"
)

const viewsEncoding array.Encoding = "varbinview"

// inlineLen is the longest value that fits in its view.
const inlineLen = 12

// views is text or binary in the canonical layout, but not yet checked.
type views struct {
	array.Base
	views   wire.Ranged
	buffers []wire.Ranged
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
	stored, err := a.views.Rows(rows, array.ViewLen)
	if err != nil {
		return nil, err
	}
	rows.Gather(chosen, stored, array.ViewLen)
	buffers := make([][]byte, len(a.buffers))
	for i, b := range a.buffers {
		var inMemory bool
		buffers[i], inMemory = b.InMemory()
		if !inMemory {
			return a.fetch(x, chosen, validity)
		}
	}
	return array.NewBytesFromViews(x, a.DType(), chosen, buffers, validity)
}

// fetch gives each long value among the chosen views the bytes that it needs. Values that
// lie end to end share a buffer, and no buffer has bytes that were not fetched.
func (a *views) fetch(x *array.Exec, chosen []byte, validity array.Validity) (array.Array, error) {
	type span struct{ buffer, start, end uint64 }
	var spans []span
	list := kernel.Cast[[4]uint32](chosen)
	for i := range list {
		view := &list[i]
		if view[0] <= inlineLen || !validity.IsValid(i) {
			continue
		}
		s := span{uint64(view[2]), uint64(view[3]), uint64(view[3]) + uint64(view[0])}
		if s.buffer >= uint64(len(a.buffers)) || s.end > uint64(a.buffers[s.buffer].Len()) {
			return nil, format.Corruptf("the view in row %d is outside its buffers", i)
		}
		if last := len(spans) - 1; last >= 0 && spans[last].buffer == s.buffer && spans[last].end == s.start {
			spans[last].end = s.end
		} else {
			spans = append(spans, s)
		}
		view[2], view[3] = uint32(len(spans)-1), uint32(s.start-spans[len(spans)-1].start)
	}
	buffers := make([][]byte, len(spans))
	for i, s := range spans {
		var err error
		if buffers[i], err = a.buffers[s.buffer].Read(int(s.start), int(s.end)); err != nil {
			return nil, err
		}
	}
	return array.NewBytesFromViews(x, a.DType(), chosen, buffers, validity)
}

func readViews(_ *array.Exec, n *wire.Node) (array.Array, error) {
	last := max(0, n.NumBuffers()-1)
	n.Expect(last+1, 0, 1)
	n.RequireDType(n.DType.IsBytes(), "neither text nor binary")
	a := &views{array.NewBase(n.DType, n.Len), n.RangedValues(last, n.Len, array.ViewLen), make([]wire.Ranged, last), n.Valid(0)}
	for i := range a.buffers {
		a.buffers[i] = n.Ranged(i)
	}
	return a, nil
}

func writeViews(_ *array.Exec, a *views) (*wire.Parts, error) {
	parts := &wire.Parts{Children: wire.Children(a.valid)}
	for _, b := range append(slices.Clip(a.buffers), a.views) {
		data, err := b.All()
		if err != nil {
			return nil, err
		}
		parts.Buffers = append(parts.Buffers, wire.Buffer{Bytes: data})
	}
	parts.Buffers[len(a.buffers)].Align = array.ViewLen
	return parts, nil
}

// writeBytes copies the long values into one buffer, since the array's own may
// hold far more than its rows use.
func writeBytes(x *array.Exec, a *array.Bytes) (*wire.Parts, error) {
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
		if view := &list[i]; view[0] > inlineLen {
			view[2], view[3], size = 0, uint32(size), size+uint64(view[0])
		}
	}
	if size > math.MaxInt32 {
		return nil, format.Limitf("one segment holds at most 2 GiB of %s", a.DType())
	}
	stored := &views{views: wire.RangedOf(packed), valid: a.Validity().AsArray()}
	if size > 0 {
		data, err := x.Alloc(int(size), 1)
		if err != nil {
			return nil, err
		}
		for i, view := range list {
			if view[0] > inlineLen {
				copy(data[view[3]:], a.At(i))
			}
		}
		stored.buffers = []wire.Ranged{wire.RangedOf(data)}
	}
	return writeViews(x, stored)
}
