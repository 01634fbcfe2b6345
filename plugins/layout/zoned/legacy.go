package zoned

import (
	"encoding/binary"
	"math"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
)

// The bits of vortex.stats, in the order of the table's fields. Bits 0 to 2 and 7 are statistics that we do not use.
const (
	legacyMax   = 3
	legacyMin   = 4
	legacySum   = 5
	legacyNulls = 6
	legacyNaNs  = 8
)

// parseLegacy reads the metadata of vortex.stats.
func parseLegacy(metadata []byte, dt dtype.DType) (stride int, columns []column, err error) {
	if len(metadata) < 4 || binary.LittleEndian.Uint32(metadata) > math.MaxInt32 {
		return 0, nil, format.Corruptf("no usable zone length")
	}
	present := metadata[4:min(len(metadata), 8)]
	for bit := range array.BitmapOf(present, 8*len(present)).Ones() {
		switch bit {
		case legacyMax:
			columns = append(columns, maxColumn(dt), truncatedColumn(func(s compute.Stats) bool { return !s.MaxExact }))
		case legacyMin:
			columns = append(columns, minColumn(dt), truncatedColumn(func(s compute.Stats) bool { return !s.MinExact }))
		case legacySum:
			// It is not used, but a table that is stored as one constant cannot be read without its type.
			sumType, _ := compute.SumType(dt.Storage())
			columns = append(columns, column{dt: sumType.AsNullable()})
		case legacyNulls:
			columns = append(columns, nullsColumn())
		case legacyNaNs:
			columns = append(columns, nansColumn())
		default:
			columns = append(columns, column{})
		}
	}
	return int(binary.LittleEndian.Uint32(metadata)), columns, nil
}

func truncatedColumn(truncated func(compute.Stats) bool) column {
	return column{dt: dtype.Bool(), store: func(s compute.Stats) (scalar.Scalar, error) { return scalar.Bool(truncated(s)), nil }}
}

// legacyMetadata returns the metadata of vortex.stats for the statistics that we write.
func legacyMetadata(stride int, dt dtype.DType) []byte {
	var present uint16
	bounds, nans, nulls := wanted(dt)
	if bounds {
		present |= 1<<legacyMax | 1<<legacyMin
	}
	if nans {
		present |= 1 << legacyNaNs
	}
	if nulls {
		present |= 1 << legacyNulls
	}
	return binary.LittleEndian.AppendUint16(binary.LittleEndian.AppendUint32(nil, uint32(stride)), present)
}
