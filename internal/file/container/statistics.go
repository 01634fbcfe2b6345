package container

import (
	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/codec/fb"
)

// Statistics is a file's statistics: a set for each field of a struct, or one for any other dtype.
type Statistics struct{ stored *fb.Statistics }

// DecodeStatistics checks the stored table. One that is damaged, or not of so many columns, says nothing.
func DecodeStatistics(data []byte, columns int) Statistics {
	const depth = 2
	if fb.Verify(data, fb.StatisticsSchema, depth) != nil || fb.GetRootAsStatistics(data, 0).ColumnsLength() != columns {
		return Statistics{}
	}
	return Statistics{fb.GetRootAsStatistics(data, 0)}
}

// Column returns the statistics of column i, less any that make no sense for its dtype and rows.
func (s Statistics) Column(i int, dt dtype.DType, rows int64) compute.Stats {
	stats := compute.UnknownStats(rows)
	if s.stored == nil {
		return stats
	}
	var c fb.ColumnStatistics
	s.stored.Columns(&c, i)
	value := func(data []byte, dt dtype.DType) scalar.Scalar {
		if v, err := wire.DecodeScalar(data, dt.AsNullable()); err == nil {
			return v
		}
		return scalar.Null(dt)
	}
	count := func(n *uint64) int64 {
		if n == nil || *n > uint64(rows) {
			return compute.Unknown
		}
		return int64(*n)
	}
	stats.Nulls, stats.NaNs = count(c.Nulls()), count(c.Nans())
	if compute.HasBounds(dt) {
		stats.Min, stats.Max = value(c.MinBytes(), dt), value(c.MaxBytes(), dt)
		stats.MinExact, stats.MaxExact = c.MinExact() && !stats.Min.IsNull(), c.MaxExact() && !stats.Max.IsNull()
	}
	if sumType, err := compute.SumType(dt); err == nil {
		stats.Sum = value(c.SumBytes(), sumType)
	}
	return stats
}

// EncodeStatistics returns the stored table of the columns.
func EncodeStatistics(columns []compute.Stats) []byte {
	b := flatbuffers.NewBuilder(1024)
	value := func(v scalar.Scalar) flatbuffers.UOffsetT {
		if v.IsNull() {
			return 0
		}
		return b.CreateByteVector(wire.EncodeScalar(v))
	}
	list := fb.RequiredOffsets(b, columns, func(s compute.Stats) flatbuffers.UOffsetT {
		lo, hi, sum := value(s.Min), value(s.Max), value(s.Sum)
		fb.ColumnStatisticsStart(b)
		if s.Nulls != compute.Unknown {
			fb.ColumnStatisticsAddNulls(b, uint64(s.Nulls))
		}
		if s.NaNs != compute.Unknown {
			fb.ColumnStatisticsAddNans(b, uint64(s.NaNs))
		}
		fb.ColumnStatisticsAddMin(b, lo)
		fb.ColumnStatisticsAddMax(b, hi)
		fb.ColumnStatisticsAddSum(b, sum)
		fb.ColumnStatisticsAddMinExact(b, s.MinExact && lo != 0)
		fb.ColumnStatisticsAddMaxExact(b, s.MaxExact && hi != 0)
		return fb.ColumnStatisticsEnd(b)
	})
	fb.StatisticsStart(b)
	fb.StatisticsAddColumns(b, list)
	b.Finish(fb.StatisticsEnd(b))
	return b.FinishedBytes()
}
