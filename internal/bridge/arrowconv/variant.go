package arrowconv

import (
	"github.com/apache/arrow-go/v18/arrow"
	arrowarray "github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/extensions"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/codec/variant"
	"github.com/vortex/vortex/internal/support/safely"
)

// IsShredded reports whether f is a variant that keeps some of its values in typed
// columns. Such a field imports, but only an unshredded one is exported.
func IsShredded(f arrow.Field) bool {
	name, _, _ := ExtensionOf(f)
	t, ok := StorageOf(f.Type).(*arrow.StructType)
	return ok && isVariant(name) && hasTypedValue(t)
}

func hasTypedValue(t *arrow.StructType) bool { return len(t.FieldIndices("typed_value")) > 0 }

func importVariant(x *array.Exec, s span, dt dtype.DType) (array.Array, error) {
	t, ok := StorageOf(s.data.DataType()).(*arrow.StructType)
	if !ok {
		return nil, mismatch(s.data.DataType(), dt)
	}
	if hasTypedValue(t) {
		whole, err := unshred(s, t)
		if err != nil {
			return nil, format.Invalidf("shredded variant: %s", err.Error())
		}
		defer whole.Release()
		return importVariant(x, span{data: whole.Data(), n: s.n, live: s.live}, dt)
	}
	v, err := s.validity()
	if err != nil {
		return nil, err
	}
	var parts [2]*array.Bytes
	for i, f := range dt.Storage().Fields() {
		at, ok := t.FieldIdx(f.Name)
		if !ok {
			return nil, mismatch(t, dt)
		}
		part, err := importSpan(x, s.child(at, s.first(), s.n, v), f.DType)
		if err == nil {
			parts[i], err = array.As[*array.Bytes](x, part, array.All(part))
		}
		if err != nil {
			return nil, err
		}
	}
	for row := range v.Rows(s.n).All() {
		if err := variant.Validate(parts[0].At(row), parts[1].At(row)); err != nil {
			return nil, format.Invalidf("row %d: %w", row, err)
		}
	}
	storage, err := array.NewStruct(dt.Storage(), s.n, []array.Array{parts[0], parts[1]}, v)
	if err != nil {
		return nil, err
	}
	return array.TrustedWrap(dt, storage)
}

func unshred(s span, storage *arrow.StructType) (whole *extensions.VariantArray, err error) {
	t, err := extensions.NewVariantType(storage)
	if err != nil {
		return nil, err
	}
	err = safely.Do(func() (err error) {
		data := arrowarray.NewData(t, s.n, s.data.Buffers(), s.data.Children(), arrowarray.UnknownNullCount, s.first())
		defer data.Release()
		shredded, _ := arrowarray.NewExtensionData(data).(*extensions.VariantArray)
		defer shredded.Release()
		whole, err = extensions.UnshredVariant(shredded, heap)
		return err
	})
	return whole, err
}

// variantStorage returns the storage of a variant with its fields in the order of t.
func variantStorage(x *array.Exec, storage array.Array, t arrow.DataType) (array.Array, error) {
	wanted, ok := t.(*arrow.StructType)
	if !ok || wanted.NumFields() != 2 || wanted.Field(0).Name != "value" {
		return storage, nil
	}
	s, err := array.As[*array.Struct](x, storage, array.All(storage))
	if err != nil {
		return nil, err
	}
	return array.NewStruct(s.DType(), s.Len(), []array.Array{s.Fields()[1], s.Fields()[0]}, s.Validity())
}
