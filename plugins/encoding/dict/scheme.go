package dict

import (
	"math"
	"math/bits"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/dictionary"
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
		if p = planFor(x, in.Array, true); p == nil {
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

func planTexts(x *array.Exec, codes []uint16, a *array.Bytes, insist bool) *plan {
	maxLen := dictionary.MaxLen
	if !insist {
		maxLen = a.Len() * 2 / 3
		// Text that hardly repeats shows it early.
		const probe = 4096
		if a.Len() > 4*probe {
			head, err := array.As[*array.Bytes](x, a, array.Range(0, probe))
			if err != nil || !new(dictionary.Texts).Encode(codes, head, probe*15/16, math.MaxInt32) {
				return nil
			}
		}
	}
	var d dictionary.Texts
	if !d.Encode(codes, a, maxLen, math.MaxInt32) {
		return nil
	}
	// The values are compressed in turn, typically to about this share.
	size := overhead + codeBytes(a.Len(), d.Len()) + d.Size()*2/3 + 2*d.Len()
	return &plan{codes: codes, size: size, values: func() (array.Array, error) { return d.Values(x, a.DType()) }}
}
