package arrowconv

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
)

// Import returns an Arrow array as one of dt, after checking its values. The
// result shares the Arrow array's memory and holds no reference count on it.
func Import(x *array.Exec, a arrow.Array, dt dtype.DType) (array.Array, error) {
	return importSpan(x, span{data: a.Data(), n: a.Len()}, dt)
}

// ImportRecord is [Import] for the rows from start up to end of a record, whose
// columns are the fields of the struct dt.
func ImportRecord(x *array.Exec, record arrow.RecordBatch, start, end int, dt dtype.DType) (*array.Struct, error) {
	if int(record.NumCols()) != len(dt.Fields()) {
		return nil, format.Invalidf("a record of %d columns does not match %s", record.NumCols(), dt)
	}
	columns := make([]array.Array, record.NumCols())
	for i, f := range dt.Fields() {
		var err error
		if columns[i], err = importSpan(x, span{data: record.Column(i).Data(), start: start, n: end - start}, f.DType); err != nil {
			return nil, inColumn(f.Name, err)
		}
	}
	return array.NewStruct(dt, end-start, columns, array.Validity{})
}

// span is some rows of an Arrow array.
type span struct {
	data     arrow.ArrayData
	start, n int
	// live has a null for each row under a null parent. Arrow lets such a row hold
	// anything, even a null in a field that is not nullable.
	live array.Validity
}

// first returns where the span starts in its buffers.
func (s span) first() int { return s.data.Offset() + s.start }

func (s span) buffer(i int) []byte {
	if buffers := s.data.Buffers(); i < len(buffers) && buffers[i] != nil {
		return buffers[i].Bytes()
	}
	return nil
}

// values returns the span's share of buffer i, and as many values more as extra says.
func (s span) values(i, width, extra int) ([]byte, error) {
	b := s.buffer(i)
	switch {
	case s.n == 0 || width == 0:
		return make([]byte, extra*width), nil
	case len(b)/width-extra-s.n < s.first():
		return nil, s.short()
	}
	return b[s.first()*width:][:(s.n+extra)*width], nil
}

func (s span) bits(i int) (array.Bitmap, error) {
	b, end := s.buffer(i), s.first()+s.n
	switch {
	case s.n == 0:
		return array.Bitmap{}, nil
	case len(b) <= (end-1)/8:
		return array.Bitmap{}, s.short()
	}
	return array.BitmapOf(b, end).Slice(s.first(), end), nil
}

func (s span) validity() (array.Validity, error) {
	if s.data.NullN() == 0 || len(s.buffer(0)) == 0 {
		return s.live, nil
	}
	bits, err := s.bits(0)
	if err != nil {
		return array.Validity{}, err
	}
	return array.ValidWhere(bits).And(s.live), nil
}

func (s span) child(i, start, n int, live array.Validity) span {
	if i >= len(s.data.Children()) {
		return span{}
	}
	return span{s.data.Children()[i], start, n, live}
}

func (s span) short() error {
	return format.Invalidf("a buffer is too short for the Arrow array of %s", s.data.DataType())
}

func importSpan(x *array.Exec, s span, dt dtype.DType) (array.Array, error) {
	if s.data == nil || s.data.Offset() < 0 || s.start < 0 || s.n < 0 || s.start > s.data.Len()-s.n || s.first() < 0 {
		return nil, format.Invalidf("the Arrow array for %s is missing or too short", dt)
	}
	if !dt.Nullable() && !s.live.AllValid() {
		return importUnderNulls(x, s, dt)
	}
	switch t := StorageOf(s.data.DataType()).(type) {
	case *arrow.NullType:
		if dt.Kind() != dtype.KindNull {
			return nil, mismatch(t, dt)
		}
		return array.NewNull(s.n), nil
	case *arrow.RunEndEncodedType:
		return importRuns(x, s, t, dt)
	case *arrow.DictionaryType:
		return importDictionary(x, s, t, dt)
	default:
		if dt.HasStorage() {
			return importWrapped(x, s, dt)
		}
		v, err := s.validity()
		if err != nil {
			return nil, err
		}
		return importPlain(x, s, t, dt, v)
	}
}

// importUnderNulls imports a non-nullable child, with zeros under its parent's nulls.
func importUnderNulls(x *array.Exec, s span, dt dtype.DType) (array.Array, error) {
	if dt.Kind() == dtype.KindPrimitive && s.data.NullN() == 0 && holds(s.data.DataType(), dt) {
		s.live = array.Validity{} // any bits are a number
		return importSpan(x, s, dt)
	}
	a, err := importSpan(x, s, dt.AsNullable())
	if err != nil {
		return nil, err
	}
	v, err := array.DecodeValidity(x, a, array.All(a))
	if err != nil {
		return nil, err
	}
	if v.NullCount() != s.live.NullCount() {
		return nil, format.Invalidf("a null in row %d of non-nullable %s", s.live.Mask(v.Bits().Not()).Next(0, true), dt)
	}
	return compute.FillNull(x, a, scalar.Zero(dt))
}

func importPlain(x *array.Exec, s span, t arrow.DataType, dt dtype.DType, v array.Validity) (array.Array, error) {
	switch kind := dt.Kind(); {
	case kind == dtype.KindBool && t.ID() == arrow.BOOL:
		bits, err := s.bits(1)
		if err != nil {
			return nil, err
		}
		return array.NewBool(dt, bits, v)
	case kind == dtype.KindPrimitive && holds(t, dt):
		data, err := s.values(1, dt.Width(), 0)
		if err != nil {
			return nil, err
		}
		return array.NewFixed(dt, data, v)
	case kind == dtype.KindDecimal && sameScale(t, dt):
		data, err := s.values(1, widthOf(t), 0)
		if err != nil {
			return nil, err
		}
		return array.NewDecimal(x, dt, data, widthOf(t), v)
	case dt.IsBytes():
		return importBytes(x, s, t, dt, v)
	case kind == dtype.KindStruct:
		return importStruct(x, s, t, dt, v)
	case kind == dtype.KindList:
		return importList(x, s, t, dt, v)
	case kind == dtype.KindFixedSizeList:
		return importFixedList(x, s, t, dt, v)
	default:
		return nil, mismatch(t, dt)
	}
}

func sameScale(t arrow.DataType, dt dtype.DType) bool {
	decimal, ok := t.(arrow.DecimalType)
	return ok && int(decimal.GetScale()) == dt.Scale()
}

func importWrapped(x *array.Exec, s span, dt dtype.DType) (array.Array, error) {
	if dt.Kind() == dtype.KindVariant {
		return importVariant(x, s, dt)
	}
	storage, err := importSpan(x, s, dt.Storage())
	if err != nil {
		return nil, err
	}
	// The type admits the empty string only because it stands under null parents.
	if text, ok := storage.(*array.Bytes); ok && dt.Ext().ID() == jsonID {
		for i := range text.Len() {
			if len(text.At(i)) == 0 && text.Validity().IsValid(i) {
				return nil, format.Invalidf("%s: row %d is empty, which is not JSON", dt, i)
			}
		}
	}
	return array.Wrap(x, dt, storage)
}
