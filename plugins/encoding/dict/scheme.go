package dict

import (
	"math/bits"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/registry"
)

func scheme() registry.Scheme {
	return registry.Scheme{
		Name:     "dict",
		IDs:      []format.WireID{id},
		Accepts:  func(dt dtype.DType) bool { return dt.Kind() == dtype.KindPrimitive || dt.IsBytes() },
		Estimate: estimate,
		Encode:   encode,
	}
}

// plan is a dictionary that has been built but not yet turned into arrays.
type plan struct {
	codes []uint16
	// size estimates the bytes in all.
	size   int
	values func() (array.Array, error)
	err    error
}

// planFor builds the dictionary. Unless insisted on, it gives up, with a nil plan, once that cannot pay.
func planFor(x *array.Exec, a array.Array, insist bool) *plan {
	codes, err := array.Make[uint16](x, a.Len())
	if err != nil {
		return &plan{err: err}
	}
	if a, ok := a.(*array.Bytes); ok {
		return planTexts(x, codes, a, insist)
	}
	return planNumbers(x, codes, a.(array.Fixed), insist)
}

func estimate(x *array.Exec, in *registry.Input) (int, error) {
	p := registry.Memo(in, func() *plan { return planFor(x, in.Array, false) })
	if p == nil {
		return registry.Skip, nil
	}
	return p.size, p.err
}

func encode(x *array.Exec, in *registry.Input) (array.Array, error) {
	p := registry.Memo(in, func() *plan { return nil })
	if p == nil {
		p = planFor(x, in.Array, true)
		if p == nil {
			return nil, nil
		}
	}
	if p.err != nil {
		return nil, p.err
	}
	values, err := p.values()
	if err != nil {
		return nil, err
	}
	codes, err := array.Narrowest(x, array.FromSlice(p.codes))
	if err != nil {
		return nil, err
	}
	return New(codes, NewValues(values))
}

// overhead is the nodes of the dictionary, its codes and its values.
const overhead = 4 * wire.NodeOverhead

// codeBytes estimates n codes among so many values: packed in whole blocks, or as they are.
func codeBytes(n, distinct int) int {
	width := bits.Len(uint(distinct - 1))
	return min((n+1023)/1024*128*width, n*((width+7)/8))
}
