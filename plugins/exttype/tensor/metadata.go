package tensor

import (
	"encoding/json"
	"errors"
	"math"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
)

const (
	sizesField       = 1
	namesField       = 2
	permutationField = 3

	arrowName = "arrow.fixed_shape_tensor"
)

// Metadata implements [dtype.ExtType].
func (t Type) Metadata() []byte {
	if t.id == VectorID {
		return nil
	}
	b := appendPacked(nil, sizesField, t.shape.Sizes)
	for _, name := range t.shape.Names {
		b = protowire.AppendString(protowire.AppendTag(b, namesField, protowire.BytesType), name)
	}
	return appendPacked(b, permutationField, t.shape.Permutation)
}

func appendPacked(b []byte, field protowire.Number, values []uint32) []byte {
	if len(values) == 0 {
		return b
	}
	var packed []byte
	for _, v := range values {
		packed = protowire.AppendVarint(packed, uint64(v))
	}
	return protowire.AppendBytes(protowire.AppendTag(b, field, protowire.BytesType), packed)
}

func readVector(_ []byte, stored dtype.DType) (dtype.ExtType, error) {
	elem, err := elemOf(stored)
	return Type{VectorID, elem, Shape{Sizes: []uint32{uint32(stored.ListSize())}}}, err
}

func vectorFromArrow(_ string, storage dtype.DType) (dtype.ExtType, error) {
	return readVector(nil, storage)
}

func elemOf(storage dtype.DType) (dtype.PType, error) {
	if storage.Kind() != dtype.KindFixedSizeList || storage.Elem().Kind() != dtype.KindPrimitive {
		return 0, format.Unsupportedf("the storage is not a fixed-size list of numbers")
	}
	return storage.Elem().PType(), nil
}

var errMetadata = errors.New("the metadata is damaged")

func readFixedShape(metadata []byte, stored dtype.DType) (dtype.ExtType, error) {
	elem, err := elemOf(stored)
	var shape Shape
	for len(metadata) > 0 && err == nil {
		field, kind, n := protowire.ConsumeField(metadata)
		if n < 0 {
			return nil, errMetadata
		}
		_, _, tagLen := protowire.ConsumeTag(metadata)
		value := metadata[tagLen:n]
		if kind == protowire.BytesType {
			value, _ = protowire.ConsumeBytes(value)
		}
		switch field {
		case sizesField:
			shape.Sizes, err = appendVarints(shape.Sizes, value)
		case namesField:
			shape.Names = append(shape.Names, string(value))
		case permutationField:
			shape.Permutation, err = appendVarints(shape.Permutation, value)
		default:
		}
		metadata = metadata[n:]
	}
	return Type{FixedShapeID, elem, shape}, err
}

// appendVarints reads a repeated field, whose values may come packed or one at a time.
func appendVarints(values []uint32, b []byte) ([]uint32, error) {
	for len(b) > 0 {
		v, n := protowire.ConsumeVarint(b)
		if n < 0 || v > math.MaxUint32 {
			return nil, errMetadata
		}
		values, b = append(values, uint32(v)), b[n:]
	}
	return values, nil
}

// arrowShape is Arrow's metadata, which lists sizes and names in the stored order.
type arrowShape struct {
	Sizes       []uint32 `json:"shape"`
	Names       []string `json:"dim_names,omitempty"`
	Permutation []uint32 `json:"permutation,omitempty"`
}

// ArrowExtension implements [dtype.ArrowExtType].
func (t Type) ArrowExtension() (name, metadata string) {
	if t.id == VectorID {
		return string(VectorID), ""
	}
	stored := arrowShape{make([]uint32, len(t.shape.Sizes)), make([]string, len(t.shape.Names)), t.shape.Permutation}
	for i, size := range t.shape.Sizes {
		stored.Sizes[t.shape.physical(i)] = size
	}
	for i, name := range t.shape.Names {
		stored.Names[t.shape.physical(i)] = name
	}
	text, _ := json.Marshal(stored) //nolint:errchkjson // Numbers and strings always marshal.
	return arrowName, string(text)
}

func fixedShapeFromArrow(metadata string, storage dtype.DType) (dtype.ExtType, error) {
	elem, err := elemOf(storage)
	if err != nil {
		return nil, err
	}
	var stored arrowShape
	if err := json.Unmarshal([]byte(metadata), &stored); err != nil {
		return nil, err
	}
	shape := Shape(stored).clone()
	if err := shape.validate(); err != nil {
		return nil, err
	}
	if shape.elements() != uint64(storage.ListSize()) {
		return nil, errors.New("the shape does not match the storage")
	}
	for i := range shape.Sizes {
		shape.Sizes[i] = stored.Sizes[shape.physical(i)]
	}
	for i := range shape.Names {
		shape.Names[i] = stored.Names[shape.physical(i)]
	}
	return Type{FixedShapeID, elem, shape}, nil
}
