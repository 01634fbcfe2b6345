package zoned

import (
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/plugins/layout/flat"
)

type writer struct {
	env      layout.Env
	dt       dtype.DType
	next     layout.Writer
	id       format.LayoutID
	metadata []byte
	stride   int
	columns  []column

	memory *array.Exec
	table  *builder.Struct
	zone   compute.Stats // of the rows since the last whole zone
	whole  compute.Stats // of the rows before those
	total  compute.Total
}

func newWriter(env layout.Env, dt dtype.DType) (_ layout.Writer, err error) {
	w := &writer{env: env, dt: dt, id: zonedID}
	parse, metadata := parseAggregates, aggregatesMetadata
	if !env.Enabled(zonedID) {
		w.id, parse, metadata = legacyID, parseLegacy, legacyMetadata
	}
	// Parsing our own metadata keeps the table's fields in step with what a reader expects.
	w.metadata = metadata(env.Settings().ZoneRows, dt)
	if w.stride, w.columns, err = parse(w.metadata, dt); err != nil {
		return nil, err
	}
	w.next, err = env.Next(dt)
	return w, err
}

func (w *writer) Write(x *array.Exec, a array.Array) error {
	for start := 0; start < a.Len(); {
		if int(w.zone.Rows) == w.stride {
			if err := w.endZone(x); err != nil {
				return err
			}
		}
		end := min(a.Len(), start+w.stride-int(w.zone.Rows))
		if err := w.summarize(x.Fork(), array.Select(a, array.Range(start, end))); err != nil {
			return err
		}
		start = end
	}
	return w.next.Write(x, a)
}

func (w *writer) summarize(x *array.Exec, a array.Array) error {
	defer x.Release()
	stats, err := compute.Summarize(x, a)
	if err == nil && w.dt.IsInteger() {
		err = w.total.Add(x, a)
	}
	w.zone = w.zone.Merge(stats)
	return err
}

func (w *writer) endZone(x *array.Exec) error {
	if w.table == nil {
		w.memory = x.Fork()
		w.table = builder.NewCopying(w.memory, tableType(w.columns)).(*builder.Struct)
	}
	zone := w.zone.Truncate(boundBytes)
	w.whole, w.zone = w.whole.Merge(w.zone), compute.Stats{}
	for i, c := range w.columns {
		v, err := c.store(zone)
		if err == nil {
			err = w.table.Field(i).AppendScalar(v, 1)
		}
		if err != nil {
			return err
		}
	}
	w.table.EndRows(1)
	return nil
}

func (w *writer) Finish(x *array.Exec) (*layout.Written, error) {
	written, err := w.next.Finish(x)
	if err != nil {
		return nil, err
	}
	// A single zone would only repeat the file's statistics.
	if w.table != nil && len(w.columns) > 0 {
		if written, err = w.withZones(x, written); err != nil {
			return nil, err
		}
	}
	stats := w.whole.Merge(w.zone).Truncate(boundBytes)
	if sum, err := w.total.Value(); err == nil {
		stats.Sum = sum
	}
	written.Stats = &stats
	return written, nil
}

func (w *writer) withZones(x *array.Exec, data *layout.Written) (*layout.Written, error) {
	defer w.memory.Release()
	if err := w.endZone(x); err != nil {
		return nil, err
	}
	table, err := w.table.Finish()
	if err != nil {
		return nil, err
	}
	zones, err := flat.Index(w.memory, w.env, table)
	return &layout.Written{ID: w.id, Len: data.Len, Metadata: w.metadata, Children: []*layout.Written{data, zones}}, err
}
