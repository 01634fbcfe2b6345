// Package overwrite destroys the memory of an array, as a caller does who uses a buffer again.
package overwrite

import (
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
)

// After lends use a decoded copy of a, and then overwrites every byte of that.
func After(x *array.Exec, a array.Array, use func(array.Array) error) error {
	b := builder.NewCopying(x.Fork(), a.DType())
	if err := b.AppendArray(a); err != nil {
		return err
	}
	lent, err := b.Finish()
	if err != nil {
		return err
	}
	defer All(lent)
	return use(lent)
}

// All overwrites the canonical arrays in a's tree with zeros, which keeps offsets and views in bounds.
func All(a array.Array) {
	switch a := a.(type) {
	case *array.Bool:
		clear(a.Bits().Bytes())
	case array.Fixed:
		clear(a.Data())
	case *array.Bytes:
		clear(a.Views())
		for _, buffer := range a.Buffers() {
			clear(buffer)
		}
	case *array.List:
		clear(a.Offsets())
		clear(a.Sizes())
	}
	if nullable, ok := a.(interface{ Validity() array.Validity }); ok {
		clear(nullable.Validity().Bits().Bytes())
	}
	if parent, ok := a.(array.Parent); ok {
		for _, child := range parent.Children() {
			All(child.Array)
		}
	}
}
