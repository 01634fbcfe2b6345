// Package tensor holds vectors and tensors of a fixed shape. Both are stored as
// fixed-size lists of numbers that are never null, and claim equality alone.
//
//	vortex.tensor.vector              floats; no metadata
//	vortex.tensor.fixed_shape_tensor  protobuf: 1 shape, 2 dimension names, 3 permutation
//
// Files keep the element type, and a vector's length, only in the storage dtype.
package tensor

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/registry"
)

// The IDs of the types, and the edition that permits them.
const (
	VectorID     format.ExtID = "vortex.tensor.vector"
	FixedShapeID format.ExtID = "vortex.tensor.fixed_shape_tensor"
	Edition                   = "tensor2026.04.0"
)

// Plugin returns the plugin that reads both types.
func Plugin() registry.Plugin {
	return registry.Plugin{
		Name: "tensor",
		ExtTypes: []registry.ExtType{
			{ID: VectorID, Read: readVector, Parse: parserOf("vector", VectorID), ArrowName: string(VectorID), FromArrow: vectorFromArrow},
			{ID: FixedShapeID, Read: readFixedShape, Parse: parserOf("tensor", FixedShapeID), ArrowName: arrowName, FromArrow: fixedShapeFromArrow},
		},
		Editions: []format.Edition{{Name: Edition, ExtTypes: []format.ExtID{FixedShapeID, VectorID}}},
	}
}

// Shape describes the dimensions of a tensor in their logical order.
type Shape struct {
	// Sizes has the length of each dimension. It is empty for a single number.
	Sizes []uint32
	// Names is empty, or names each dimension.
	Names []string
	// Permutation is empty, or says for each dimension which one it is in the
	// row-major order that the elements are stored in.
	Permutation []uint32
}

func (s Shape) clone() Shape {
	return Shape{slices.Clone(s.Sizes), slices.Clone(s.Names), slices.Clone(s.Permutation)}
}

// elements returns the product of the sizes, or a number above MaxInt32 if it is one.
func (s Shape) elements() uint64 {
	n := uint64(1)
	for _, size := range s.Sizes {
		n = min(n*uint64(size), math.MaxInt32+1)
	}
	return n
}

func (s Shape) validate() error {
	const mostDimensions = 64
	switch {
	case len(s.Sizes) > mostDimensions || s.elements() > math.MaxInt32:
		return fmt.Errorf("the shape has over %d dimensions or %d elements", mostDimensions, math.MaxInt32)
	case len(s.Names) > 0 && len(s.Names) != len(s.Sizes):
		return fmt.Errorf("%d names for %d dimensions", len(s.Names), len(s.Sizes))
	case len(s.Permutation) > 0 && len(s.Permutation) != len(s.Sizes):
		return fmt.Errorf("a permutation of %d for %d dimensions", len(s.Permutation), len(s.Sizes))
	}
	for i := range s.Permutation {
		if !slices.Contains(s.Permutation, uint32(i)) {
			return fmt.Errorf("%v is not a permutation", s.Permutation)
		}
	}
	return nil
}

// Vector returns the type of vectors of n floats.
func Vector(elem dtype.PType, n uint32) (dtype.DType, error) {
	return dtype.Extension(Type{VectorID, elem, Shape{Sizes: []uint32{n}}})
}

// FixedShape returns the type of tensors of one shape.
func FixedShape(elem dtype.PType, shape Shape) (dtype.DType, error) {
	return dtype.Extension(Type{FixedShapeID, elem, shape.clone()})
}

// Type is the declaration of a vector or a tensor, as [dtype.DType.Ext] returns it.
type Type struct {
	id    format.ExtID
	elem  dtype.PType
	shape Shape
}

// Elem returns the type of the elements.
func (t Type) Elem() dtype.PType { return t.elem }

// Shape returns the dimensions. A vector has one.
func (t Type) Shape() Shape { return t.shape.clone() }

// ID implements [dtype.ExtType].
func (t Type) ID() format.ExtID { return t.id }

// Claims implements [dtype.ExtType].
func (Type) Claims() dtype.Claims { return dtype.Equality }

// Storage implements [dtype.ExtType].
func (t Type) Storage() dtype.DType {
	return dtype.FixedSizeList(t.elem.DType(), uint32(t.shape.elements()))
}

// Validate implements [dtype.ExtType].
func (t Type) Validate() error {
	switch {
	case t.id == "":
		return errors.New("not made by a constructor")
	case t.elem > dtype.F64 || t.id == VectorID && !t.elem.IsFloat():
		return fmt.Errorf("the elements cannot be %s", t.elem)
	}
	return t.shape.validate()
}

// String returns the type as in "vector<f32, 768>" or "tensor<u8, 28x28>".
func (t Type) String() string {
	if t.id == VectorID {
		return fmt.Sprintf("vector<%s, %d>", t.elem, t.shape.elements())
	}
	sizes := make([]string, len(t.shape.Sizes))
	for i, size := range t.shape.Sizes {
		sizes[i] = strconv.FormatUint(uint64(size), 10)
	}
	parts := []string{t.elem.String()}
	if len(sizes) > 0 {
		parts = append(parts, strings.Join(sizes, "x"))
	}
	if len(t.shape.Names) > 0 {
		parts = append(parts, fmt.Sprintf("names %q", t.shape.Names))
	}
	if len(t.shape.Permutation) > 0 {
		parts = append(parts, fmt.Sprint("permutation ", t.shape.Permutation))
	}
	return "tensor<" + strings.Join(parts, ", ") + ">"
}

// FormatValue implements [scalar.Formatter], with nested lists in logical order.
func (t Type) FormatValue(storage scalar.Scalar) string {
	items := storage.Items()
	if len(items) == 0 {
		return "[]"
	}
	strides := make([]int, len(t.shape.Sizes))
	for i := range strides {
		strides[i] = 1
		for j, size := range t.shape.Sizes {
			if t.shape.physical(j) > t.shape.physical(i) {
				strides[i] *= int(size)
			}
		}
	}
	var nest func(dimension, at int) string
	nest = func(dimension, at int) string {
		if dimension == len(strides) {
			return items[at].String()
		}
		parts := make([]string, t.shape.Sizes[dimension])
		for i := range parts {
			parts[i] = nest(dimension+1, at+i*strides[dimension])
		}
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return nest(0, 0)
}

// physical returns where a logical dimension comes in the stored order.
func (s Shape) physical(logical int) int {
	if len(s.Permutation) == 0 {
		return logical
	}
	return int(s.Permutation[logical])
}
