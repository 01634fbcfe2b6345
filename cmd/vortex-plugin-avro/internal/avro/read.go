package avro

import (
	"github.com/twmb/avro"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
)

// appendTo appends a value of the plain schema to a builder of the node's dtype, or of that with nulls.
func (n *node) appendTo(b builder.Builder, value any) error {
	if value == nil {
		return b.AppendNulls(1)
	}
	fields, _ := value.(object)
	switch n.kind {
	case "optional":
		for _, branch := range n.children {
			if chosen, ok := fields[branch.name]; ok {
				return branch.appendTo(b, chosen)
			}
		}
	case "record", "choice":
		return n.appendFields(b, fields)
	case "enum":
		if number, _ := value.(int32); number >= 0 && int(number) < len(n.symbols) {
			return appendLeaf(b, n.symbols[number])
		}
	case "array":
		return n.appendItems(b, value)
	default:
		return appendLeaf(b, value)
	}
	return format.Corruptf("Avro file: %v is no value of its %s", value, n.kind)
}

func (n *node) appendFields(b builder.Builder, values object) error {
	rows, _ := b.(*builder.Struct)
	field := 0
	for _, child := range n.children {
		if n.kind == "choice" && child.kind == "null" {
			continue
		}
		if err := child.appendTo(rows.Field(field), values[child.name]); err != nil {
			return err
		}
		field++
	}
	rows.EndRows(1)
	return nil
}

func (n *node) appendItems(b builder.Builder, value any) error {
	if entries, isMap := b.(*builder.Wrapper); isMap {
		b = entries.Storage()
	}
	list, _ := b.(*builder.List)
	items, _ := value.([]any)
	for _, item := range items {
		if err := n.children[0].appendTo(list.Elements(), item); err != nil {
			return err
		}
	}
	list.EndList()
	return nil
}

func appendLeaf(b builder.Builder, value any) error {
	switch b := b.(type) {
	case *builder.Bool:
		b.Append(value == true)
	case *builder.Primitive[int32]:
		appendNumber(b, value)
	case *builder.Primitive[int64]:
		appendNumber(b, value)
	case *builder.Primitive[float32]:
		appendNumber(b, value)
	case *builder.Primitive[float64]:
		appendNumber(b, value)
	case *builder.Bytes:
		b.Append(bytesOf(value))
	case *builder.Decimal:
		exact, err := scalar.FromRat(b.DType(), avro.RatFromBytes(bytesOf(value), b.DType().Scale()))
		if err != nil {
			return err
		}
		return b.AppendScalar(exact, 1)
	case *builder.FixedSizeList: // of a UUID
		elements, _ := b.Elements().(*builder.Primitive[uint8])
		elements.AppendSlice(bytesOf(value))
		b.EndLists(1)
	case *builder.Wrapper:
		text, isText := value.(string)
		if !isText {
			return appendLeaf(b.Storage(), value)
		}
		parsed, err := scalar.Parse(b.DType(), text)
		if err != nil {
			return err
		}
		return b.AppendScalar(parsed, 1)
	}
	return nil
}

func appendNumber[T dtype.Number](b *builder.Primitive[T], value any) {
	number, _ := value.(T)
	b.Append(number)
}

func bytesOf(value any) []byte {
	if text, ok := value.(string); ok {
		return []byte(text)
	}
	data, _ := value.([]byte)
	return data
}
