package reader

import (
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/expr"
)

// A ScanOption narrows or tunes a scan. [Rows] and [Take] count rows of the file, [Where]
// applies after them, then [GroupBy], [Select] and [OrderBy], and [Limit] last.
type ScanOption func(*query)

type query struct {
	names       []string
	fields      []int
	projected   bool
	where       []expr.Expr
	selected    []expr.Named
	selecting   bool
	groupBy     []expr.Expr
	orderBy     []expr.Ordering
	memory      int
	opening     []Option
	nullAsZero  bool
	strict      bool
	start, end  int64
	ranged      bool
	take        []int64
	taking      bool
	limit       int64
	limited     bool
	positions   bool
	batchRows   int
	concurrency int
	noPruning   bool
	wholeChunks bool
	finish      func(*array.Exec, array.Array) (any, error)
	// accumulates says that finish has an effect, so that a finished batch must not be made again.
	accumulates bool
	report      *Report
}

// Columns chooses columns, in the order given. A name that is no column's is read as a
// filter would read it, so "s.field" is a field of a struct. That becomes a column of its
// own, under the name given, and is null wherever the struct is. For a list of structs it is
// the list of that field, and "m.key" and "m.value" are those of a map; the rest is not read.
func Columns(names ...string) ScanOption {
	return func(q *query) { q.names, q.fields, q.projected = names, nil, true }
}

// Fields chooses columns by their positions, which tells apart two of one name.
func Fields(positions ...int) ScanOption {
	return func(q *query) { q.names, q.fields, q.projected = nil, positions, true }
}

// Where keeps the rows for which the condition is true. Given twice, both apply.
func Where(condition expr.Expr) ScanOption {
	return func(q *query) { q.where = append(q.where, condition) }
}

// Rows keeps the rows from start up to end. A range that runs past the last row stops there.
func Rows(start, end int64) ScanOption {
	return func(q *query) { q.start, q.end, q.ranged = start, end, true }
}

// Take yields the rows at the given positions, in that order and with any repeats.
func Take(positions ...int64) ScanOption {
	return func(q *query) { q.take, q.taking = positions, true }
}

// Limit stops the scan, and its reading, after n rows.
func Limit(n int64) ScanOption { return func(q *query) { q.limit, q.limited = n, true } }

// WithPositions fills [Batch.Positions].
func WithPositions() ScanOption { return func(q *query) { q.positions = true } }

// BatchRows sets the most rows in a batch. The default is 32,768, or fewer for very many columns.
func BatchRows(n int) ScanOption { return func(q *query) { q.batchRows = n } }

// Concurrency sets how many batches are worked on at once. The default is runtime.GOMAXPROCS.
func Concurrency(n int) ScanOption { return func(q *query) { q.concurrency = n } }

// NoPruning tests every row, and ignores the file's statistics.
func NoPruning() ScanOption { return func(q *query) { q.noPruning = true } }

// Finish replaces the decoding of each batch. The scan's workers call f, several at once, with
// the rows still encoded; its result becomes [Batch.Value]. It may be called for rows that are
// never yielded, and again for rows whose first result was dropped for lack of memory.
func Finish(f func(x *array.Exec, a array.Array) (any, error)) ScanOption {
	return func(q *query) { q.finish = f }
}

// Encoded leaves each batch encoded. Damage to its values then shows only when they are decoded.
func Encoded() ScanOption {
	return Finish(func(*array.Exec, array.Array) (any, error) { return nil, nil })
}

// WholeChunks is [Encoded], with batches that end only where a chunk of every chosen column
// does, so that arrays come just as they are stored. Scan one column at a time to keep them small.
func WholeChunks() ScanOption {
	return func(q *query) {
		Encoded()(q)
		q.wholeChunks = true
	}
}

// Report is what a scan did.
type Report struct {
	// Rows counts those that were yielded.
	Rows int64
	Usage
	// ZonesSkipped counts the zones that statistics ruled out, and RowsSkipped their rows.
	ZonesSkipped, RowsSkipped int64
	// FilesSkipped counts the files of a [Union] that statistics ruled out. RowsSkipped includes their rows.
	FilesSkipped int64

	// indexes is a pointer so that reports stay comparable.
	indexes *[]IndexUse
}

// ReportTo adds to r what the scan did, once it ends.
func ReportTo(r *Report) ScanOption { return func(q *query) { q.report = r } }
