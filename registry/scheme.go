package registry

import (
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
)

// Scheme tells the compressor when and how to produce an encoding.
//
// A scheme does one step. It leaves the children of its result canonical, and the
// compressor goes on to compress whichever the write plugin then lists.
type Scheme struct {
	Name string
	// IDs are the wire IDs that the result needs. The scheme is used only if all are enabled.
	IDs []format.WireID
	// Compact limits the scheme to writers that put size before speed, or that ask for it by name.
	Compact bool
	// Accepts reports whether the scheme applies to a dtype.
	Accepts func(dt dtype.DType) bool
	// Encode returns an array with the same dtype and values as the input, or nil to decline.
	Encode func(x *array.Exec, in *Input) (array.Array, error)
	// Estimate, if set, returns about how many bytes the input would take once the
	// children are compressed too, or [Skip], or [Sample]. Without it, the compressor samples.
	Estimate func(x *array.Exec, in *Input) (int, error)
	// Produces, if set, replaces IDs when a parent rules schemes out: see [wire.Child.Skip].
	// A dictionary under an ID of your own would list "vortex.dict" too.
	Produces []format.WireID
	// OldestReader, if set, is the first release of Rust Vortex that reads the result, where
	// that is later than its IDs promise. The scheme is not used for an older edition.
	OldestReader string
}

// The answers of [Scheme.Estimate] that are not sizes.
const (
	// Skip says that the scheme cannot win.
	Skip = -1
	// Sample asks the compressor to find the size by encoding a sample.
	Sample = -2
)

// Input is an array that the compressor offers to schemes.
type Input struct {
	// Array is canonical and not empty. If it has a fixed width, each null row holds
	// a copy of a valid neighbour, or zero if there is none, so that a scheme can
	// treat all values alike.
	Array array.Array
	// IsSample says that Array stands in for a longer one, and the result is only measured.
	IsSample bool
	// Compact says that the writer puts size before speed.
	Compact bool
	// Target is the IDs that may be written.
	Target *Target
	// State is private to the scheme at this place in this column. It holds what the
	// scheme left there for an earlier chunk, such as a trained table, or nil. Other
	// chunks may be reading that value: replace it, and never change it.
	State *any

	memos map[any]any
}

// Memo returns what compute finds out about the input, calling it once for each
// type T, so that several schemes share one pass over the values.
func Memo[T any](in *Input, compute func() T) T {
	key := (*T)(nil)
	if v, ok := in.memos[key].(T); ok {
		return v
	}
	v := compute()
	if in.memos == nil {
		in.memos = map[any]any{}
	}
	in.memos[key] = v
	return v
}
