package arrowconv

import (
	"errors"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	arrowarray "github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// Compact returns a new reference to a record whose string and binary views, at any
// depth, have no more bytes behind them than they use. A few rows of a scan can
// point into a whole chunk, and Arrow's IPC writer would send all of it.
func Compact(record arrow.RecordBatch) arrow.RecordBatch {
	columns := slices.Clone(record.Columns())
	for i, column := range columns {
		data := compact(column.Data())
		columns[i] = arrowarray.MakeFromData(data)
		data.Release()
		defer columns[i].Release()
	}
	return arrowarray.NewRecordBatch(record.Schema(), columns, record.NumRows())
}

// compact returns data with a reference that the caller owns.
func compact(data arrow.ArrayData) arrow.ArrayData {
	if _, ok := StorageOf(data.DataType()).(arrow.BinaryViewDataType); ok && data.Len() > 0 {
		if buffers, ok := compactViews(data); ok {
			return arrowarray.NewData(data.DataType(), data.Len(), buffers, nil, data.NullN(), data.Offset())
		}
	}
	if len(data.Children()) == 0 {
		data.Retain()
		return data
	}
	children := make([]arrow.ArrayData, len(data.Children()))
	for i, child := range data.Children() {
		children[i] = compact(child)
		defer children[i].Release()
	}
	if buffers, ok := unslicedListViews(data); ok {
		return arrowarray.NewData(data.DataType(), data.Len(), buffers, children, data.NullN(), 0)
	}
	return arrowarray.NewData(data.DataType(), data.Len(), data.Buffers(), children, data.NullN(), data.Offset())
}

// unslicedListViews returns the buffers of a sliced list view as if it had no
// offset. arrow-go's IPC writer panics on one that has.
func unslicedListViews(data arrow.ArrayData) ([]*memory.Buffer, bool) {
	t, s := StorageOf(data.DataType()), span{data: data, n: data.Len()}
	if data.Offset() == 0 || t.ID() != arrow.LIST_VIEW && t.ID() != arrow.LARGE_LIST_VIEW {
		return nil, false
	}
	v, validityErr := s.validity()
	offsets, offsetsErr := s.values(1, offsetWidth(t), 0)
	sizes, sizesErr := s.values(2, offsetWidth(t), 0)
	buffers := []*memory.Buffer{nil, memory.NewBufferBytes(offsets), memory.NewBufferBytes(sizes)}
	if !v.AllValid() {
		buffers[0] = memory.NewBufferBytes(v.Bits().Bytes())
	}
	return buffers, errors.Join(validityErr, offsetsErr, sizesErr) == nil
}

func compactViews(data arrow.ArrayData) ([]*memory.Buffer, bool) {
	s := span{data: data, n: data.Len()}
	v, err := s.validity()
	if _, short := s.values(1, arrow.ViewHeaderSizeBytes, 0); err != nil || short != nil {
		return nil, false
	}
	views := arrow.ViewHeaderTraits.CastFromBytes(s.buffer(1))[s.first():][:s.n]
	var used, held int64
	for row := range v.Rows(s.n).All() {
		if !views[row].IsInline() {
			used += int64(views[row].Len())
		}
	}
	for i := 2; i < len(data.Buffers()); i++ {
		held += int64(len(s.buffer(i)))
	}
	if used >= held || used > math.MaxInt32 {
		return nil, false
	}
	out, packed := make([]arrow.ViewHeader, s.first()+s.n), make([]byte, 0, used)
	for row := range v.Rows(s.n).All() {
		view := views[row]
		if !view.IsInline() {
			from, at := s.buffer(2+max(0, int(view.BufferIndex()))), int(view.BufferOffset())
			if at < 0 || view.Len() > len(from)-at {
				return nil, false
			}
			view.SetIndexOffset(0, int32(len(packed)))
			packed = append(packed, from[at:][:view.Len()]...)
		}
		out[s.first()+row] = view
	}
	return []*memory.Buffer{
		data.Buffers()[0], memory.NewBufferBytes(arrow.ViewHeaderTraits.CastToBytes(out)), memory.NewBufferBytes(packed),
	}, true
}
