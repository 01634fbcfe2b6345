package reader

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/support/safely"
	"github.com/vortex/vortex/registry"
)

// Union is several files read as one table, one after another. Package dataset makes one
// of a folder or a pattern. It serves many goroutines at once, and needs no closing.
//
// Columns, and the fields of structs at any depth, match by name and come in the order in which
// they first appear. One that a file lacks, or holds as the null type, is null in that file's rows.
// Types may differ where nothing is lost: numbers widen as [compute.Common] says, and times of
// one kind and zone take the finest unit.
type Union struct {
	config
	dt      dtype.DType
	members []member
	// rows is unknownRows until every member is described. Until then each has room for sparseRows.
	rows  int64
	usage *usage
	// lacked has the paths, joined by dots, of the fields that some file lacks.
	lacked map[string]bool
	// first is the first member's file, or that of the first which is described.
	first *member
	// described is the same table with every member described, if this one is not.
	described *array.Lazy[*Union]
}

const sparseRows = min(1<<40, math.MaxInt)

// Part is a file for [NewUnion].
type Part struct {
	// Name stands for the file in errors.
	Name string
	// Open is called once, and the source is kept for as long as the union is. With
	// [OpenAsNeeded] it may instead be called for each scan that needs the file.
	Open func(ctx context.Context) (Source, error)
	// Constants, if not null, is a struct of further columns that have one value in all the file's
	// rows, such as the names of its folders. They replace columns of their names. All parts have one dtype of it.
	Constants scalar.Scalar
}

// member is what a union knows of a file without reading it again.
type member struct {
	Part
	start, rows int64
	// The rest is set once the member is described.
	source Source
	dt     dtype.DType
	stats  []*compute.Stats // for each column, or nil
	// file is nil past the first keptFooters members, which are opened again for each scan.
	file *File
}

// These bound the memory of a union of many files.
const (
	keptFooters = 256
	keptStats   = 1 << 17
)

// OpenAsNeeded makes [NewUnion] read only the footers that a scan with the given options needs: those of
// the parts whose Constants pass its filter. With no options, or with a [Limit] that can end the scan
// early, it reads at most 64, from the start of the list and across it.
//
// The table's dtype comes from those. Other files are opened when a scan reaches them, and it is an error if
// their columns do not fit. Counting rows by [Rows], [Take], [WithPositions] or NumRows opens them all.
func OpenAsNeeded(scan ...ScanOption) Option {
	return func(c *config) { c.asNeeded, c.expected = true, scan }
}

// SkipDamaged makes a [Union] leave out each file that is damaged or is not Vortex, and tell report of
// it. So that no part of such a file is ever yielded, each file is verified in full when it is opened.
func SkipDamaged(report func(name string, err error)) Option {
	var mu sync.Mutex
	return func(c *config) {
		c.skipped = func(name string, err error) {
			mu.Lock()
			defer mu.Unlock()
			report(name, err)
		}
	}
}

// NewUnion reads the footers of the parts, several at once, and checks that their columns agree.
func NewUnion(ctx context.Context, parts []Part, opts ...Option) (*Union, error) {
	u := &Union{config: newConfig(opts), members: make([]member, len(parts)), usage: new(usage)}
	if len(parts) == 0 || u.footer != nil {
		return nil, format.Invalidf("a union needs at least one file, and reads the footer of each")
	}
	for i, part := range parts {
		if u.members[i].Part = part; !part.Constants.DType().Equal(parts[0].Constants.DType()) {
			return nil, format.Invalidf("%s and %s have constants of different types", parts[0].Name, part.Name)
		}
	}
	if u.asNeeded && len(parts) < math.MaxInt/sparseRows {
		if err := u.describe(ctx, u.expectedMembers(ctx)); err != nil {
			return nil, err
		}
		// The scan may name a column that only other files have.
		if err := u.line(); err == nil {
			if _, err := u.ScanDType(u.expected...); err == nil {
				return u, nil
			}
		}
	}
	if err := u.describe(ctx, u.all()); err != nil {
		return nil, err
	}
	return u, u.line()
}

func (u *Union) all() array.Rows { return array.Range(0, len(u.members)) }

// expectedMembers returns those whose footers [OpenAsNeeded] reads.
func (u *Union) expectedMembers(ctx context.Context) array.Rows {
	q := newQuery(unknownRows, u.expected)
	if q.numbersRows() {
		return u.all()
	}
	passing := u.passing(ctx, q.where)
	if passing.Len() == 0 {
		return array.Range(0, 1)
	}
	const half = 32
	endsEarly := q.limited && len(q.orderBy) == 0 && len(q.groupBy) == 0 && !slices.ContainsFunc(q.selected, func(n expr.Named) bool { return hasAggregate(n.Value) })
	if len(u.expected) > 0 && !endsEarly || passing.Len() <= 2*half {
		return passing
	}
	var ranks []int
	for i := range 2 * half {
		ranks = append(ranks, i+max(0, i+1-half)*(passing.Len()-2*half)/half)
	}
	sample, _ := array.Positions(ranks) // they rise
	return passing.Pick(sample)
}

func (q *query) numbersRows() bool { return q.ranged || q.taking || q.positions }

// NeededFiles returns which of some files, whose Constants are given, the scan of an [OpenAsNeeded] among the options
// has to read. A program that joins files of other formats with [Concat] can so pass over some, as a [Union] does.
func NeededFiles(ctx context.Context, constants []scalar.Scalar, opts ...Option) array.Rows {
	c := newConfig(opts)
	if q := newQuery(unknownRows, c.expected); !q.numbersRows() {
		return c.passingConstants(ctx, constants, q.where)
	}
	return array.Range(0, len(constants))
}

func (u *Union) passing(ctx context.Context, where []expr.Expr) array.Rows {
	constants := make([]scalar.Scalar, len(u.members))
	for i := range constants {
		constants[i] = u.members[i].Constants
	}
	return u.passingConstants(ctx, constants, where)
}

// passingConstants returns the files whose constants pass those parts of a filter that concern nothing else.
func (c *config) passingConstants(ctx context.Context, values []scalar.Scalar, where []expr.Expr) array.Rows {
	rows := array.Range(0, len(values))
	if len(values) == 0 || values[0].DType().Kind() != dtype.KindStruct || len(where) == 0 {
		return rows
	}
	dt, x := values[0].DType(), array.NewExec(ctx, c.limits)
	defer x.Release()
	constants, err := builder.FromScalars(x, dt, values...)
	if err != nil {
		return rows
	}
	// Any mistake is left for the scan, which knows the other columns.
	for _, term := range expr.And(where...).Conjuncts() {
		_ = safely.Do(func() error {
			filter, err := expr.BindWith(term, dt, c.registry)
			if err != nil {
				return err
			}
			left, err := filter.Apply(x, array.Select(constants, rows))
			if err == nil {
				rows, err = array.Positions(slices.Collect(rows.Pick(left).All()))
			}
			return err
		})
	}
	return rows
}

// describe reads the footers of some members, and drops those that are skipped.
func (u *Union) describe(ctx context.Context, which array.Rows) error {
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(Network().Concurrency)
	var types sync.Map // one copy of each will do
	rank := 0
	for i := range which.All() {
		m, own := &u.members[i], rank
		if rank++; m.source != nil || groupCtx.Err() != nil {
			continue
		}
		group.Go(func() error {
			f, err := u.open(groupCtx, m)
			if f == nil {
				m.Open = nil
				return err
			}
			if m.source, m.dt, m.rows = f.source, f.dt, f.NumRows(); own < keptFooters {
				m.file = f
			}
			if known, _ := types.LoadOrStore(string(f.footer.parsed.DType), f.dt); f.dt.Equal(known.(dtype.DType)) {
				m.dt = known.(dtype.DType)
			}
			if own < keptFooters || own*len(f.dt.Fields()) < keptStats {
				for i, field := range f.dt.Fields() {
					m.stats = append(m.stats, f.fileStats(f.column(expr.Path{Steps: []int{i}, DType: field.DType})))
				}
			}
			return nil
		})
	}
	if err := cmp.Or(group.Wait(), ctx.Err()); err != nil {
		return err
	}
	if u.members = slices.DeleteFunc(u.members, func(m member) bool { return m.Open == nil }); len(u.members) == 0 {
		return format.Corruptf("every file is damaged")
	}
	return nil
}

// open returns a member's file, or nil if it is skipped.
func (u *Union) open(ctx context.Context, m *member) (_ *File, err error) {
	if m.file != nil {
		return m.file, nil
	}
	source := m.source
	if source == nil {
		if source, err = m.Open(ctx); err != nil {
			return nil, err
		}
	}
	f, err := open(ctx, source, u.config)
	if err == nil {
		defer func() { u.count(f.Usage()) }()
	}
	if u.skipped != nil && m.source == nil {
		if damage := firstDamage(ctx, f, err); damage != nil {
			u.skipped(m.Name, damage)
			return nil, nil
		}
	}
	return f, m.locate(err)
}

func firstDamage(ctx context.Context, f *File, opening error) error {
	if errors.Is(opening, format.ErrCorrupt) || errors.Is(opening, format.ErrNotVortex) {
		return opening
	}
	if opening != nil {
		return nil
	}
	for err := range f.Verify(ctx) {
		if errors.Is(err, format.ErrCorrupt) {
			return err
		}
	}
	return nil
}

func (u *Union) count(used Usage) {
	u.usage.bytes.Add(used.Bytes)
	u.usage.reads.Add(used.Reads)
}

// line puts the members end to end, and finds the dtype that holds those that are described.
func (u *Union) line() (err error) {
	var tables []namedType
	u.first = nil
	for i := range u.members {
		if m := &u.members[i]; m.source != nil {
			tables, u.first = append(tables, namedType{m.Name, withConstants(m.dt, m.Constants)}), cmp.Or(u.first, m)
		}
	}
	all, err := newMerger(tables)
	if err != nil {
		return err
	}
	u.dt, u.lacked = all.result(), all.lacked("", map[string]bool{})
	if u.rows, u.described = 0, nil; len(tables) < len(u.members) {
		u.rows, u.described = unknownRows, new(array.Lazy[*Union])
	}
	for i := range u.members {
		m := &u.members[i]
		if u.described != nil {
			m.start = int64(i) * sparseRows
		} else if m.start, u.rows = u.rows, u.rows+m.rows; u.rows < 0 {
			return format.Limitf("the files have more than 2^63 rows")
		}
	}
	return nil
}

// numbered returns the table with every member described, so that its rows have their true numbers.
func (u *Union) numbered(ctx context.Context) (*Union, error) {
	if u.described == nil {
		return u, nil
	}
	return u.described.Get(array.NewExec(ctx, u.limits), func(*array.Exec) (*Union, error) {
		whole := *u
		whole.members = slices.Clone(u.members)
		if err := whole.describe(ctx, whole.all()); err != nil {
			return nil, err
		}
		for i := range whole.members {
			if err := u.admit(&whole.members[i], whole.members[i].dt); err != nil {
				return nil, err
			}
		}
		err := whole.line()
		whole.dt = u.dt
		return &whole, err
	})
}

// admit checks a file that was not among those which the dtype came from.
func (u *Union) admit(m *member, dt dtype.DType) error {
	merged, err := mergeAll([]namedType{{"the table", u.dt}, {m.Name, withConstants(dt, m.Constants)}})
	if err == nil && !merged.Equal(u.dt) {
		return format.Invalidf("%s has other columns, or wider ones, than the files that were looked at first: read the table in full", m.Name)
	}
	return err
}

// Merge returns the union as it would be after a file of dt with no rows. A worker that
// is given some of a table's files uses it to see the columns of the whole table.
func (u *Union) Merge(dt dtype.DType) (_ *Union, err error) {
	all, err := newMerger([]namedType{{"the table", dt}, {u.first.Name, u.dt}})
	if err != nil {
		return nil, err
	}
	result := *u
	result.dt, result.lacked = all.result(), all.lacked("", maps.Clone(u.lacked))
	if u.described != nil {
		result.described = new(array.Lazy[*Union])
	}
	return &result, nil
}

// DType returns the type that holds the rows of every file.
func (u *Union) DType() dtype.DType { return u.dt }

// NumRows returns the number of rows in all the files. With [OpenAsNeeded] it opens them, and
// is 0 if that fails; [Union.Count] gives the error.
func (u *Union) NumRows() int64 {
	whole, err := u.numbered(context.Background())
	if err != nil {
		return 0
	}
	return whole.rows
}

// Files returns the rows of the union that each file holds, in the order of the parts that are not
// skipped. With [OpenAsNeeded] it opens them, and is nil if that fails.
func (u *Union) Files() []Split {
	whole, err := u.numbered(context.Background())
	if err != nil {
		return nil
	}
	splits := make([]Split, len(whole.members))
	for i, m := range whole.members {
		splits[i] = Split{m.start, m.start + m.rows}
	}
	return splits
}

// Registry returns the plugins that the files are read with.
func (u *Union) Registry() *registry.Registry { return u.registry }

// Usage returns all that opening and finished scans have read.
func (u *Union) Usage() Usage { return u.usage.load() }

// Metadata is [File.Metadata] of the first file whose footer was read.
func (u *Union) Metadata(ctx context.Context, key string) ([]byte, error) {
	f, err := u.open(ctx, u.first)
	if err != nil {
		return nil, err
	}
	value, err := f.Metadata(ctx, key)
	return value, u.first.locate(err)
}

// locate adds the file's name to an error.
func (m *member) locate(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", m.Name, err)
}
