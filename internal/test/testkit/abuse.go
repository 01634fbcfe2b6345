package testkit

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/internal/support/safely"
	"github.com/vortex/vortex/reader"
)

// Mutate returns a copy of a file with a few bytes changed, more often where its structure is.
func Mutate(r *rand.Rand, file []byte) []byte {
	file = slices.Clone(file)
	// Damage inside a buffer of values seldom matters, so aim mostly at the footer and the segments' trailers.
	ends := []int{len(file), len(file) - r.IntN(min(len(file), 3000))}
	if f, err := reader.New(context.Background(), reader.Bytes(file)); err == nil {
		ends = append(ends, segmentEnds(f, f.Layout(), new(int))...)
	}
	for range 1 + r.IntN(3) {
		at := r.IntN(len(file))
		if r.IntN(4) > 0 {
			at = min(len(file)-1, max(0, OneOf(r, ends...)-r.IntN(400)))
		}
		file[at] = OneOf(r, file[at]^1<<r.IntN(8), file[at]+1, file[at]-1, 0, 0xff, 0x80, byte(r.Uint32()))
	}
	return file
}

// segmentEnds guesses where segments end, taking them to lie in the order of the layout.
func segmentEnds(f *reader.File, n *layout.Node, offset *int) (ends []int) {
	if size := f.SegmentBytes(n); size > 0 {
		*offset += size
		ends = append(ends, *offset)
	}
	for _, child := range n.Children {
		ends = append(ends, segmentEnds(f, child, offset)...)
	}
	return ends
}

var tightLimits = reader.Limits(format.Limits{MaxBatchBytes: 32 << 20, MaxInflatedBytes: 8 << 20})

// Abuse reads a file that may be damaged in many ways. It returns an error only for a panic,
// or for a failure of no documented kind.
func Abuse(ctx context.Context, file []byte) error {
	f, err := reader.New(ctx, reader.Bytes(file), tightLimits, reader.SkipChecksums())
	if err != nil {
		return unexpected(err)
	}
	const rows = 20_000
	n := min(f.NumRows(), rows)
	scans := [][]reader.ScanOption{{reader.Rows(0, n)}, {reader.Rows(n/3, n/2), reader.BatchRows(1000)}}
	if n > 0 {
		scans = append(scans, []reader.ScanOption{reader.Take(f.NumRows()-1, 0, n/2)})
	}
	for _, field := range f.DType().Fields()[:min(len(f.DType().Fields()), 12)] {
		c := expr.Col(field.Name)
		condition := expr.Or(c.IsNull(), c.Between(1, 40))
		if field.DType.IsBytes() {
			condition = expr.Or(c.Eq("a"), c.Like("%e%"), c.Like("a%"))
		}
		scans = append(scans, []reader.ScanOption{reader.Rows(0, n), reader.Where(condition), reader.Columns(field.Name)})
	}
	for _, opts := range scans {
		if err := drain(f.Scan(ctx, opts...)); err != nil {
			return err
		}
	}
	return nil
}

// AbuseStream is [Abuse] for the stream format.
func AbuseStream(ctx context.Context, stream []byte) error {
	s, err := reader.NewStream(bytes.NewReader(stream), tightLimits)
	if err != nil {
		return unexpected(err)
	}
	return drain(s.Scan(ctx, reader.Limit(20_000)))
}

func drain(batches iter.Seq2[*reader.Batch, error]) error {
	for batch, err := range batches {
		if err == nil {
			// Using the values is what shows an array that should not have been let through.
			err = safely.Do(func() error {
				_, err := array.Scalars(batch.Exec(), array.Select(batch.Array, array.Range(0, min(batch.Len(), 20))))
				return err
			})
			batch.Release()
		}
		if err != nil {
			return unexpected(err)
		}
	}
	return nil
}

func unexpected(err error) error {
	if panicked, ok := errors.AsType[*safely.PanicError](err); ok {
		return fmt.Errorf("%w\n%s", err, panicked.Stack)
	}
	for _, kind := range []error{
		format.ErrNotVortex, format.ErrCorrupt, format.ErrUnknownID, format.ErrUnsupported, format.ErrLimit, format.ErrInvalid, format.ErrKey,
	} {
		if errors.Is(err, kind) {
			return nil
		}
	}
	return fmt.Errorf("an error of no documented kind: %w", err)
}
