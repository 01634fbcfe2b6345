// Package array defines the contract that every encoding meets, and the one
// canonical array of each dtype.
//
// Arrays are immutable trees, safe for concurrent use. An encoding implements
// [Array], whose one real method is Decode. Speed comes from optional
// interfaces, each of which has Decode as its fallback: [ValidityDecoder],
// [IntoDecoder], [Matcher], [MinMaxer] and [Coder].
//
// The canonical arrays are [Null], [Bool], [Primitive], [Decimal], [Bytes],
// [Struct], [List], [FixedSizeList] and [Wrapper]. Canonical describes the top
// level only: fields, elements and storage may stay encoded. [Canonicalize]
// decodes the top level, and [DecodeAll] a whole tree.
package array

import (
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
)

// Encoding names an in-memory form, such as "bitpacked". It selects the write
// plugins for an array, and never appears in a file.
type Encoding string

// Array is a sequence of values of one dtype, in some encoding.
type Array interface {
	DType() dtype.DType
	Len() int
	Encoding() Encoding
	// Decode returns the chosen rows as a simpler array of the same dtype: a
	// canonical one, or one that is a step closer to it. It checks the stored
	// values that it touches. The rows are in bounds, and may be empty. The
	// result may share memory with the array and with x.
	//
	// Call it through [Canonicalize], which checks both sides of this contract.
	Decode(x *Exec, rows Rows) (Array, error)
}

// Base supplies an array's DType and Len when embedded.
type Base struct {
	dt dtype.DType
	n  int
}

// NewBase returns the Base of an array of n values of dt.
func NewBase(dt dtype.DType, n int) Base { return Base{dt, n} }

// DType returns the type of the values.
func (b Base) DType() dtype.DType { return b.dt }

// Len returns the number of values.
func (b Base) Len() int { return b.n }

// ValidityDecoder is an array that can tell which rows are null without decoding values.
type ValidityDecoder interface {
	Array
	DecodeValidity(x *Exec, rows Rows) (Validity, error)
}

// IntoDecoder is a primitive or decimal array that can deliver its values to a
// [Sink], so that the steps of several encodings fuse on data that is in cache.
type IntoDecoder interface {
	Array
	// DecodeInto delivers the chosen rows, in order, and returns their validity.
	// The values of null rows are arbitrary.
	DecodeInto(x *Exec, rows Rows, sink Sink) (Validity, error)
}

// Matcher is an array that can test its values without decoding them.
type Matcher interface {
	Array
	// Match returns a bit for each chosen row, set where the value is not null
	// and satisfies p. It declines by returning false.
	Match(x *Exec, rows Rows, p *Predicate) (matches Bitmap, ok bool, err error)
}

// MinMaxer is an array that can find its extremes without decoding every value.
type MinMaxer interface {
	Array
	// MinMax returns the least and greatest value that is neither null nor NaN,
	// or two nulls if there is none. It declines by returning false.
	MinMax(x *Exec) (lo, hi scalar.Scalar, ok bool, err error)
}

// Parent is an array that shows its children, for printing its tree.
type Parent interface {
	Array
	Children() []Child
}

// Child is an array with its role in a parent. A nil Array is an absent child.
type Child struct {
	Name  string
	Array Array
}
