package writer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/format/index"
	"github.com/vortex/vortex/internal/file/container"
	"github.com/vortex/vortex/internal/file/retype"
	"github.com/vortex/vortex/registry"
)

type indexOption struct {
	column, kind string
	drop         bool
}

// Index builds an index of a column, from which scans learn which rows to skip: "bloom" for = and IN,
// "ngram" for LIKE and contains, or a plugin's. The column is named as for reader.Columns, so it may
// be a field at any depth. A column may have several indexes.
func Index(column, kind string) Option {
	return func(c *config) { c.indexes = append(c.indexes, indexOption{column: column, kind: kind}) }
}

// DropIndex makes [Writer.Copy] leave an index behind. It also undoes an earlier [Index].
func DropIndex(column, kind string) Option {
	return func(c *config) { c.indexes = append(c.indexes, indexOption{column: column, kind: kind, drop: true}) }
}

// A part of an index ends after so many zones, or after the zone that takes its values past so many
// bytes. That bounds the memory of its builder.
const (
	partZones = 128
	partBytes = 256 << 20
)

// indexChoice is an index that has been checked against the dtype.
type indexChoice struct {
	// path has the name by which a filter spells the column.
	path   expr.Path
	plugin registry.IndexWriter
}

func (p *plan) chooseIndexes(dt dtype.DType) error {
	for _, o := range p.indexes {
		choice, err := p.chooseIndex(dt, o)
		if err != nil {
			return fmt.Errorf("index of column %q: %w", o.column, err)
		}
		p.indexChoices = slices.DeleteFunc(p.indexChoices, func(c indexChoice) bool { return c.is(choice.path.Name, choice.plugin.ID) })
		if o.drop {
			p.droppedChoices = append(p.droppedChoices, choice)
		} else {
			p.indexChoices = append(p.indexChoices, choice)
		}
	}
	return nil
}

func (p *plan) chooseIndex(dt dtype.DType, o indexOption) (c indexChoice, err error) {
	if c.plugin, err = p.registry.IndexWriter(o.kind); err != nil {
		return c, err
	}
	column := expr.Col(o.column)
	if !slices.ContainsFunc(dt.Fields(), func(f dtype.Field) bool { return f.Name == o.column }) {
		if spelled, err := expr.ParseColumn(o.column); err == nil {
			column = spelled
		}
	}
	if c.path, err = column.Find(dt); err != nil {
		return c, err
	}
	_, err = c.plugin.New(c.path.DType)
	return c, err
}

func (c indexChoice) is(column string, id format.IndexID) bool {
	return c.path.Name == column && c.plugin.ID == id
}

// indexer builds one index of consecutive rows of the file.
type indexer struct {
	indexChoice
	w *Writer
	// part is the one being built, builder its builder or nil, and bytes the size of its values.
	part    container.Index
	builder index.Builder
	bytes   int
	// column is the stored column that holds the values.
	column *column
}

// newIndexer starts an index at the next row of the file.
func (w *Writer) newIndexer(choice indexChoice, c *column) *indexer {
	part := container.Index{
		ID: choice.plugin.ID, Column: choice.path.Name, Start: w.rowsBefore(), ZoneRows: w.settings.ZoneRows, Transforms: len(c.transforms),
	}
	return &indexer{indexChoice: choice, w: w, part: part, column: c}
}

// columnOf returns the innermost stored column on the way to the indexed values, whose transforms the index shares.
func (w *Writer) columnOf(path expr.Path) (*column, error) {
	found, dt := w.columns[pathKey(nil)], w.dt
	for _, step := range path.Steps {
		if step < 0 {
			break
		}
		field, ok := w.columns[pathKey(append(slices.Clip(found.path), dt.Fields()[step].Name))]
		if !ok {
			break
		}
		found, dt = field, dt.Fields()[step].DType
	}
	for key, c := range w.columns {
		within := strings.HasPrefix(key, pathKey(found.path))
		if within && (c.transformsDiffer || !slices.Equal(c.transforms, found.transforms)) {
			return nil, format.Invalidf("column %s cannot be indexed, since its parts are not all encrypted or transformed alike", path.Name)
		}
	}
	return found, nil
}

// addRows takes rows from which so many steps of the path have been taken.
func (ix *indexer) addRows(x *array.Exec, a array.Array, taken int) error {
	values, err := expr.Descend(x, a, ix.path.Steps[taken:])
	if err == nil {
		values, err = retype.To(x, ix.w.plan.registry, values, ix.path.DType)
	}
	if err == nil {
		err = ix.add(x, values)
	}
	return ix.named(err)
}

func (ix *indexer) named(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("index %s of column %s: %w", ix.plugin.Name, ix.path.Name, err)
}

func (ix *indexer) add(x *array.Exec, values array.Array) error {
	zoneRows := ix.part.ZoneRows
	for start := 0; start < values.Len(); {
		end := min(values.Len(), start+zoneRows-ix.part.Rows%zoneRows)
		if err := ix.addToZone(x.Fork(), array.Select(values, array.Range(start, end))); err != nil {
			return err
		}
		start = end
		if ix.part.Rows%zoneRows != 0 || ix.part.Rows/zoneRows < partZones && ix.bytes < partBytes {
			continue
		}
		if err := ix.endPart(); err != nil {
			return err
		}
	}
	return nil
}

func (ix *indexer) addToZone(x *array.Exec, values array.Array) (err error) {
	defer x.Release()
	if ix.builder == nil {
		if ix.builder, err = ix.plugin.New(ix.path.DType); err != nil {
			return err
		}
	}
	if values, err = array.DecodeAll(x, values); err != nil {
		return err
	}
	size, err := array.Size(x, values)
	if err != nil {
		return err
	}
	zone := ix.part.Rows / ix.part.ZoneRows
	ix.part.Rows += values.Len()
	ix.bytes += size
	return ix.builder.Add(x, zone, values)
}

// endPart stores what has been built, if anything.
func (ix *indexer) endPart() error {
	if ix.builder == nil {
		return nil
	}
	if ix.column.transformsDiffer || len(ix.column.transforms) != ix.part.Transforms {
		return format.Invalidf("the column's parts are not all encrypted or transformed alike")
	}
	data, err := ix.builder.Finish(ix.w.x.Fork())
	if err != nil {
		return err
	}
	part := ix.part
	j := &job{column: ix.column, kind: kindAddition, transforms: container.Transforms{Chain: ix.column.transforms, Index: part.Label()}}
	if part.Segment, err = ix.w.pipeline.submitBytes(data, j); err != nil {
		return err
	}
	part.Handle = part.Segment
	ix.w.appendix.Indexes = append(ix.w.appendix.Indexes, part)
	ix.part.Start += part.Rows
	ix.part.Rows, ix.builder, ix.bytes = 0, nil, 0
	return nil
}
