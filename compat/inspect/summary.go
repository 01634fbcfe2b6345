// Package inspect explains a Vortex file: where its bytes go, which readers can open it,
// and how its layouts and arrays nest.
package inspect

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/reader"
)

// Summary says what a file holds.
type Summary struct {
	// Files is set for a table of several.
	Files   int      `json:"files,omitempty"`
	Rows    int64    `json:"rows"`
	Bytes   int64    `json:"bytes"`
	DType   string   `json:"dtype"`
	Columns []Column `json:"columns"`
	// OtherBytes belong to no column: the footer, the metadata and padding.
	OtherBytes   int64    `json:"other_bytes"`
	Checksums    bool     `json:"checksums"`
	MetadataKeys []string `json:"metadata_keys"`
	// Order has the keys that one file records its rows to be sorted by.
	Order []string `json:"order,omitempty"`
	// Indexes count towards OtherBytes.
	Indexes []reader.Index `json:"indexes,omitempty"`
	// Encrypted columns show their wire IDs only to a reader that has their keys.
	Encrypted []reader.EncryptedColumn `json:"encrypted,omitempty"`

	// WireIDs, LayoutIDs and ExtIDs are those that the file uses, in order.
	WireIDs   []format.WireID   `json:"wire_ids"`
	LayoutIDs []format.LayoutID `json:"layout_ids"`
	ExtIDs    []format.ExtID    `json:"extension_ids"`
	Needs
	// Plugins are those that the file says it needs, and Decoders the modules that it carries.
	Plugins  []Plugin  `json:"plugins,omitempty"`
	Decoders []Decoder `json:"decoders,omitempty"`
}

// Column says what a column takes. A file whose dtype is not a struct has one, named "value".
type Column struct {
	Name  string `json:"name"`
	DType string `json:"dtype"`
	// Bytes includes the column's dictionaries and zone maps. Share is that as a part of the file, from 0 to 1.
	Bytes        int64   `json:"bytes"`
	Share        float64 `json:"share"`
	BitsPerValue float64 `json:"bits_per_value"`
	// WireIDs are those of the values, not of the zone maps. Those that hold most bytes come first.
	WireIDs []format.WireID `json:"wire_ids"`
}

// Summarize reads the end of every segment of a file, and decodes none. It needs no plugin for an encoding.
func Summarize(ctx context.Context, file *reader.File) (*Summary, error) {
	c, err := takeCensus(ctx, file)
	if err != nil {
		return nil, err
	}
	s := newSummary(file.DType())
	s.Checksums = true
	s.addFile(file, c)
	order, err := file.Order(ctx)
	if err != nil {
		return nil, err
	}
	for _, key := range order {
		s.Order = append(s.Order, key.String())
	}
	s.finish(c.columns)
	var needs requirements
	needs.addFile(file, c)
	s.Needs = needs.find(file.Registry(), s)
	return s, nil
}

func newSummary(dt dtype.DType) *Summary {
	s := &Summary{DType: dt.String(), Columns: []Column{}, MetadataKeys: []string{}}
	for _, f := range columnsOf(dt) {
		s.Columns = append(s.Columns, Column{Name: f.Name, DType: f.DType.String()})
	}
	return s
}

// addFile adds all but the columns.
func (s *Summary) addFile(file *reader.File, c *census) {
	s.addPlugins(file)
	s.Rows += file.NumRows()
	s.Bytes += file.Size()
	s.Checksums = s.Checksums && file.HasChecksums()
	s.WireIDs, s.LayoutIDs = union(s.WireIDs, c.wireIDs()), union(s.LayoutIDs, c.layoutIDs.sorted())
	s.ExtIDs = union(s.ExtIDs, extIDs(file.Layout().DType))
	for _, key := range file.MetadataKeys() {
		if !slices.Contains(s.MetadataKeys, key) {
			s.MetadataKeys = append(s.MetadataKeys, key)
		}
	}
	for _, index := range file.Indexes() {
		i := slices.IndexFunc(s.Indexes, func(other reader.Index) bool { return other.Column == index.Column && other.ID == index.ID })
		if i < 0 {
			s.Indexes = append(s.Indexes, index)
			continue
		}
		s.Indexes[i].Rows += index.Rows
		s.Indexes[i].Bytes += index.Bytes
	}
	for _, column := range file.EncryptedColumns() {
		same := func(other reader.EncryptedColumn) bool {
			return other.KeyID == column.KeyID && slices.Equal(other.Path, column.Path)
		}
		if !slices.ContainsFunc(s.Encrypted, same) {
			s.Encrypted = append(s.Encrypted, column)
		}
	}
}

// finish gives each column what it uses.
func (s *Summary) finish(used []usage) {
	s.OtherBytes = s.Bytes
	for i := range s.Columns {
		c := &s.Columns[i]
		c.Bytes, c.WireIDs = used[i].bytes, used[i].wireIDs()
		c.Share = float64(c.Bytes) / float64(max(1, s.Bytes))
		if s.Rows > 0 {
			c.BitsPerValue = 8 * float64(c.Bytes) / float64(s.Rows)
		}
		s.OtherBytes = max(0, s.OtherBytes-c.Bytes)
	}
}

func columnsOf(dt dtype.DType) []dtype.Field {
	if dt.Kind() == dtype.KindStruct {
		return dt.Fields()
	}
	return []dtype.Field{{Name: "value", DType: dt}}
}

type set[T cmp.Ordered] map[T]bool

func (s *set[T]) add(v T) {
	if *s == nil {
		*s = set[T]{}
	}
	(*s)[v] = true
}

func (s set[T]) sorted() []T { return append([]T{}, slices.Sorted(maps.Keys(s))...) }

// union returns the items of both in order, once each.
func union[T cmp.Ordered](a, b []T) []T {
	return append([]T{}, slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))...)
}
