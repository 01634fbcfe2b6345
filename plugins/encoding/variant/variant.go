// Package variant stores semi-structured values in Parquet's Variant encoding.
//
// A file may keep some values, or some of their fields, shredded into a typed child. They
// are put together again when decoded, and are written unshredded.
//
//	vortex.parquet.variant
//	  metadata  1: whether there are values, 2: the dtype of the typed child, if there is one,
//	            3: whether the values are nullable
//	  children  the validity, if there are nulls; the metadata; the values; the typed child,
//	            as Parquet shreds: each field and element is a struct of value and typed_value
//
//	vortex.variant
//	  metadata  1: the dtype of the typed child, if there is one
//	  children  the variants, in another encoding; the typed child, whose fields and elements
//	            are plain values or variants, and take precedence where they are not null
package variant

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/format/wire"
	codec "github.com/vortex/vortex/internal/codec/variant"
	"github.com/vortex/vortex/registry"
)

const (
	variantID format.WireID = "vortex.variant"
	parquetID format.WireID = "vortex.parquet.variant"

	parquetEncoding array.Encoding = "parquet_variant"
)

// Plugin returns the readers and the writers.
func Plugin() registry.Plugin {
	return registry.Plugin{
		Name:    "variant",
		Readers: []registry.Reader{{ID: variantID, Read: readVariant}, {ID: parquetID, Read: readParquet}},
		Writers: []registry.Writer{
			registry.WriterOf("variant", variantID, writeVariant),
			registry.WriterOf(parquetEncoding, parquetID, writeParquet),
		},
	}
}

// parquet is the byte strings of variants, not yet checked. Values is nil if all are shredded.
type parquet struct {
	array.Base
	valid, metadata, values array.Array
}

func (*parquet) Encoding() array.Encoding { return parquetEncoding }

func (a *parquet) Children() []array.Child {
	return []array.Child{{Name: "validity", Array: a.valid}, {Name: "metadata", Array: a.metadata}, {Name: "value", Array: a.values}}
}

func (a *parquet) DecodeValidity(x *array.Exec, rows array.Rows) (array.Validity, error) {
	return array.ValidityFrom(x, a.valid, rows)
}

// variantNull stands in for a missing value, as Parquet prescribes.
var variantNull = scalar.Binary([]byte{0})

func (a *parquet) Decode(x *array.Exec, rows array.Rows) (array.Array, error) {
	validity, err := a.DecodeValidity(x, rows)
	if err != nil {
		return nil, err
	}
	var values array.Array = builder.NewConstant(variantNull, rows.Len())
	if a.values != nil {
		if values, err = compute.FillNull(x, array.Select(a.values, rows), variantNull); err != nil {
			return nil, err
		}
	}
	parts, err := checked(x, array.Select(a.metadata, rows), values, validity)
	if err != nil {
		return nil, err
	}
	return wrap(a.DType(), parts[0], parts[1], validity)
}

// checked decodes the two byte strings of some variants, and checks those of the valid rows.
func checked(x *array.Exec, metadata, values array.Array, v array.Validity) (parts [2]*array.Bytes, err error) {
	for i, a := range []array.Array{metadata, values} {
		if parts[i], err = array.As[*array.Bytes](x, a, array.All(a)); err != nil {
			return parts, err
		}
	}
	var keys *codec.Metadata
	var previous []byte
	for row := range v.Rows(values.Len()).All() {
		stored, value := parts[0].At(row), parts[1].At(row)
		work := len(value)
		if keys == nil || !bytes.Equal(stored, previous) {
			previous, work = stored, work+len(stored)
			keys, err = codec.NewMetadata(stored)
		}
		// Rows may share their bytes, so the memory alone does not bound the work.
		if err := x.Reserve(work, 1); err != nil {
			return parts, err
		}
		if err == nil {
			err = keys.Validate(value)
		}
		if err != nil {
			return parts, fmt.Errorf("row %d: %w", row, refusal(err))
		}
	}
	return parts, nil
}

func refusal(err error) error {
	if errors.Is(err, codec.ErrLimit) {
		return format.Limitf("%w", err)
	}
	return format.Invalidf("%w", err)
}

func wrap(dt dtype.DType, metadata, values array.Array, v array.Validity) (array.Array, error) {
	storage, err := array.NewStruct(dt.Storage(), values.Len(), []array.Array{metadata, values}, v)
	if err != nil {
		return nil, err
	}
	return array.TrustedWrap(dt, storage)
}

func readParquet(x *array.Exec, n *wire.Node) (array.Array, error) {
	n.RequireDType(n.DType.Kind() == dtype.KindVariant, "not a variant")
	m := n.Fields()
	hasValues, hasTyped, children := m.Bool(1), m.Has(2), 1
	n.Require(hasValues || hasTyped, "there are neither values nor a typed child")
	if hasValues {
		children++
	}
	if hasTyped {
		children++
	}
	n.Expect(0, children, children+1)
	a, first := &parquet{Base: array.NewBase(n.DType, n.Len)}, 0
	if n.NumChildren() > children {
		a.valid, first = n.Valid(0), 1
	}
	a.metadata = n.Child(first, dtype.Binary(), n.Len)
	if hasValues {
		a.values = n.Child(first+1, dtype.Binary().WithNullable(m.Bool(3)), n.Len)
	}
	if !hasTyped {
		return a, nil
	}
	return readShredded(x, n, a, m.Message(2), true)
}

func readVariant(x *array.Exec, n *wire.Node) (array.Array, error) {
	n.RequireDType(n.DType.Kind() == dtype.KindVariant, "not a variant")
	m := n.Fields()
	if !m.Has(1) {
		n.Expect(0, 1, 1)
		return n.Child(0, n.DType, n.Len), nil
	}
	n.Expect(0, 2, 2)
	return readShredded(x, n, n.Child(0, n.DType, n.Len), m.Message(1), false)
}

func writeVariant(x *array.Exec, a *array.Wrapper) (*wire.Parts, error) {
	s, err := array.As[*array.Struct](x, a.Storage(), array.All(a))
	if err != nil {
		return nil, err
	}
	parts, err := checked(x, s.Fields()[0], s.Fields()[1], s.Validity())
	return &wire.Parts{Children: wire.Children(&parquet{a.Base, s.Validity().AsArray(), parts[0], parts[1]})}, err
}

func writeParquet(_ *array.Exec, a *parquet) (*wire.Parts, error) {
	return &wire.Parts{
		Metadata: wire.Message{}.Bool(1, true).Bool(3, a.values.DType().Nullable()),
		Children: wire.Children(a.valid, a.metadata, a.values),
	}, nil
}
