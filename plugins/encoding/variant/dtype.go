package variant

import (
	"math"
	"sync"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/plugins/exttype/temporal"
	"github.com/vortex/vortex/registry"
)

// The field of a dtype's message that holds each kind.
const (
	nullField = iota + 1
	boolField
	primitiveField
	decimalField
	utf8Field
	binaryField
	structField
	listField
	extensionField
	fixedListField
	variantField
)

// temporalTypes resolves dates and times, whose encodings need more than an opaque type.
var temporalTypes = sync.OnceValues(func() (*registry.Registry, error) { return registry.New(temporal.Plugin()) })

// parseDType reads the dtype of a typed child. Only here is a dtype stored as protobuf.
func parseDType(m wire.Fields, depth int) (dtype.DType, error) {
	if depth <= 0 {
		return dtype.DType{}, format.Limitf("the dtype of shredded values nests too deep (MaxDepth)")
	}
	kind := nullField
	for kind <= variantField && !m.Has(kind) {
		kind++
	}
	switch t := m.Message(kind); kind {
	case nullField:
		return dtype.Null(), nil
	case boolField:
		return dtype.Bool().WithNullable(t.Bool(1)), nil
	case primitiveField:
		return t.PType(1).DType().WithNullable(t.Bool(2)), nil
	case decimalField:
		dt, err := dtype.Decimal(t.Count(1), int(int32(t.Uint(2))))
		return dt.WithNullable(t.Bool(3)), err
	case utf8Field:
		return dtype.UTF8().WithNullable(t.Bool(1)), nil
	case binaryField:
		return dtype.Binary().WithNullable(t.Bool(1)), nil
	case structField:
		return parseStruct(t, depth)
	case listField:
		elem, err := parseDType(t.Message(1), depth-1)
		return dtype.List(elem).WithNullable(t.Bool(2)), err
	case extensionField:
		storage, err := parseDType(t.Message(2), depth-1)
		return dtype.Opaque(format.ExtID(t.Bytes(1)), t.Bytes(3), storage), err
	case fixedListField:
		elem, err := parseDType(t.Message(1), depth-1)
		return dtype.FixedSizeList(elem, uint32(min(t.Uint(2), math.MaxInt32))).WithNullable(t.Bool(3)), err
	case variantField:
		return dtype.Variant().WithNullable(t.Bool(1)), nil
	}
	return dtype.DType{}, format.Unsupportedf("shredded values of a map, a union or an unknown dtype")
}

func parseStruct(m wire.Fields, depth int) (_ dtype.DType, err error) {
	names, types := m.Repeated(1), m.Messages(2)
	if len(names) != len(types) {
		return dtype.DType{}, format.Corruptf("a struct has %d names for %d dtypes", len(names), len(types))
	}
	fields := make([]dtype.Field, len(names))
	for i := 0; i < len(fields) && err == nil; i++ {
		fields[i].Name = string(names[i])
		fields[i].DType, err = parseDType(types[i], depth-1)
	}
	return dtype.Struct(fields...).WithNullable(m.Bool(3)), err
}
