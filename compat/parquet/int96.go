package parquet

import (
	"context"
	"encoding/binary"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	arrowarray "github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"

	"github.com/vortex/vortex/format"
)

// int96Count returns the time in 12 bytes, nanoseconds of a day and then its Julian number, as a count since 1970.
func int96Count(value []byte, unit arrow.TimeUnit) (count int64, exact bool) {
	const julian1970, nanosecondsPerDay = 2440588, 86400e9
	nanoseconds := int64(binary.LittleEndian.Uint64(value))
	days := int64(int32(binary.LittleEndian.Uint32(value[8:]))) - julian1970
	step := int64(unit.Multiplier())
	perDay := nanosecondsPerDay / step
	count = days*perDay + nanoseconds/step
	// Within a day of either end, the product may wrap though the sum does not.
	estimate := float64(days)*float64(perDay) + float64(nanoseconds/step)
	return count, nanoseconds%step == 0 && math.Abs(estimate-float64(count)) < 1<<62
}

// int96Unit reads a column to find the unit that holds all its values. Nanoseconds end in 2262, and Spark marks "never" with 9999.
func (s *source) int96Unit(ctx context.Context, leaf int) (arrow.TimeUnit, error) {
	units := []arrow.TimeUnit{arrow.Nanosecond, arrow.Microsecond}
	fits := []bool{true, true}
	const step = 4096
	values, definitions, repetitions := make([]parquet.FixedLenByteArray, step), make([]int16, step), make([]int16, step)
	for group := range s.file.NumRowGroups() {
		column, err := s.file.RowGroup(group).Column(leaf)
		if err != nil {
			return 0, err
		}
		typed, _ := column.(*file.FixedLenByteArrayColumnChunkReader)
		for typed.HasNext() && ctx.Err() == nil {
			_, n, err := typed.ReadBatch(step, values, definitions, repetitions)
			if err != nil {
				return 0, err
			}
			for _, value := range values[:n] {
				for i, unit := range units {
					_, exact := int96Count(value, unit)
					fits[i] = fits[i] && exact
				}
			}
		}
	}
	for i, unit := range units {
		if fits[i] {
			return unit, ctx.Err()
		}
	}
	return 0, format.Unsupportedf("INT96 times that neither nanoseconds nor microseconds can count")
}

// withTimestamps returns data with timestamps at the places where the inferred type has them and the data has INT96.
func withTimestamps(data arrow.ArrayData, inferred arrow.DataType) arrow.ArrayData {
	switch t := inferred.(type) {
	case *arrow.TimestampType:
		if data.DataType().ID() != arrow.FIXED_SIZE_BINARY {
			return data
		}
		values, counts := arrowarray.NewFixedSizeBinaryData(data), make([]int64, data.Offset()+data.Len())
		for i := range data.Len() {
			if values.IsValid(i) {
				counts[data.Offset()+i], _ = int96Count(values.Value(i), t.Unit)
			}
		}
		buffers := []*memory.Buffer{data.Buffers()[0], memory.NewBufferBytes(arrow.Int64Traits.CastToBytes(counts))}
		return arrowarray.NewData(t, data.Len(), buffers, nil, data.NullN(), data.Offset())
	case arrow.NestedType:
		own, ok := data.DataType().(arrow.NestedType)
		if !ok || data.DataType().ID() == arrow.EXTENSION {
			return data
		}
		fields, children := own.Fields(), make([]arrow.ArrayData, len(data.Children()))
		for i, child := range data.Children() {
			children[i] = withTimestamps(child, t.Fields()[i].Type)
			fields[i].Type = children[i].DataType()
		}
		return arrowarray.NewData(withChildren(own, own, fields), data.Len(), data.Buffers(), children, data.NullN(), data.Offset())
	}
	return data
}
