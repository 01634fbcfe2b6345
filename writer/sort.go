package writer

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/internal/file/container"
	"github.com/vortex/vortex/internal/query/sorting"
	"github.com/vortex/vortex/internal/values/rowkey"
	"github.com/vortex/vortex/reader"
)

// SortBy sorts the rows, keeping the order of those that tie, and records the order in the file.
// Nothing is compressed or written until Close. A reader.OrderBy of the same keys then has nothing
// to do, or only merges files, and zone maps find a range of the first key at once.
func SortBy(keys ...expr.Ordering) Option { return func(c *config) { c.order, c.sorts = keys, true } }

// SortMemory sets about how many bytes [SortBy] holds. The default is 256 MiB. The rest goes,
// encrypted, to a file with no name in [os.TempDir].
func SortMemory(bytes int) Option { return func(c *config) { c.sortMemory = bytes } }

// RecordOrder is for rows that come sorted. The file records as many of the first keys as its rows
// are found to follow, passing over any key that is not among its columns.
func RecordOrder(keys ...expr.Ordering) Option {
	return func(c *config) { c.order, c.sorts = keys, false }
}

// ordering is the state of [SortBy] or [RecordOrder].
type ordering struct {
	keys    []expr.Ordering
	compute *expr.Projection
	sorter  *sorting.Sorter
	// last has, for each number of keys, the key of the latest row.
	last [][]byte
	// copied says that the rows so far are those of one file, so that the latest is not known.
	copied bool
}

func (w *Writer) startOrder() (err error) {
	o, registry := &w.order, w.plan.registry
	for _, key := range w.plan.order {
		if _, err := sorting.Keys([]expr.Ordering{key}, w.dt, registry); err == nil || w.plan.sorts {
			o.keys = append(o.keys, key)
		}
	}
	if w.plan.sortMemory < 0 {
		return format.Invalidf("the memory for sorting cannot be negative")
	}
	if o.compute, err = sorting.Keys(o.keys, w.dt, registry); err != nil || !w.plan.sorts || len(o.keys) == 0 {
		return err
	}
	key := func(x *array.Exec, a array.Array) (rowkey.Keys, error) {
		columns, err := o.compute.Apply(x, a)
		if err != nil {
			return rowkey.Keys{}, err
		}
		return rowkey.Encode(x, a.Len(), columns.Fields(), sorting.Directions(o.keys))
	}
	o.sorter = sorting.New(w.x.Context(), w.dt, sorting.Options{Key: key, Memory: cmp.Or(w.plan.sortMemory, 256<<20)})
	return nil
}

// accept takes rows of the caller's dtype, to sort them or to pass them on.
func (w *Writer) accept(a array.Array) error {
	if w.order.copied && a.Len() > 0 {
		w.order.keys = nil
	}
	if len(w.order.keys) == 0 {
		return w.feedRows(a)
	}
	for start := 0; start < a.Len(); start += w.settings.ZoneRows {
		if err := w.order.add(w.x, array.Select(a, array.Range(start, min(a.Len(), start+w.settings.ZoneRows)))); err != nil {
			return err
		}
	}
	if w.order.sorter != nil {
		return nil
	}
	return w.feedRows(a)
}

func (o *ordering) add(parent *array.Exec, a array.Array) (err error) {
	x := parent.Fork()
	defer x.Release()
	if o.sorter == nil {
		o.check(x, a)
		return nil
	}
	decoded, err := array.DecodeAll(x, a)
	if half := a.Len() / 2; errors.Is(err, format.ErrLimit) && half > 0 {
		if err := o.add(parent, array.Select(a, array.Range(0, half))); err != nil {
			return err
		}
		return o.add(parent, array.Select(a, array.Range(half, a.Len())))
	}
	if err != nil {
		return err
	}
	return o.sorter.Add(x, decoded)
}

// check drops the keys that some rows do not follow, or for which that cannot be told.
func (o *ordering) check(x *array.Exec, a array.Array) {
	columns, err := o.compute.Apply(x, a)
	if err != nil {
		o.keys = nil
	}
	for len(o.keys) > 0 && !o.follows(x, columns.Fields()[:len(o.keys)]) {
		o.keys = o.keys[:len(o.keys)-1]
	}
	o.last = o.last[:0]
	var final []array.Array
	for i := range o.keys {
		final = append(final, array.Select(columns.Fields()[i], array.Range(a.Len()-1, a.Len())))
		key, _ := rowkey.Encode(x, 1, final, sorting.Directions(o.keys)) // follows has encoded it
		o.last = append(o.last, bytes.Clone(key.At(0)))
	}
}

func (o *ordering) follows(x *array.Exec, columns []array.Array) bool {
	keys, err := rowkey.Encode(x, columns[0].Len(), columns, sorting.Directions(o.keys))
	if err != nil {
		return false
	}
	var before []byte
	if len(o.last) > 0 {
		before = o.last[len(columns)-1]
	}
	for i := range keys.Len() {
		if bytes.Compare(before, keys.At(i)) > 0 {
			return false
		}
		before = keys.At(i)
	}
	return true
}

// bypass is called for rows that do not pass through accept.
func (o *ordering) bypass() error {
	if o.sorter != nil {
		return format.Unsupportedf("sorting rows that are copied, or given a column at a time")
	}
	o.keys = nil
	return nil
}

// copy is called for a file that is copied. Its order holds while it is alone.
func (o *ordering) copy(ctx context.Context, file *reader.File) error {
	if o.copied || len(o.last) > 0 || len(o.keys) == 0 || o.sorter != nil {
		return o.bypass()
	}
	own, err := file.Order(ctx)
	shared := 0
	for shared < min(len(own), len(o.keys)) && own[shared].String() == o.keys[shared].String() {
		shared++
	}
	o.keys, o.copied = o.keys[:shared], true
	return err
}

// endOrder passes on the rows that were sorted, and records the order.
func (w *Writer) endOrder() error {
	if sorter := w.order.sorter; sorter != nil {
		for piece, err := range sorter.Sorted() {
			if err == nil {
				err = w.feedRows(piece.Array)
			}
			if err != nil {
				return err
			}
			piece.Exec.Release()
		}
	}
	var keys []string
	for _, key := range w.order.keys {
		keys = append(keys, key.String())
	}
	if len(keys) == 0 {
		return nil
	}
	return w.attach(container.OrderAttachment, []byte(strings.Join(keys, ", ")))
}

func (o *ordering) close() {
	if o.sorter != nil {
		o.sorter.Close()
	}
}
