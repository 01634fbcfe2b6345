package reader

import (
	"context"
	"iter"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/expr"
)

// Member is one file of a [Union].
type Member struct {
	Part
	File *File
	// Table is the file alone, with the union's columns.
	Table Table
	// Whole says that the scan keeps all the file's rows.
	Whole bool
}

// Members yields, in order, the files in which a scan with the options may find rows. It is for
// work that goes file by file, such as copying those that a filter leaves whole, and finds that out by
// reading the filter's columns. Options that do more than filter and choose whole columns are a [format.ErrUnsupported].
func (u *Union) Members(ctx context.Context, opts ...ScanOption) iter.Seq2[Member, error] {
	return func(yield func(Member, error) bool) {
		p, err := planByFile(u, opts)
		if err != nil {
			yield(Member{}, err)
			return
		}
		for m, passes := range u.needed(ctx, p, p.rows()) {
			if !passes {
				continue
			}
			found, err := u.member(ctx, m, p)
			if (err != nil || found.File != nil) && !yield(found, err) || err != nil {
				return
			}
		}
	}
}

// Members is [Union.Members] for a table of this one file.
func (f *File) Members(ctx context.Context, opts ...ScanOption) iter.Seq2[Member, error] {
	return func(yield func(Member, error) bool) {
		p, err := planByFile(f, opts)
		if err != nil {
			yield(Member{}, err)
			return
		}
		kept, err := f.Count(ctx, func(q *query) { q.where = p.where })
		yield(Member{File: f, Table: f, Whole: kept == f.NumRows()}, err)
	}
}

func planByFile(t storedTable, opts []ScanOption) (*plan, error) {
	p, err := planTable(t, opts)
	nested := func(path expr.Path) bool { return len(path.Steps) > 1 }
	if err == nil && (p.numbersRows() || p.limited || p.computes() || p.keys != nil || slices.ContainsFunc(p.paths, nested)) {
		err = format.Unsupportedf("going file by file, since the scan is more than a filter and columns")
	}
	return p, err
}

func (u *Union) member(ctx context.Context, m *member, p *plan) (Member, error) {
	f, err := u.open(ctx, m)
	if f == nil {
		return Member{}, err
	}
	if m.source == nil {
		if err := u.admit(m, f.dt); err != nil {
			return Member{}, err
		}
	}
	alone := *u
	alone.members = []member{{Part: m.Part, rows: f.NumRows(), source: f.source, dt: f.dt, stats: m.stats, file: f}}
	alone.rows, alone.first, alone.described = f.NumRows(), &alone.members[0], nil
	kept, err := alone.Count(ctx, func(q *query) { q.where = p.where })
	return Member{m.Part, f, &alone, kept == f.NumRows()}, err
}
