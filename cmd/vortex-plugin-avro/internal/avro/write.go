package avro

import (
	"fmt"
	"slices"

	"github.com/google/uuid"
	"github.com/twmb/avro"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/plugins/exttype/temporal"
)

// getter returns a row as a value of the plain schema.
type getter func(row int) any

// values returns the getter of an array of the node's dtype, or of one that [schemaOf] turns into that.
func (n *node) values(x *array.Exec, a array.Array) (getter, error) {
	if n.dt.Kind() == dtype.KindNull {
		return func(int) any { return nil }, nil
	}
	if n.kind == "optional" {
		return n.branches(x, a, func(int) array.Array { return a })
	}
	_, isTime := temporal.Of(n.dt)
	a, err := array.Canonicalize(x, a, array.All(a))
	if err == nil && isTime {
		a, err = compute.Cast(x, a, n.dt.AsNullable())
	}
	if err == nil {
		a, err = array.Canonicalize(x, a, array.All(a))
	}
	if err != nil {
		return nil, err
	}
	switch a := a.(type) {
	case *array.Wrapper:
		stored := *n
		if isTime {
			stored.dt = n.dt.Storage()
		}
		return stored.values(x, a.Storage())
	case *array.Struct:
		return n.fields(x, a)
	case *array.List:
		return n.items(x, a.Elements(), func(row int) (int, int) { return int(a.Offsets()[row]), int(a.Sizes()[row]) })
	case *array.FixedSizeList:
		size := a.DType().ListSize()
		if n.kind != "array" {
			return n.uuids(x, a.Elements())
		}
		return n.items(x, a.Elements(), func(row int) (int, int) { return row * size, size })
	case *array.Bool:
		return func(row int) any { return a.Bits().Get(row) }, nil
	case *array.Bytes:
		return n.texts(a), nil
	}
	return n.numbers(x, a)
}

// branches returns the getter of a union, which takes the first branch whose array has a value.
func (n *node) branches(x *array.Exec, a array.Array, arrayOf func(nth int) array.Array) (getter, error) {
	type branch struct {
		*node
		valid array.Validity
		value getter
	}
	rows, err := array.DecodeValidity(x, a, array.All(a))
	if err != nil {
		return nil, err
	}
	var branches []branch
	for _, child := range n.children {
		if child.kind == "null" {
			continue
		}
		b, values := branch{node: child}, arrayOf(len(branches))
		if b.valid, err = array.DecodeValidity(x, values, array.All(values)); err != nil {
			return nil, err
		}
		if b.value, err = child.values(x, values); err != nil {
			return nil, err
		}
		branches = append(branches, b)
	}
	return func(row int) any {
		for _, b := range branches {
			if rows.IsValid(row) && b.valid.IsValid(row) {
				return object{b.branchName(): avro.ArrayRecord{b.value(row)}}
			}
		}
		return nil
	}, nil
}

func (n *node) fields(x *array.Exec, a *array.Struct) (_ getter, err error) {
	if n.kind == "choice" {
		return n.branches(x, a, func(nth int) array.Array { return a.Fields()[nth] })
	}
	values := make([]getter, len(n.children))
	for i, child := range n.children {
		if values[i], err = child.values(x, a.Fields()[i]); err != nil {
			return nil, fmt.Errorf("column %q: %w", a.DType().Fields()[i].Name, err)
		}
	}
	return func(row int) any {
		fields := make(avro.ArrayRecord, len(values))
		for i, value := range values {
			fields[i] = value(row)
		}
		return fields
	}, nil
}

func (n *node) items(x *array.Exec, elements array.Array, span func(row int) (start, size int)) (getter, error) {
	value, err := n.children[0].values(x, elements)
	return func(row int) any {
		start, size := span(row)
		items := make([]any, size)
		for i := range items {
			items[i] = value(start + i)
		}
		return items
	}, err
}

func (n *node) uuids(x *array.Exec, elements array.Array) (getter, error) {
	data, _, err := array.Numbers[uint8](x, elements)
	return func(row int) any {
		id := uuid.UUID(data[len(uuid.Nil)*row:])
		if n.kind == "string" {
			return id.String()
		}
		return id[:]
	}, err
}

func (n *node) texts(a *array.Bytes) getter {
	if n.kind != "enum" {
		return func(row int) any { return a.At(row) }
	}
	numbers := map[string]any{}
	for i, symbol := range n.symbols {
		numbers[symbol] = int32(i)
	}
	return func(row int) any { return numbers[string(a.At(row))] } // the library refuses the nil of an unknown symbol
}

func (n *node) numbers(x *array.Exec, a array.Array) (getter, error) {
	a, err := compute.Cast(x, a, n.dt.AsNullable())
	if err != nil {
		return nil, err
	}
	switch n.kind {
	case "int":
		return numbersOf[int32](x, a)
	case "long":
		return numbersOf[int64](x, a)
	case "float":
		return numbersOf[float32](x, a)
	case "double":
		return numbersOf[float64](x, a)
	}
	decimals, err := array.As[*array.Decimal](x, a, array.All(a))
	if err != nil {
		return nil, format.Unsupportedf("%s as an Avro %s", a.DType(), n.kind)
	}
	return func(row int) any { return n.bigEndian(decimals.Unscaled(row).AppendBytes(nil, 32)) }, nil
}

func numbersOf[T dtype.Number](x *array.Exec, a array.Array) (getter, error) {
	values, _, err := array.Numbers[T](x, a)
	return func(row int) any { return values[row] }, err
}

// bigEndian returns a little-endian number in the node's size, or in as few bytes as hold it.
func (n *node) bigEndian(number []byte) []byte {
	signOf := func(b byte) byte { return byte(int8(b) >> 7) }
	for last := len(number) - 1; last > 0 && number[last] == signOf(number[last-1]); last-- {
		number = number[:last]
	}
	for len(number) < n.size {
		number = append(number, signOf(number[len(number)-1]))
	}
	slices.Reverse(number)
	return number
}
