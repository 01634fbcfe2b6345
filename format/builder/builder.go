// Package builder assembles arrays from values and from other arrays.
//
// A finished array is canonical at the top level only. A nested builder never
// decodes the children of an array that it is given: each stays a chunk in the
// encoding that it came in, however short. [NewCopying] is for callers that want
// the opposite.
//
// [Chunked] and [Constant] live here because they decode through the builders.
package builder

import (
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
)

// Builder collects values of one dtype. Assert it to its concrete type for typed
// appends, which allocate only to grow and report running out of room at Finish.
//
// Its memory comes from the [array.Exec] that it was made with. An append that is
// refused for its dtype changes nothing; after any other error, discard the builder.
type Builder interface {
	DType() dtype.DType
	// Len returns the rows appended so far.
	Len() int
	// Size returns the bytes that the builder holds, not counting arrays that it shares.
	Size() int
	// Grow makes room for n more rows.
	Grow(n int) error
	AppendNulls(n int) error
	// AppendZeros appends [scalar.Zero] n times.
	AppendZeros(n int) error
	// AppendScalar appends s n times.
	AppendScalar(s scalar.Scalar, n int) error
	// AppendArray appends all of a. The result may share its memory.
	AppendArray(a array.Array) error
	// SetValidity gives the rows so far the nulls of v. It does nothing if the
	// dtype is not nullable. Rows that are null already cannot become valid.
	SetValidity(v array.Validity) error
	// Finish returns the array, and leaves the builder empty.
	Finish() (array.Array, error)

	// sealed keeps other packages from implementing the interface, so that it can grow.
	sealed()
}

// New returns the builder of dt: a [*Null], [*Bool], [*Primitive] of the matching
// Go type (uint16 for f16), [*Decimal], [*Bytes], [*Struct], [*List],
// [*FixedSizeList], or [*Wrapper] for an extension type, map or variant.
func New(x *array.Exec, dt dtype.DType) Builder { return newBuilder(env{x: x}, dt) }

// NewCopying is [New] for a builder that decodes and copies every level of what it
// is given, so that the result is compact and shares no memory with its sources.
func NewCopying(x *array.Exec, dt dtype.DType) Builder { return newBuilder(env{x, true}, dt) }

// env is what a builder passes on to the builders of its children.
type env struct {
	x      *array.Exec
	copies bool
}

func newBuilder(e env, dt dtype.DType) Builder {
	r := rows{env: e, dt: dt}
	switch dt.Kind() {
	case dtype.KindNull:
		return &Null{rows: r}
	case dtype.KindBool:
		return &Bool{rows: r}
	case dtype.KindPrimitive:
		return newPrimitive(fixed{rows: r})
	case dtype.KindDecimal:
		return &Decimal{fixed{rows: r}}
	case dtype.KindUTF8, dtype.KindBinary:
		return &Bytes{rows: r}
	case dtype.KindStruct:
		return newStruct(r)
	case dtype.KindList:
		return &List{rows: r, elements: newChild(e, dt.Elem())}
	case dtype.KindFixedSizeList:
		return &FixedSizeList{rows: r, elements: newChild(e, dt.Elem())}
	default:
		return &Wrapper{dt: dt, storage: newChild(e, dt.Storage())}
	}
}

// FromScalars returns the array of values, each of dt.
func FromScalars(x *array.Exec, dt dtype.DType, values ...scalar.Scalar) (array.Array, error) {
	b := New(x, dt)
	for _, v := range values {
		if err := b.AppendScalar(v, 1); err != nil {
			return nil, err
		}
	}
	return b.Finish()
}

// Concat returns the rows of the arrays, each of dt, as one array that is canonical at the top level.
func Concat(x *array.Exec, dt dtype.DType, arrays ...array.Array) (array.Array, error) {
	b, total := New(x, dt), 0
	for _, a := range arrays {
		total += a.Len()
	}
	if err := b.Grow(total); err != nil {
		return nil, err
	}
	for _, a := range arrays {
		if err := b.AppendArray(a); err != nil {
			return nil, err
		}
	}
	return b.Finish()
}

func checkArray(dt dtype.DType, a array.Array) error {
	if !a.DType().Equal(dt) {
		return format.Invalidf("cannot append an array of %s to %s", a.DType(), dt)
	}
	return nil
}

// appendFiller appends the values that stand under a null parent.
func appendFiller(b Builder, n int) error {
	if b.DType().Nullable() {
		return b.AppendNulls(n)
	}
	return b.AppendZeros(n)
}
