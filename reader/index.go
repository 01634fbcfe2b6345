package reader

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/format/index"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/internal/file/container"
	"github.com/vortex/vortex/internal/file/fields"
	"github.com/vortex/vortex/internal/support/safely"
)

// Index describes one of a file's indexes.
type Index struct {
	// Column is spelled as in a filter.
	Column string         `json:"column"`
	ID     format.IndexID `json:"id"`
	// Rows is how many it covers, which is all unless the file was joined from others.
	Rows  int64 `json:"rows"`
	Bytes int64 `json:"bytes"`
}

// Indexes returns the file's indexes, also those that no plugin reads.
func (f *File) Indexes() (indexes []Index) {
	places := map[Index]int{}
	for _, part := range f.footer.parsed.Indexes {
		key := Index{Column: part.Column, ID: part.ID}
		if _, seen := places[key]; !seen {
			places[key], indexes = len(indexes), append(indexes, key)
		}
		whole := &indexes[places[key]]
		whole.Rows += int64(part.Rows)
		whole.Bytes += int64(f.footer.parsed.Segments[part.Segment].Length)
	}
	return indexes
}

// indexedColumn returns the column of an index.
func (f *File) indexedColumn(name string) (*column, error) {
	spelled, err := expr.ParseColumn(name)
	if err != nil {
		return nil, format.Stored(err)
	}
	path, err := spelled.Find(f.dt)
	if err != nil {
		return nil, format.Stored(err)
	}
	return f.column(path), nil
}

// errUnlikeColumn is for an index that scans have to do without.
var errUnlikeColumn = format.Unsupportedf("an index that is not encrypted or transformed as its column is")

// storedIndex returns the segment of a part of an index of c, with the transforms of the column in those rows.
func (f *File) storedIndex(c *column, part container.Index) (stored, error) {
	s := stored{Span: f.footer.parsed.Segments[part.Segment], Transforms: container.Transforms{Handle: part.Handle, Index: part.Label()}}
	end, deepest := part.Start+part.Rows, 0
	for _, p := range c.over(part.Start, end) {
		err := fields.Covering(p.Node, part.Start, end, func(n *layout.Node) error {
			if n.Start <= part.Start && end <= n.End {
				s.Chain = n.Transforms()
			}
			deepest = max(deepest, len(n.Transforms()))
			_, err := n.Layout()
			return err
		})
		if err != nil {
			return s, err
		}
	}
	if len(s.Chain) != part.Transforms || deepest != part.Transforms {
		return s, errUnlikeColumn
	}
	return s, nil
}

// openIndex returns a part of an index, of which nothing has been read yet.
func (f *File) openIndex(ctx context.Context, c *column, part container.Index, used *usage) (*index.Part, error) {
	s, err := f.storedIndex(c, part)
	if err != nil {
		return nil, err
	}
	r, err := f.newBlockReader(s, used)
	if err != nil {
		return nil, err
	}
	readEnd := sync.OnceValue(func() error { return r.readEnd(ctx) })
	read := func(start, end int) ([]byte, error) {
		if start < 0 || end < start || end > r.plainLen {
			return nil, format.Corruptf("bytes %d to %d are outside its %d", start, end, r.plainLen)
		}
		if err := readEnd(); err != nil || start == end {
			return nil, err
		}
		from := start / r.plainBlock * r.plainBlock
		blocks := make([]byte, min(r.plainLen, r.blocksIn(end)*r.plainBlock)-from)
		if err := r.read(ctx, blocks, start/r.plainBlock); err != nil {
			return nil, err
		}
		return blocks[start-from : end-from], nil
	}
	return &index.Part{DType: c.DType, Rows: part.Rows, ZoneRows: part.ZoneRows, Size: r.plainLen, Read: read}, nil
}

func inIndex(part container.Index, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("index %s of column %s, rows %d to %d: %w", part.ID, part.Column, part.Start, part.Start+part.Rows, err)
}

// indexProber asks a file's indexes about the conditions of one scan.
type indexProber struct {
	*scan
	// of has the indexes of each of the filter's columns that a plugin reads.
	of map[int][]*usableIndex
	// stride is the shortest of the zones that have been seen.
	stride int
}

// usableIndex is an index with its plugin.
type usableIndex struct {
	IndexUse
	probe index.ProbeFunc
	parts []*indexPart
}

type indexPart struct {
	container.Index
	opened *index.Part
}

func newIndexProber(s *scan) *indexProber {
	p := &indexProber{scan: s, of: map[int][]*usableIndex{}, stride: math.MaxInt}
	f, tested := s.src.file, map[string][]int{}
	for _, part := range f.footer.parsed.Indexes {
		plugin, known := f.registry.IndexReader(part.ID)
		if !known {
			continue
		}
		if _, seen := tested[part.Column]; !seen {
			tested[part.Column] = s.testedAs(part.Column)
		}
		for _, column := range tested[part.Column] {
			i := slices.IndexFunc(p.of[column], func(u *usableIndex) bool { return u.ID == part.ID })
			if i < 0 {
				i = len(p.of[column])
				p.of[column] = append(p.of[column], &usableIndex{IndexUse: IndexUse{Column: part.Column, ID: part.ID}, probe: plugin.Probe})
			}
			p.of[column][i].parts = append(p.of[column][i].parts, &indexPart{Index: part})
		}
	}
	return p
}

// testedAs returns the numbers of those of the filter's columns that are the named one.
func (s *scan) testedAs(name string) (numbers []int) {
	indexed, err := s.src.file.indexedColumn(name)
	if err != nil {
		return nil
	}
	for i, c := range s.tested {
		if len(c.parts) > 0 && slices.Equal(c.Steps, indexed.Steps) && !c.isConverted() {
			numbers = append(numbers, i)
		}
	}
	return numbers
}

// narrow asks each index of the condition's column.
func (p *indexProber) narrow(c *expr.Condition, rows array.Rows) (_ array.Rows, err error) {
	for _, u := range p.of[c.Column()] {
		before := rows.Len()
		if rows, err = p.ask(u, c, rows); err != nil {
			return rows, err
		}
		u.RowsSkipped += int64(before - rows.Len())
	}
	return rows, nil
}

// ask probes the parts of one index, several at once if each costs a round trip.
func (p *indexProber) ask(u *usableIndex, c *expr.Condition, rows array.Rows) (array.Rows, error) {
	asked, left := make([]array.Rows, len(u.parts)), make([]array.Rows, len(u.parts))
	var probes errgroup.Group
	probes.SetLimit(max(1, p.src.file.settings.Concurrency))
	for i, part := range u.parts {
		if asked[i] = rows.Clip(part.Start, part.Start+part.Rows); asked[i].Len() == 0 {
			continue
		}
		p.stride = min(p.stride, part.ZoneRows)
		probe := func() error {
			return inIndex(part.Index, safely.Do(func() (err error) {
				left[i], err = p.probe(u, part, c, asked[i].Shift(-part.Start))
				return err
			}))
		}
		if p.src.file.settings.Ahead > 0 {
			probes.Go(probe)
		} else if err := probe(); err != nil {
			return rows, err
		}
	}
	if err := probes.Wait(); err != nil {
		return rows, err
	}
	// An index mostly leaves a zone or two, so the rows around those go first, which needs no bitmap of them all.
	first, last := rows.Bounds()
	for i := 0; i < len(u.parts) && left[i].Len() == 0 && u.parts[i].Start <= first; i++ {
		first = max(first, u.parts[i].Start+u.parts[i].Rows)
	}
	for i := len(u.parts) - 1; i >= 0 && left[i].Len() == 0 && u.parts[i].Start+u.parts[i].Rows >= last; i-- {
		last = min(last, u.parts[i].Start)
	}
	if first >= last {
		return array.Rows{}, nil
	}
	kept := narrowing{rows: rows.Clip(first, last)}
	for i, part := range u.parts {
		if part.Start >= last || part.Start+part.Rows <= first {
			continue
		}
		if err := kept.keep(asked[i].Clip(first, last), left[i].Shift(part.Start)); err != nil {
			return rows, inIndex(part.Index, err)
		}
	}
	return kept.result(), nil
}

func (p *indexProber) probe(u *usableIndex, part *indexPart, c *expr.Condition, rows array.Rows) (_ array.Rows, err error) {
	if part.opened == nil {
		part.opened, err = p.src.file.openIndex(p.src.reading.Context(), p.tested[c.Column()], part.Index, &p.src.usage)
		if errors.Is(err, errUnlikeColumn) {
			return rows, nil
		}
		if err != nil {
			return rows, err
		}
	}
	rows, err = u.probe(p.x.Fork(), part.opened, c, rows)
	return rows, format.Stored(err)
}

// IndexUse is what one index did for a scan.
type IndexUse struct {
	Column string         `json:"column"`
	ID     format.IndexID `json:"id"`
	// RowsSkipped counts the rows that it ruled out for a condition, among those that the zone maps of other columns had left.
	RowsSkipped int64 `json:"rows_skipped"`
}

// Indexes returns what each index of the filter's columns did.
func (r *Report) Indexes() []IndexUse {
	if r.indexes == nil {
		return nil
	}
	return slices.Clone(*r.indexes)
}

// addIndexes leaves the old list as it is, since copies of the report share it.
func (r *Report) addIndexes(uses ...IndexUse) {
	all := r.Indexes()
	for _, use := range uses {
		i := slices.IndexFunc(all, func(u IndexUse) bool { return u.Column == use.Column && u.ID == use.ID })
		if i < 0 {
			all = append(all, use)
		} else {
			all[i].RowsSkipped += use.RowsSkipped
		}
		r.indexes = &all
	}
}
