// Package inspect explains a Vortex file: where its bytes go, which readers can open it,
// and how its layouts and arrays nest.
package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/support/quirk"
	"github.com/vortex/vortex/reader"
)

// Summary says what a file holds.
type Summary struct {
	Rows    int64    `json:"rows"`
	Bytes   int64    `json:"bytes"`
	DType   string   `json:"dtype"`
	Columns []Column `json:"columns"`
	// OtherBytes belong to no column: the footer, the metadata and padding.
	OtherBytes   int64    `json:"other_bytes"`
	Checksums    bool     `json:"checksums"`
	MetadataKeys []string `json:"metadata_keys"`

	// WireIDs, LayoutIDs and ExtIDs are those that the file uses, in order.
	WireIDs   []format.WireID   `json:"wire_ids"`
	LayoutIDs []format.LayoutID `json:"layout_ids"`
	ExtIDs    []format.ExtID    `json:"extension_ids"`
	Needs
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

// Summarize reads every segment of a file, and decodes none. It needs no plugin for an encoding.
func Summarize(ctx context.Context, file *reader.File) (*Summary, error) {
	fields := columnsOf(file.DType())
	c := census{file: file, columns: make([]usage, len(fields))}
	column := wholeTable
	if file.DType().Kind() != dtype.KindStruct {
		column = 0
	}
	if err := c.visit(ctx, file.Layout(), column, false); err != nil {
		return nil, err
	}
	s := &Summary{
		Rows: file.NumRows(), Bytes: file.Size(), DType: file.DType().String(), Columns: []Column{}, OtherBytes: file.Size(),
		Checksums: file.HasChecksums(), MetadataKeys: append([]string{}, file.MetadataKeys()...),
		WireIDs: c.wireIDs(), LayoutIDs: c.layoutIDs.sorted(), ExtIDs: extIDs(file.Layout().DType),
	}
	slices.Sort(s.WireIDs)
	for i, f := range fields {
		used := c.columns[i]
		column := Column{Name: f.Name, DType: f.DType.String(), Bytes: used.bytes, WireIDs: used.wireIDs()}
		if column.Share = float64(used.bytes) / float64(s.Bytes); s.Rows > 0 {
			column.BitsPerValue = 8 * float64(used.bytes) / float64(s.Rows)
		}
		s.Columns, s.OtherBytes = append(s.Columns, column), max(0, s.OtherBytes-used.bytes)
	}
	s.Needs = findNeeds(file.Registry(), s, file.Layout().DType, quirk.Later(c.release, releaseForListed(file)))
	return s, nil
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

// usage is what a part of a file takes.
type usage struct {
	bytes int64
	// under has the bytes in and under the nodes of each wire ID.
	under map[format.WireID]int64
}

func (u *usage) addID(id format.WireID, bytes int64) {
	if u.under == nil {
		u.under = map[format.WireID]int64{}
	}
	u.under[id] += bytes
}

func (u *usage) addIDs(t *wire.Tree) { t.Walk(func(t *wire.Tree) { u.addID(t.ID, int64(t.Size())) }) }

// wireIDs returns the IDs, those that hold most bytes first.
func (u *usage) wireIDs() []format.WireID {
	return append([]format.WireID{}, slices.SortedFunc(maps.Keys(u.under), func(a, b format.WireID) int {
		return cmp.Or(cmp.Compare(u.under[b], u.under[a]), cmp.Compare(a, b))
	})...)
}

// census shares a file's segments out among its columns.
type census struct {
	file *reader.File
	usage
	layoutIDs set[format.LayoutID]
	columns   []usage
	// release is the latest that the form of a node needs.
	release string
}

// These stand in for a column's position.
const (
	wholeTable = -1
	noColumn   = -2
)

func (c *census) visit(ctx context.Context, n *layout.Node, column int, index bool) error {
	c.layoutIDs.add(n.Stored.ID)
	c.release = quirk.Later(c.release, releaseForLayout(n))
	index = index || n.Role == layout.Index
	if err := c.visitSegments(ctx, n, column, index); err != nil {
		if column >= 0 {
			err = fmt.Errorf("column %q: %w", columnsOf(c.file.DType())[column].Name, err)
		}
		return err
	}
	fields := fieldNodes(n)
	for _, child := range childrenOf(n) {
		childColumn := column
		if i, isField := fields[child]; column == wholeTable && isField {
			childColumn = i
		} else if column == wholeTable && !child.DType.SameValues(n.DType) {
			childColumn = noColumn
		}
		if err := c.visit(ctx, child, childColumn, index); err != nil {
			return err
		}
	}
	return nil
}

func (c *census) visitSegments(ctx context.Context, n *layout.Node, column int, index bool) error {
	if column >= 0 {
		c.columns[column].bytes += int64(c.file.SegmentBytes(n))
	}
	trees, err := readTrees(ctx, c.file, n)
	for _, tree := range trees {
		c.addIDs(tree)
		c.release = quirk.Later(c.release, releaseForArray(ctx, c.file, n, tree))
		switch {
		case index:
		case column >= 0:
			c.columns[column].addIDs(tree)
		case column == wholeTable:
			c.shareOut(tree)
		}
	}
	return err
}

// shareOut serves a table that has all its columns in one segment.
func (c *census) shareOut(t *wire.Tree) {
	switch extra := len(t.Children) - len(c.columns); {
	case t.ID == "vortex.struct" && extra >= 0: // the validity comes first
		for i, field := range t.Children[extra:] {
			c.columns[i].bytes += int64(field.Size())
			c.columns[i].addIDs(field)
		}
	case t.ID == "vortex.chunked" && len(t.Children) > 0: // and here the offsets
		for _, chunk := range t.Children[1:] {
			c.shareOut(chunk)
		}
	}
}

const flatID format.LayoutID = "vortex.flat"

// readTrees returns the arrays in a node's segments. A layout other than flat may keep anything there.
func readTrees(ctx context.Context, file *reader.File, n *layout.Node) (trees []*wire.Tree, err error) {
	for i := range n.Stored.Segments {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		switch tree, err := file.ReadTree(ctx, n, i); {
		case err == nil:
			trees = append(trees, tree)
		case n.Stored.ID == flatID || errors.Is(err, format.ErrIO) || errors.Is(err, format.ErrChecksum):
			return nil, err
		}
	}
	return trees, nil
}

// childrenOf returns the children of a node, which have no dtype if its plugin is missing.
func childrenOf(n *layout.Node) []*layout.Node {
	if len(n.Children) == len(n.Stored.Children) {
		return n.Children
	}
	children := make([]*layout.Node, len(n.Stored.Children))
	for i, stored := range n.Stored.Children {
		children[i] = &layout.Node{Stored: stored, Name: fmt.Sprint(i)}
	}
	return children
}

// fieldNodes returns the position of each field that a node stores apart.
func fieldNodes(n *layout.Node) map[*layout.Node]int {
	l, err := n.Layout()
	fielded, ok := l.(layout.Fielded)
	if err != nil || !ok {
		return nil
	}
	positions := map[*layout.Node]int{}
	for i := range n.DType.Fields() {
		positions[fielded.Field(i)] = i
	}
	return positions
}
