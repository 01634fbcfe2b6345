package zoned

import (
	"encoding/binary"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
)

const aggregatesVersion = 1

// parseAggregates reads the metadata of vortex.zoned.
func parseAggregates(metadata []byte, dt dtype.DType) (stride int, columns []column, err error) {
	if len(metadata) == 0 || metadata[0] != aggregatesVersion {
		return 0, nil, format.Unsupportedf("this version of the zone map")
	}
	m := wire.ParseFields(metadata[1:])
	for _, aggregate := range m.Messages(2) {
		if c, present := aggregateColumn(string(aggregate.Bytes(1)), dt); present {
			columns = append(columns, c)
		}
	}
	return m.Count(1), columns, m.Err()
}

// aggregateColumn returns the field that an aggregate has in the table. It has none where it does not apply to dt.
func aggregateColumn(id string, dt dtype.DType) (c column, present bool) {
	switch id {
	case "vortex.min", "vortex.bounded_min":
		return minColumn(dt), hasStoredBounds(dt)
	case "vortex.max":
		return maxColumn(dt), hasStoredBounds(dt)
	case "vortex.bounded_max":
		return boundedMaxColumn(dt), hasStoredBounds(dt)
	case "vortex.nan_count":
		return nansColumn(), dt.Storage().IsFloat()
	case "vortex.null_count":
		return nullsColumn(), true
	}
	return column{}, true
}

func hasStoredBounds(dt dtype.DType) bool {
	switch dt.Kind() {
	case dtype.KindList, dtype.KindFixedSizeList:
		return hasStoredBounds(dt.Elem())
	case dtype.KindNull, dtype.KindStruct, dtype.KindMap, dtype.KindVariant:
		return false
	default:
		return true
	}
}

// aggregatesMetadata returns the metadata of vortex.zoned for the statistics that we write.
func aggregatesMetadata(stride int, dt dtype.DType) []byte {
	m := wire.Message{aggregatesVersion}.Count(1, stride)
	add := func(id string, options []byte) { m = m.Bytes(2, wire.Message{}.Bytes(1, []byte(id)).Bytes(2, options)) }
	bounds, nans, nulls := wanted(dt)
	if cut := binary.LittleEndian.AppendUint64(nil, boundBytes); bounds && dt.IsBytes() {
		add("vortex.bounded_max", cut)
		add("vortex.bounded_min", cut)
	} else if skipNaNs := (wire.Message{}).Bool(1, true); bounds {
		add("vortex.max", skipNaNs)
		add("vortex.min", skipNaNs)
	}
	if nans {
		add("vortex.nan_count", nil)
	}
	if nulls {
		add("vortex.null_count", nil)
	}
	return m
}
