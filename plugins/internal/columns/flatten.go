// Package columns lays arrays out as plain buffers for code outside this module, and checks
// the buffers that come back. The layout is Arrow's, apart from the widths of decimals.
package columns

import (
	"slices"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/kernel"
)

// Column is the buffers of one level of an array. An extension type, a map and a variant are their storage.
//
//	bool             bits
//	number, decimal  values
//	utf8, binary     n+1 offsets, bytes      or, as Views: views, then any number of buffers
//	list             n+1 offsets; one child  or, as Views: offsets, sizes; one child
//	fixed-size list  one child
//	struct           a child for each field
//
// Offsets and sizes are u32.
type Column struct {
	Len int
	// Validity has a bit for each row, set if it is valid. It is empty if all are.
	Validity []byte
	Buffers  [][]byte
	Children []Column
	Form     Form
	// Width is the bytes in a decimal, if that is not the dtype's own.
	Width int
}

// Form is a choice among the layouts of a dtype.
type Form uint8

// The forms.
const (
	Plain Form = iota
	Views
	// Runs is any dtype as the u32 ends of its runs, and a child with the value of each.
	Runs
)

// Style says how [Flatten] lays values out.
type Style struct {
	// Views gives text and binary as views.
	Views bool
	// LeastDecimalWidth widens narrower decimals.
	LeastDecimalWidth int
}

// Flatten decodes a. The buffers share memory with a and with x, and hold little more than its rows use.
func Flatten(x *array.Exec, a array.Array, style Style) (c Column, err error) {
	if a, err = array.Canonicalize(x, a, array.All(a)); err != nil {
		return c, err
	}
	c.Len = a.Len()
	if a, ok := a.(interface{ Validity() array.Validity }); ok && !a.Validity().AllValid() && c.Len > 0 {
		c.Validity = a.Validity().Bits().Bytes()
	}
	var children []array.Array
	switch a := a.(type) {
	case *array.Wrapper:
		return Flatten(x, a.Storage(), style)
	case *array.Null:
		c.Validity = nil
	case *array.Bool:
		c.Buffers = [][]byte{a.Bits().Bytes()}
	case array.Fixed:
		err = c.setFixed(x, a, style)
	case *array.Bytes:
		err = c.setBytes(x, a, style)
	case *array.Struct:
		children = a.Fields()
	case *array.FixedSizeList:
		children = []array.Array{a.Elements()}
	case *array.List:
		var offsets []uint32
		children = make([]array.Array, 1)
		children[0], offsets, err = compute.Flatten(x, a)
		c.Buffers = [][]byte{kernel.Bytes(offsets)}
	}
	c.Children = make([]Column, len(children))
	for i := 0; err == nil && i < len(children); i++ {
		c.Children[i], err = Flatten(x, children[i], style)
	}
	return c, err
}

func (c *Column) setFixed(x *array.Exec, a array.Fixed, style Style) error {
	c.Buffers = [][]byte{a.Data()}
	if a.DType().Kind() != dtype.KindDecimal || a.DType().Width() >= style.LeastDecimalWidth {
		return nil
	}
	wide, err := x.Alloc(a.Len(), style.LeastDecimalWidth)
	if err != nil {
		return err
	}
	c.Buffers[0], c.Width = wide, style.LeastDecimalWidth
	_, err = array.DecodeWide(x, a, array.All(a), wide, c.Width)
	return err
}

func (c *Column) setBytes(x *array.Exec, a *array.Bytes, style Style) error {
	if !style.Views || holdsSpareBytes(a) {
		data, offsets, err := a.Packed(x)
		if err != nil {
			return err
		}
		if first := offsets[0]; first > 0 {
			data, offsets = data[first:], slices.Clone(offsets)
			kernel.Add(kernel.Bytes(offsets), kernel.Bytes(offsets), 4, -uint64(first))
		}
		data = data[:offsets[a.Len()]]
		if !style.Views {
			c.Buffers = [][]byte{kernel.Bytes(offsets), data}
			return nil
		}
		if a, err = array.TrustedPacked(x, a.DType(), data, offsets, a.Validity()); err != nil {
			return err
		}
	}
	c.Form, c.Buffers = Views, append([][]byte{a.Views()}, a.Buffers()...)
	return nil
}

// holdsSpareBytes reports whether the buffers are longer than the values, as when a few rows point into a whole chunk.
func holdsSpareBytes(a *array.Bytes) bool {
	var spare int64
	for _, buffer := range a.Buffers() {
		spare += int64(len(buffer))
	}
	for _, view := range kernel.Cast[[4]uint32](a.Views()) {
		spare -= int64(view[0])
	}
	return spare > 0
}
