package reader

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/registry"
)

// Union is several files read as one table, one after another. Package dataset makes one
// of a folder or a pattern. It serves many goroutines at once, and needs no closing.
//
// Columns, and the fields of struct columns, match by name and come in the order in which they
// first appear. One that a file lacks, or holds as the null type, is null in that file's rows.
// Apart from nullability, a column must have one type in all the files.
type Union struct {
	config
	dt      dtype.DType
	members []member
	rows    int64
	usage   *usage
}

// Part is a file for [NewUnion].
type Part struct {
	// Name stands for the file in errors.
	Name string
	// Open is called once. The source is kept for as long as the union is.
	Open func(ctx context.Context) (Source, error)
}

// member is what a union knows of a file without reading it again.
type member struct {
	name        string
	source      Source
	dt          dtype.DType
	start, rows int64
	stats       []*compute.Stats // for each column, or nil
	// file is nil past the first keptFooters members, which are opened again for each scan.
	file *File
}

// keptFooters bounds the memory of a union of many files.
const keptFooters = 256

// NewUnion reads the footers of the parts, several at once, and checks that their columns agree.
func NewUnion(ctx context.Context, parts []Part, opts ...Option) (*Union, error) {
	u := &Union{config: newConfig(opts), members: make([]member, len(parts)), usage: new(usage)}
	if len(parts) == 0 || u.footer != nil {
		return nil, format.Invalidf("a union needs at least one file, and reads the footer of each")
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(Network().Concurrency)
	for i, part := range parts {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			source, err := part.Open(ctx)
			if err != nil {
				return err
			}
			u.members[i] = member{name: part.Name, source: source}
			return u.describe(ctx, &u.members[i], i < keptFooters)
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return u, u.line()
}

func (u *Union) describe(ctx context.Context, m *member, keep bool) error {
	f, err := u.open(ctx, m)
	if err != nil {
		return m.locate(err)
	}
	m.dt, m.rows = f.dt, f.NumRows()
	for i, field := range f.dt.Fields() {
		m.stats = append(m.stats, f.fileStats(f.column(expr.Path{Steps: []int{i}, DType: field.DType})))
	}
	if keep {
		m.file = f
	}
	return nil
}

func (u *Union) open(ctx context.Context, m *member) (*File, error) {
	if m.file != nil {
		return m.file, nil
	}
	f, err := open(ctx, m.source, u.config)
	if err == nil {
		u.count(f.Usage())
	}
	return f, err
}

func (u *Union) count(used Usage) {
	u.usage.bytes.Add(used.Bytes)
	u.usage.reads.Add(used.Reads)
}

// line puts the members end to end, and finds the dtype that holds them all.
func (u *Union) line() error {
	u.dt = u.members[0].dt
	for i := range u.members {
		m := &u.members[i]
		if m.start, u.rows = u.rows, u.rows+m.rows; u.rows < 0 {
			return format.Limitf("the files have more than 2^63 rows")
		}
		if i > 0 && m.dt.Equal(u.members[i-1].dt) {
			m.dt = u.members[i-1].dt // one copy will do
			continue
		}
		merged, clash := merge(u.dt, m.dt)
		if clash == nil {
			u.dt = merged
			continue
		}
		for _, earlier := range u.members[:i] {
			if _, clash := merge(earlier.dt, m.dt); clash != nil {
				return clash.between(earlier.name, m.name)
			}
		}
		return clash.between("the files before it", m.name)
	}
	return nil
}

// Merge returns the union as it would be after a file of dt with no rows. A worker that
// is given some of a table's files uses it to see the columns of the whole table.
func (u *Union) Merge(dt dtype.DType) (*Union, error) {
	merged, clash := merge(dt, u.dt)
	if clash != nil {
		return nil, clash.between("the table", u.members[0].name)
	}
	result := *u
	result.dt = merged
	return &result, nil
}

// DType returns the type that holds the rows of every file.
func (u *Union) DType() dtype.DType { return u.dt }

// NumRows returns the number of rows in all the files.
func (u *Union) NumRows() int64 { return u.rows }

// Files returns the rows of the union that each file holds, in the order of the parts.
func (u *Union) Files() []Split {
	splits := make([]Split, len(u.members))
	for i, m := range u.members {
		splits[i] = Split{m.start, m.start + m.rows}
	}
	return splits
}

// Registry returns the plugins that the files are read with.
func (u *Union) Registry() *registry.Registry { return u.registry }

// Usage returns all that opening and finished scans have read.
func (u *Union) Usage() Usage { return u.usage.load() }

// Metadata is [File.Metadata] of the first file.
func (u *Union) Metadata(ctx context.Context, key string) ([]byte, error) {
	value, err := u.members[0].file.Metadata(ctx, key)
	return value, u.members[0].locate(err)
}

// locate adds the file's name to an error.
func (m *member) locate(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", m.name, err)
}

// excludes reports whether the file's statistics prove that no row of it passes p's filter.
func (m *member) excludes(p *plan) bool {
	return p.filter != nil && !p.noPruning && p.filter.Excludes(func(column int) *compute.Stats {
		path, found := translate(p.filter.Columns()[column], p.table, m.dt)
		switch {
		case !found:
			return allNull(m.rows)
		case len(path.Steps) == 0 || path.Steps[0] == expr.IntoStorage,
			slices.ContainsFunc(path.Steps[1:], func(step int) bool { return step != expr.IntoStorage }):
			return nil
		}
		return m.stats[path.Steps[0]]
	})
}
