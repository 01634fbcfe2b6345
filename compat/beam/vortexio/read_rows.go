package vortexio

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/sdf"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/rtrackers/offsetrange"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/bridge/gorows"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/reader/dataset"
)

var (
	bytesRead   = beam.NewCounter("vortexio", "bytes_read")
	rowsSkipped = beam.NewCounter("vortexio", "rows_skipped")
)

// readFn is a splittable DoFn whose restriction is a range of a file's rows.
type readFn[T any] struct {
	Source     source
	SplitBytes int64

	at site
}

func (fn *readFn[T]) Setup(ctx context.Context) (err error) {
	fn.at, err = newSite(ctx, fn.Source.Location, fn.Source.Plugins)
	return err
}

func (*readFn[T]) CreateInitialRestriction(f file) offsetrange.Restriction {
	return offsetrange.Restriction{End: f.Rows}
}

func (fn *readFn[T]) SplitRestriction(f file, rows offsetrange.Restriction) []offsetrange.Restriction {
	return rows.EvenSplits(min((f.Bytes-1)/fn.SplitBytes+1, f.Rows))
}

func (*readFn[T]) RestrictionSize(f file, rows offsetrange.Restriction) float64 {
	return rows.Size() / float64(f.Rows) * float64(f.Bytes)
}

func (*readFn[T]) CreateTracker(rows offsetrange.Restriction) *sdf.LockRTracker {
	return sdf.NewLockRTracker(offsetrange.NewTracker(rows))
}

// ProcessElement claims each row by its position in the file just before it emits it, so
// the runner can take away the rest at any moment, even within a batch.
func (fn *readFn[T]) ProcessElement(ctx context.Context, tracker *sdf.LockRTracker, f file, emit func(T)) error {
	rows, _ := tracker.GetRestriction().(offsetrange.Restriction)
	alone, err := fn.open(ctx, f)
	if err != nil {
		return err
	}
	dt, err := fn.decodeDType(f.Table)
	if err != nil {
		return err
	}
	table, err := alone.Merge(dt)
	if err != nil {
		return err
	}
	opts, decoder, err := planScan[T](fn.Source, table, alone.DType())
	if err != nil {
		return err
	}
	var report reader.Report
	defer func() {
		bytesRead.Inc(ctx, table.Usage().Bytes)
		rowsSkipped.Inc(ctx, report.RowsSkipped)
	}()
	opts = append(opts, reader.Rows(rows.Start, rows.End), reader.WithPositions(), reader.ReportTo(&report),
		reader.Finish(func(x *array.Exec, a array.Array) (any, error) { return gorows.Decode[T](x, decoder, a) }))
	for batch, err := range table.Scan(ctx, opts...) {
		if err != nil {
			return err
		}
		values, _ := batch.Value.([]T)
		for i, value := range values {
			if !tracker.TryClaim(batch.Positions[i]) {
				return nil
			}
			emit(value)
		}
		batch.Release()
	}
	tracker.TryClaim(rows.End) // the rows after the last that passed the filter are done too
	return nil
}

// open returns the file that was listed, with the columns of its folders.
func (fn *readFn[T]) open(ctx context.Context, f file) (*reader.Union, error) {
	name := fn.at.store.Name(f.Key)
	object, err := fn.at.store.Open(ctx, f.Key)
	if errors.Is(err, fs.ErrNotExist) || err == nil && object.Version() != f.Version {
		err = fmt.Errorf("%s: %w", name, dataset.ErrChanged)
	}
	if err != nil {
		return nil, err
	}
	part := reader.Part{Name: name, Open: func(context.Context) (reader.Source, error) { return object, nil }}
	if len(f.ConstantsType) > 0 {
		dt, err := fn.decodeDType(f.ConstantsType)
		if err == nil {
			part.Constants, err = wire.DecodeScalar(f.Constants, dt)
		}
		if err != nil {
			return nil, err
		}
	}
	return openFiles[T](ctx, fn.Source, fn.at, []reader.Part{part})
}

func (fn *readFn[T]) decodeDType(encoded []byte) (dtype.DType, error) {
	stored, err := wire.DecodeDType(encoded, format.Limits{}.WithDefaults())
	if err != nil {
		return stored, err
	}
	return fn.at.registry.ResolveType(stored)
}
