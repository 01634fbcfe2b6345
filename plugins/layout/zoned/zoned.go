// Package zoned is the two layouts that keep statistics for each run of rows, so that
// a filter can skip it.
//
//	vortex.zoned
//	metadata  the byte 1, then a message: 1: rows in a zone, 2: each aggregate's ID and options
//	children  the data; a struct with a row for each zone and a field for each aggregate
//
//	vortex.stats, for editions before core2026.08.0
//	metadata  rows in a zone as u32, then a bit for each statistic that is present
//	children  the same
//
// Zones have a fixed stride, whatever the chunks are. A statistic that is unknown or
// cannot be read is dropped, and the data still reads.
package zoned

import (
	"errors"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/registry"
)

const (
	zonedID  format.LayoutID = "vortex.zoned"
	legacyID format.LayoutID = "vortex.stats"
)

// Plugin returns both readers, and the stage "zoned", which also gives the file its statistics.
func Plugin() registry.Plugin {
	return registry.Plugin{
		Name: "layout/zoned",
		LayoutReaders: []registry.LayoutReader{
			{ID: zonedID, Open: opener(parseAggregates)}, {ID: legacyID, Open: opener(parseLegacy)},
		},
		LayoutWriters: []registry.LayoutWriter{{Name: "zoned", IDs: []format.LayoutID{zonedID, legacyID}, New: newWriter, Borrows: true}},
	}
}

// column is a field of the table of zones.
type column struct {
	dt dtype.DType
	// load and store move a value to and from a zone's statistics. Both are nil for one that we do not use.
	load  func(*compute.Stats, scalar.Scalar)
	store func(compute.Stats) (scalar.Scalar, error)
}

func tableType(columns []column) dtype.DType {
	fields := make([]dtype.Field, len(columns))
	for i, c := range columns {
		fields[i].DType = c.dt
	}
	return dtype.Struct(fields...)
}

type zoned struct {
	*schema
	data, table *layout.Node
	zones       array.Lazy[*layout.Zones]
}

func opener(parse parseFunc) layout.OpenFunc {
	known := &schemas{parse: parse}
	return func(n *layout.Node) (_ layout.Layout, err error) {
		if err := n.Expect(2, 0); err != nil {
			return nil, err
		}
		l := &zoned{schema: known.of(n.Stored.Metadata, n.DType)}
		if l.data, err = n.OpenSame(0, "data", 0, n.Len()); err != nil {
			return nil, err
		}
		l.table, err = n.OpenAside(1, "zones", layout.Index, l.tableType)
		return l, err
	}
}

func (l *zoned) Read(x *array.Exec, src layout.Source, rows array.Rows) (array.Array, error) {
	return l.data.Read(x, src, rows)
}

func (l *zoned) Zones(x *array.Exec, src layout.Source) (*layout.Zones, error) {
	if l.stride <= 0 || l.data.Len() == 0 {
		return nil, nil
	}
	// Release 0.36 writes one zone too many when the rows fill the last.
	count := (l.data.Len()-1)/l.stride + 1
	if extra := l.table.Len() - count; extra != 0 && extra != 1 {
		return nil, nil
	}
	return l.zones.Get(x, func(x *array.Exec) (*layout.Zones, error) {
		defer x.Release()
		zones, err := l.load(x, src, count)
		if err != nil {
			return nil, unlessDroppable(err)
		}
		return zones, nil
	})
}

func (l *zoned) load(x *array.Exec, src layout.Source, count int) (*layout.Zones, error) {
	const statsSize = 336
	if err := x.Reserve(count, statsSize); err != nil {
		return nil, err
	}
	stored, err := l.table.Read(x, src, array.Range(0, count))
	if err != nil {
		return nil, err
	}
	table, err := array.As[*array.Struct](x, stored, array.All(stored))
	if err != nil {
		return nil, err
	}
	zones := &layout.Zones{Stride: l.stride, Stats: make([]compute.Stats, count)}
	for i := range zones.Stats {
		zones.Stats[i] = compute.UnknownStats(int64(min(l.stride, l.data.Len()-i*l.stride)))
	}
	for i, c := range l.columns {
		if c.load == nil {
			continue
		}
		values, err := array.Scalars(x, table.Fields()[i])
		if err := unlessDroppable(err); err != nil {
			return nil, err
		}
		for zone, v := range values {
			if !v.IsNull() {
				c.load(&zones.Stats[zone], v)
			}
		}
	}
	return zones, nil
}

// unlessDroppable returns nil for an error that only says that a statistic is unusable.
func unlessDroppable(err error) error {
	for _, kind := range []error{format.ErrCorrupt, format.ErrUnknownID, format.ErrUnsupported, format.ErrLimit} {
		if errors.Is(err, kind) && !errors.Is(err, format.ErrChecksum) {
			return nil
		}
	}
	return err
}
