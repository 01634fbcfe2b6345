package reader

import (
	"context"
	"iter"
	"sync"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
)

// Scan is [File.Scan] over all the files. Rows and positions count through them from the
// first. Nothing is read of a file whose statistics rule out the filter.
func (u *Union) Scan(ctx context.Context, opts ...ScanOption) iter.Seq2[*Batch, error] {
	return func(yield func(*Batch, error) bool) {
		t, err := u.forScan(ctx, opts)
		if err != nil {
			yield(nil, err)
			return
		}
		scanTable(ctx, t, t.limits, opts, func(p *plan, rows array.Rows, deliver func(*Batch) error) error {
			return t.scan(ctx, p, rows, deliver)
		})(yield)
	}
}

// forScan returns the table with its rows numbered, if the options count them.
func (u *Union) forScan(ctx context.Context, opts []ScanOption) (*Union, error) {
	if q := newQuery(unknownRows, opts); q.numbersRows() {
		return u.numbered(ctx)
	}
	return u, nil
}

func (u *Union) extent() int64 { return u.rows }

func (u *Union) numRows(ctx context.Context) (int64, error) {
	whole, err := u.numbered(ctx)
	if err != nil {
		return 0, err
	}
	return whole.rows, nil
}

// ScanDType is as [File.ScanDType].
func (u *Union) ScanDType(opts ...ScanOption) (dtype.DType, error) {
	p, err := newPlan(u.dt, u.rows, u.registry, opts)
	if err != nil {
		return dtype.DType{}, err
	}
	return p.dt, nil
}

// leg is the scan of one member, on a goroutine of its own.
type leg struct {
	batches chan *Batch
	// err is set by the time batches is closed.
	err error
}

func (l *leg) drain(deliver func(*Batch) error) error {
	for b := range l.batches {
		if err := deliver(b); err != nil {
			return err
		}
	}
	return l.err
}

func (u *Union) scan(ctx context.Context, p *plan, rows array.Rows, deliver func(*Batch) error) error {
	// The next few files begin early, so that small ones do not each wait out their round trips.
	overlap := 4
	if p.limited || p.concurrency == 1 {
		overlap = 1
	}
	var tally tally
	defer tally.addTo(u, p.report)
	var running sync.WaitGroup
	defer running.Wait()
	wanted, cancel := context.WithCancel(ctx)
	defer cancel()
	var queue []*leg
	for m, passes := range u.needed(ctx, p, rows) {
		own := rows.Clip(int(m.start), int(m.span().End)).Shift(-int(m.start))
		if !passes {
			tally.add(Report{FilesSkipped: 1, RowsSkipped: int64(own.Clip(0, int(m.rows)).Len())})
			continue
		}
		l := &leg{batches: make(chan *Batch)}
		running.Go(func() {
			defer close(l.batches)
			inner := *p
			inner.report, inner.constants = new(Report), m.Constants
			l.err = u.scanMember(ctx, wanted, m, &inner, own, l.batches)
			if inner.report.RowsSkipped == int64(own.Len()) {
				inner.report.FilesSkipped++
			}
			tally.add(*inner.report)
		})
		if queue = append(queue, l); len(queue) == overlap {
			if err := queue[0].drain(deliver); err != nil {
				return err
			}
			queue = queue[1:]
		}
	}
	for _, l := range queue {
		if err := l.drain(deliver); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (u *Union) scanMember(ctx, wanted context.Context, m *member, p *plan, rows array.Rows, batches chan<- *Batch) error {
	f, err := u.open(wanted, m)
	if f == nil {
		return err
	}
	if m.source == nil {
		if err := u.admit(m, f.dt); err != nil {
			return err
		}
		if f.NumRows() > sparseRows {
			return m.locate(format.Limitf("a file that is opened as it is needed has at most %d rows", sparseRows))
		}
	}
	if rows = rows.Clip(0, int(f.NumRows())); p.stopsAtLimit() {
		rows = rows.Pick(array.Range(0, int(min(p.limit, int64(rows.Len())))))
	}
	return m.locate(f.scan(ctx, wanted, p, rows, func(b *Batch) error {
		b.rows = b.rows.Shift(int(m.start))
		for i := range b.Positions {
			b.Positions[i] += m.start
		}
		select {
		case batches <- b:
			return nil
		case <-wanted.Done():
			return wanted.Err()
		}
	}))
}

// tally adds up the reports of a scan's legs.
type tally struct {
	mu  sync.Mutex
	sum Report
}

func (t *tally) add(r Report) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.sum.add(r)
}

func (t *tally) addTo(u *Union, r *Report) {
	if u.count(t.sum.Usage); r != nil {
		r.add(t.sum)
	}
}

func (r *Report) add(o Report) {
	r.Bytes += o.Bytes
	r.Reads += o.Reads
	r.ZonesSkipped += o.ZonesSkipped
	r.RowsSkipped += o.RowsSkipped
	r.FilesSkipped += o.FilesSkipped
	r.addIndexes(o.Indexes()...)
}
