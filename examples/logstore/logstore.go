// Package logstore is a store of log events in a folder: it ingests them, finds a trace, counts errors by hour, and compacts.
package logstore

import (
	"context"
	"time"

	"github.com/vortex/vortex/compat/convert"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/reader/dataset"
	"github.com/vortex/vortex/writer"
	"github.com/vortex/vortex/writer/folder"
)

// Event is one line of a log.
type Event struct {
	Day     time.Time         `vortex:"day,date"`
	At      time.Time         `vortex:"ts,us"`
	Service string            `vortex:"service"`
	Level   string            `vortex:"level"`
	Trace   [16]byte          `vortex:"trace,uuid,index=bloom"`
	Message string            `vortex:"message"`
	Attrs   map[string]string `vortex:"attrs"`
}

// Ingest opens a store for writing, after recovering what an earlier writer left in the log.
// Events are safe once Flush returns, and can be read within a minute.
func Ingest(ctx context.Context, store, log string) (*folder.Rows[Event], error) {
	return folder.CreateRows[Event](ctx, folder.Disk{}, store,
		folder.PartitionBy("day"),
		folder.FileAge(time.Minute),
		folder.Log(log),
		folder.Writing(writer.ReplaceInvalidUTF8(), writer.TruncateTimes()),
	)
}

// FindTrace returns the events of a trace, in their order.
func FindTrace(ctx context.Context, store string, trace [16]byte) ([]Event, error) {
	return reader.Load[Event](ctx, store, reader.Where(expr.Col("trace").Eq(trace)), reader.OrderBy(expr.Col("ts").Asc()))
}

// Errors is the number of them in an hour.
type Errors struct {
	Hour  time.Time
	Count int
}

// ErrorsByHour counts the errors of one day. It opens no file of another.
func ErrorsByHour(ctx context.Context, store string, day time.Time) ([]Errors, error) {
	errorsOfDay := reader.Where(expr.And(expr.Col("day").Eq(day), expr.Call("lower", expr.Col("level")).Eq("error")))
	table, err := dataset.OpenPartitioned(ctx, dataset.Disk{}, store, reader.OpenAsNeeded(errorsOfDay))
	if err != nil {
		return nil, err
	}
	hour := expr.Call("date_trunc", "hour", expr.Col("ts"))
	return reader.Collect[Errors](ctx, table, errorsOfDay, reader.Select(hour.As("hour"), expr.Call("count").As("count")), reader.GroupBy(hour))
}

// Compact writes the events from a time on to a new store, in few files that are sorted by time.
func Compact(ctx context.Context, store, compacted string, since time.Time) error {
	table, err := dataset.OpenPartitioned(ctx, dataset.Disk{}, store)
	if err != nil {
		return err
	}
	byTime := expr.Col("ts").Asc()
	options := convert.Options{Write: []writer.Option{writer.RecordOrder(byTime), writer.Index("trace", "bloom")}}
	events, err := convert.FromScan(table, options, reader.Where(expr.Col("ts").Ge(since)), reader.OrderBy(byTime))
	if err != nil {
		return err
	}
	return events.WriteFolder(ctx, folder.Disk{}, compacted, convert.Vortex, false, folder.PartitionBy("day"))
}
