package arrowipc

import (
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/plugins/exttype/temporal"
	"github.com/vortex/vortex/registry"
)

// intervalParts holds, by its unit, the struct whose fields lie side by side in an interval.
var intervalParts = map[int]dtype.DType{
	1: dtype.Struct(dtype.Field{Name: "days", DType: dtype.I32.DType()}, dtype.Field{Name: "milliseconds", DType: dtype.I32.DType()}),
	2: dtype.Struct(dtype.Field{Name: "months", DType: dtype.I32.DType()}, dtype.Field{Name: "days", DType: dtype.I32.DType()},
		dtype.Field{Name: "nanoseconds", DType: dtype.I64.DType()}),
}

// dtype returns the dtype that holds the values of a field, with extension types as r reads them.
func (f *field) dtype(r *registry.Registry) (dtype.DType, error) {
	if f.extension == variantName || f.extension == legacyVariantName {
		return dtype.Variant().WithNullable(f.nullable), nil
	}
	dt, err := f.plainType(r)
	if err == nil && f.extension != "" {
		if f.kind == kindFixedBinary {
			dt = dtype.FixedSizeList(dtype.U8.DType(), uint32(f.params[0]))
		}
		dt, err = r.ResolveArrow(f.extension, f.metadata, dt)
	}
	return dt.WithNullable(f.nullable), err
}

func (f *field) plainType(r *registry.Registry) (dt dtype.DType, err error) {
	children := make([]dtype.Field, len(f.children))
	for i := range f.children {
		children[i].Name = f.children[i].name
		if children[i].DType, err = f.children[i].dtype(r); err != nil {
			return dt, err
		}
	}
	switch f.kind {
	case kindStruct:
		return dtype.Struct(children...), nil
	case kindRuns:
		return children[1].DType.AsNonNullable(), nil
	case kindList, kindLargeList, kindListView, kindLargeListView:
		return dtype.List(children[0].DType), nil
	case kindFixedList:
		return dtype.FixedSizeList(children[0].DType, uint32(f.params[0])), nil
	case kindMap:
		entry := children[0].DType.Fields()
		if len(entry) != 2 {
			return dt, format.Invalidf("the entries of an Arrow map are not pairs")
		}
		return dtype.Map(entry[0].DType.AsNonNullable(), entry[1].DType, f.params[0] != 0)
	}
	if dt, err = f.leafType(); err != nil || dt.Ext() == nil {
		return dt, err
	}
	return r.ResolveType(dtype.Opaque(dt.Ext().ID(), dt.Ext().Metadata(), dt.Storage()))
}

// leafType returns the dtype of a type that has no children.
func (f *field) leafType() (dtype.DType, error) {
	first := f.params[0]
	unit := temporal.Unit(otherWay(first))
	switch f.kind {
	case kindNull:
		return dtype.Null(), nil
	case kindBool:
		return dtype.Bool(), nil
	case kindText, kindLargeText, kindTextView:
		return dtype.UTF8(), nil
	case kindBinary, kindLargeBinary, kindBinaryView, kindFixedBinary:
		return dtype.Binary(), nil
	case kindDecimal:
		if slices.Contains([]int{32, 64, 128, 256}, f.params[2]) {
			return dtype.Decimal(first, f.params[1])
		}
	case kindDate:
		return temporal.Date([2]temporal.Unit{temporal.Days, temporal.Milliseconds}[flag(first != 0)])
	case kindTime:
		if dt, err := temporal.Time(unit); err != nil || 8*dt.Storage().Width() == f.params[1] {
			return dt, err
		}
	case kindTimestamp:
		return temporal.Timestamp(unit, f.zone)
	case kindDuration:
		return temporal.Duration(unit)
	case kindInterval:
		if parts, ok := intervalParts[first]; ok {
			return parts, nil
		}
		return dtype.I32.DType(), nil
	case kindInt, kindFloat:
		for p := dtype.U8; p <= dtype.F64; p++ {
			if other, _ := (Style{}).field("", p.DType()); other.kind == f.kind && other.params == f.params {
				return p.DType(), nil
			}
		}
	}
	return dtype.DType{}, format.Invalidf("Arrow type %d with the parameters %v has no dtype", f.kind, f.params)
}
