package abi

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/plugins/internal/columns"
	"github.com/vortex/vortex/plugins/internal/foreign"
	"github.com/vortex/vortex/registry"
)

// The numbers of the kinds of dtype. Those of u8 to f64 follow kindPrimitive, in the order of [dtype.PType].
const (
	kindNull, kindBool, kindPrimitive = 0, 1, 2

	kindDecimal = 12 + iota
	kindUTF8
	kindBinary
	kindStruct
	kindList
	kindFixedSizeList
	kindMap
	kindExtension
	kindVariant
)

var kindNumbers = map[dtype.Kind]int{
	dtype.KindNull: kindNull, dtype.KindBool: kindBool, dtype.KindPrimitive: kindPrimitive, dtype.KindDecimal: kindDecimal,
	dtype.KindUTF8: kindUTF8, dtype.KindBinary: kindBinary, dtype.KindStruct: kindStruct, dtype.KindList: kindList,
	dtype.KindFixedSizeList: kindFixedSizeList, dtype.KindMap: kindMap, dtype.KindExtension: kindExtension, dtype.KindVariant: kindVariant,
}

var maxDepth = format.Limits{}.WithDefaults().MaxDepth

// dtype writes a type as bytes, so that a module can skip it or hand it back.
func (w *Writer) dtype(dt dtype.DType) {
	var t Writer
	kind := kindNumbers[dt.Kind()]
	if kind == kindPrimitive {
		kind += int(dt.PType())
	}
	t.Int(kind)
	t.Bool(dt.Nullable())
	switch kind {
	case kindDecimal:
		t.Int(dt.Precision())
		t.Int(dt.Scale())
	case kindStruct:
		writeList(&t, dt.Fields(), func(f dtype.Field) {
			t.Text(f.Name)
			t.dtype(f.DType)
		})
	case kindList:
		t.dtype(dt.Elem())
	case kindFixedSizeList:
		t.Int(dt.ListSize())
		t.dtype(dt.Elem())
	case kindMap:
		t.Bool(dt.KeysSorted())
		t.dtype(dt.Elem().Fields()[0].DType)
		t.dtype(dt.Elem().Fields()[1].DType)
	case kindExtension:
		t.Text(string(dt.Ext().ID()))
		t.Bytes(dt.Ext().Metadata())
		t.dtype(dt.Storage().AsNonNullable())
	}
	w.Bytes(slices.Concat(t.Pieces()...))
}

// dtype reads a type, with its extension types as the registry has them.
func (r *Reader) dtype(types *registry.Registry) dtype.DType {
	dt := r.storedType(maxDepth)
	if r.err == nil {
		dt, r.err = types.ResolveType(dt)
	}
	return dt
}

func (r *Reader) storedType(depth int) (dt dtype.DType) {
	t := Reader{rest: r.Bytes(), items: r.items, err: r.err}
	if depth == 0 {
		t.fail(errors.New("a type is nested too deep"))
	}
	kind, nullable := t.Int(), t.Bool()
	var err error
	switch kind {
	case kindNull:
		dt = dtype.Null()
	case kindBool:
		dt = dtype.Bool()
	case kindDecimal:
		dt, err = dtype.Decimal(t.Int(), int(max(math.MinInt16, min(t.Signed(), math.MaxInt16))))
	case kindUTF8:
		dt = dtype.UTF8()
	case kindBinary:
		dt = dtype.Binary()
	case kindStruct:
		dt = dtype.Struct(readList(&t, func() dtype.Field { return dtype.Field{Name: t.Text(), DType: t.storedType(depth - 1)} })...)
	case kindList:
		dt = dtype.List(t.storedType(depth - 1))
	case kindFixedSizeList:
		size := min(t.Int(), math.MaxInt32)
		dt = dtype.FixedSizeList(t.storedType(depth-1), uint32(size))
	case kindMap:
		sorted := t.Bool()
		dt, err = dtype.Map(t.storedType(depth-1), t.storedType(depth-1), sorted)
	case kindExtension:
		dt = dtype.Opaque(format.ExtID(t.Text()), t.Bytes(), t.storedType(depth-1))
	case kindVariant:
		dt = dtype.Variant()
	default:
		if kind > kindVariant {
			err = fmt.Errorf("no dtype has the number %d", kind)
		} else {
			dt = dtype.PType(kind - kindPrimitive).DType()
		}
	}
	r.items = t.items
	r.fail(cmp.Or(t.err, err, t.End()))
	return dt.WithNullable(nullable)
}

// Values adds the values of a, in memory that they share with a and x.
func (w *Writer) Values(x *array.Exec, a array.Array) error {
	c, err := columns.Flatten(x, a, columns.Style{})
	if err == nil {
		w.column(c)
	}
	return err
}

func (w *Writer) column(c columns.Column) {
	w.Int(c.Len)
	w.Bytes(c.Validity)
	writeList(w, c.Buffers, w.Bytes)
	writeList(w, c.Children, w.column)
}

// Values takes values of dt, and checks them.
func (r *Reader) Values(x *array.Exec, dt dtype.DType) (a array.Array) {
	c := r.column(maxDepth)
	if r.err == nil {
		a, r.err = columns.Assemble(x, c, dt)
	}
	return a
}

func (r *Reader) column(depth int) columns.Column {
	if depth == 0 {
		r.fail(errors.New("values are nested too deep"))
	}
	return columns.Column{
		Len: r.Int(), Validity: r.Bytes(), Buffers: readList(r, r.Bytes),
		Children: readList(r, func() columns.Column { return r.column(depth - 1) }),
	}
}

func (r *Reader) rows(x *array.Exec, n int) (rows array.Rows) {
	runs := r.Bytes()
	if r.err == nil {
		rows, r.err = foreign.ParseRows(x, runs, n)
	}
	return rows
}
