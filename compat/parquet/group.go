package parquet

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	arrowarray "github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/internal/bridge/arrowconv"
)

// A record has about batchBytes, and few enough rows for 16-bit run ends.
const (
	batchRows  = 16 << 10
	batchBytes = 8 << 20
)

// group is a row group that is being read.
type group struct {
	*source
	columns   []*pqarrow.ColumnReader
	left      int64
	batchRows int64
}

// stored yields the records in the types that they are read as, which import to the source's dtype.
func (s *source) stored(ctx context.Context) iter.Seq2[arrow.RecordBatch, error] {
	return func(yield func(arrow.RecordBatch, error) bool) {
		for number := range s.file.NumRowGroups() {
			g := group{source: s}
			err := guard("", func() error { return g.open(ctx, number) })
			for err == nil && g.left > 0 {
				var record arrow.RecordBatch
				if record, err = g.next(ctx); err == nil && !yield(record, nil) {
					return
				}
			}
			if err != nil {
				yield(nil, err)
				return
			}
		}
	}
}

func (g *group) open(ctx context.Context, number int) error {
	meta := g.file.MetaData().RowGroup(number)
	rows := meta.NumRows()
	if rows <= 0 || g.schema.NumFields() == 0 {
		return nil
	}
	var props pqarrow.ArrowReadProperties
	rowBytes, leaves := meta.TotalByteSize()/rows, map[int]bool{}
	for leaf := range meta.NumColumns() {
		chunk, err := meta.ColumnChunk(leaf)
		if err != nil {
			return err
		}
		d := g.dictionaryOf(number, leaf, chunk)
		// The stored bytes say nothing of how often a long value is repeated.
		rowBytes += int64(float64(d.longest) * float64(chunk.NumValues()) / float64(rows))
		if top, isText := g.texts[leaf]; isText {
			props.SetReadDict(leaf, d.isWorthKeeping || isTextDictionary(g.schema.Field(top).Type))
		}
		leaves[leaf] = true
		g.checked.expect(chunk)
	}
	fields, err := pqarrow.NewFileReader(g.file, props, memory.NewGoAllocator())
	if err != nil {
		return err
	}
	g.columns = make([]*pqarrow.ColumnReader, len(g.inferred))
	for i, f := range g.inferred {
		if g.columns[i], err = fields.GetFieldReader(ctx, i, leaves, []int{number}); err != nil {
			return inColumn(f.Name, err)
		}
	}
	g.left, g.batchRows = rows, min(batchRows, 1+batchBytes/max(1, rowBytes))
	return nil
}

// dictionary is what the dictionary page of a column of text or bytes shows.
type dictionary struct {
	longest int
	// isWorthKeeping says that reading the codes is quicker than reading the values.
	isWorthKeeping bool
}

// dictionaryOf leaves any damage for reading the values to report.
func (s *source) dictionaryOf(group, leaf int, chunk *metadata.ColumnChunkMetaData) (d dictionary) {
	if s.file.MetaData().Schema.Column(leaf).PhysicalType() != parquet.Types.ByteArray || !usesDictionary(chunk) {
		return d
	}
	pages, err := s.peeking.RowGroup(group).GetColumnPageReader(leaf)
	if err != nil || !pages.Next() || pages.Page().Type() != file.PageTypeDictionaryPage {
		return d
	}
	data := pages.Page().Data()
	// arrow-go copies the dictionary for each batch, and miscounts one that has a value twice.
	const mostBytes = 100 << 10
	d.isWorthKeeping = len(data) <= mostBytes
	seen := map[string]bool{}
	for len(data) >= 4 {
		value := data[4:][:min(int64(binary.LittleEndian.Uint32(data)), int64(len(data)-4))]
		if d.isWorthKeeping {
			d.isWorthKeeping, seen[string(value)] = !seen[string(value)], true
		}
		d.longest, data = max(d.longest, len(value)), data[4+len(value):]
	}
	return d
}

func usesDictionary(chunk *metadata.ColumnChunkMetaData) bool {
	return slices.ContainsFunc(chunk.Encodings(), func(e parquet.Encoding) bool {
		return e == parquet.Encodings.RLEDict || e == parquet.Encodings.PlainDict
	})
}

func (g *group) next(ctx context.Context) (arrow.RecordBatch, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	rows := min(g.left, g.batchRows)
	fields, columns := make([]arrow.Field, len(g.columns)), make([]arrow.Array, len(g.columns))
	for i, f := range g.inferred {
		err := guard(f.Name, func() (err error) {
			columns[i], err = g.column(i, rows)
			return err
		})
		if err != nil {
			return nil, err
		}
		fields[i] = arrow.Field{Name: f.Name, Type: columns[i].DataType(), Nullable: true}
	}
	g.left -= rows
	return arrowarray.NewRecordBatch(arrow.NewSchema(fields, nil), columns, rows), nil
}

func (g *group) column(i int, rows int64) (arrow.Array, error) {
	read, err := g.columns[i].NextBatch(rows)
	switch {
	case err != nil:
		return nil, err
	case int64(read.Len()) != rows:
		return nil, format.Corruptf("a row group has fewer rows than it claims")
	}
	column := read.Chunk(0)
	if len(read.Chunks()) > 1 {
		if column, err = arrowarray.Concatenate(read.Chunks(), memory.NewGoAllocator()); err != nil {
			return nil, err
		}
	}
	if len(g.footer.int96) > 0 {
		column = arrowarray.MakeFromData(withTimestamps(column.Data(), g.inferred[i].Type))
	}
	return column, nil
}

// guard runs f, in which arrow-go reads the named column, or else the file.
func guard(column string, f func() error) error {
	where := kind
	if column != "" {
		where = fmt.Sprintf("%s: column %q", kind, column)
	}
	err := arrowconv.Guard(where, f)
	if err == nil || errors.Is(err, format.ErrUnsupported) || errors.Is(err, format.ErrIO) {
		return err
	}
	// arrow-go gives few of its errors a kind.
	if errors.Is(err, arrow.ErrNotImplemented) || lacksSupport.MatchString(err.Error()) {
		return format.Unsupportedf("%s", strings.TrimPrefix(err.Error(), format.ErrCorrupt.Error()+": "))
	}
	return err
}

var lacksSupport = regexp.MustCompile(`(?i)unimplemented|not (yet )?(implemented|supported)|unsupported|unhandled|exceeds (the )?(configured )?(limit|max)`)

func inColumn(name string, err error) error { return fmt.Errorf("column %q: %w", name, err) }
