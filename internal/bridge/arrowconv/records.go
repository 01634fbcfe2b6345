package arrowconv

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	arrowarray "github.com/apache/arrow-go/v18/arrow/array"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/internal/support/safely"
)

// NewRecords returns a reader of what seq yields, up to the first error. The reader
// takes over one reference to each record, and its last release stops seq.
func NewRecords(schema *arrow.Schema, seq iter.Seq2[arrow.RecordBatch, error]) arrowarray.RecordReader {
	r := &records{schema: schema, seq: seq}
	r.references.Store(1)
	return r
}

type records struct {
	references atomic.Int64
	schema     *arrow.Schema
	seq        iter.Seq2[arrow.RecordBatch, error]
	next       func() (arrow.RecordBatch, error, bool) // nil until the first Next
	stop       func()
	current    arrow.RecordBatch
	err        error
}

func (r *records) Schema() *arrow.Schema          { return r.schema }
func (r *records) RecordBatch() arrow.RecordBatch { return r.current }
func (r *records) Record() arrow.RecordBatch      { return r.current }
func (r *records) Err() error                     { return r.err }
func (r *records) Retain()                        { r.references.Add(1) }

func (r *records) Release() {
	if r.references.Add(-1) == 0 && r.stop != nil {
		r.drop()
		r.stop()
	}
}

func (r *records) Next() bool {
	if r.next == nil {
		r.next, r.stop = iter.Pull2(r.seq)
	}
	r.drop()
	record, err, ok := r.next()
	if err != nil {
		r.err = err
		r.stop()
		return false
	}
	r.current = record
	return ok
}

func (r *records) drop() {
	if r.current != nil {
		r.current.Release()
		r.current = nil
	}
}

// Each calls use on each remaining record, until that or the reader fails or ctx ends.
func Each(ctx context.Context, records arrowarray.RecordReader, use func(arrow.RecordBatch) error) error {
	for ctx.Err() == nil && records.Next() {
		if err := use(records.RecordBatch()); err != nil {
			return err
		}
	}
	if err := records.Err(); err != nil {
		return err
	}
	return ctx.Err()
}

// Guard runs f, in which arrow-go parses input of the named kind. That can panic on
// damaged bytes, which becomes an error.
func Guard(kind string, f func() error) error {
	err := safely.Do(f)
	if panicked, ok := errors.AsType[*safely.PanicError](err); ok {
		return format.Corruptf("%s: %v", kind, panicked.Value)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", kind, err)
	}
	return nil
}
