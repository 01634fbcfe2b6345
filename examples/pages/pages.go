// Package pages is a whole layout in one file. It cuts a column into pages of equally many
// rows, so that a row's page is found by a division.
//
//	example.pages
//	  metadata  1: the rows in each page but the last
//	  children  the pages
package pages

import (
	"fmt"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/registry"
)

const (
	id       = "example.pages"
	pageRows = 1000
)

// Plugin returns the reader, the stage "pages" and the edition.
func Plugin() registry.Plugin {
	ids := []format.LayoutID{id}
	return registry.Plugin{
		Name:          "pages",
		LayoutReaders: []registry.LayoutReader{{ID: id, Open: open}},
		LayoutWriters: []registry.LayoutWriter{{Name: "pages", IDs: ids, New: newWriter}},
		Editions:      []format.Edition{{Name: "pages2026.12.0", Layouts: ids}},
	}
}

type pages struct {
	node *layout.Node
	size int
}

func open(n *layout.Node) (layout.Layout, error) {
	size := wire.ParseFields(n.Stored.Metadata).Count(1)
	if size == 0 {
		return nil, format.Corruptf("no page size")
	}
	err := n.Expect((n.Len()+size-1)/size, 0)
	for i := 0; err == nil && i < len(n.Stored.Children); i++ {
		_, err = n.OpenSame(i, fmt.Sprint("page ", i), i*size, min(n.Len(), (i+1)*size))
	}
	return pages{n, size}, err
}

func (p pages) Read(x *array.Exec, src layout.Source, rows array.Rows) (array.Array, error) {
	var parts []array.Array
	first, end := rows.Bounds()
	for start := first - first%p.size; start < end; start += p.size {
		if within := rows.Clip(start, start+p.size).Shift(-start); within.Len() > 0 {
			part, err := p.node.Children[start/p.size].Read(x, src, within)
			if err != nil {
				return nil, err
			}
			parts = append(parts, part)
		}
	}
	return builder.Chunks(p.node.DType, parts...)
}

type writer struct {
	env     layout.Env
	dt      dtype.DType
	page    layout.Writer // of the stage below
	written layout.Written
}

func newWriter(env layout.Env, dt dtype.DType) (layout.Writer, error) {
	return &writer{env: env, dt: dt, written: layout.Written{ID: id, Metadata: wire.Message{}.Count(1, pageRows)}}, nil
}

func (w *writer) Write(x *array.Exec, a array.Array) error {
	for start := 0; start < a.Len(); {
		end := min(a.Len(), start+pageRows-w.written.Len%pageRows)
		if err := w.add(x, array.Select(a, array.Range(start, end))); err != nil {
			return err
		}
		start = end
	}
	return nil
}

// add passes rows that fit the page to the stage below.
func (w *writer) add(x *array.Exec, rows array.Array) (err error) {
	if w.page == nil {
		if w.page, err = w.env.Next(w.dt); err != nil {
			return err
		}
	}
	w.written.Len += rows.Len()
	if err := w.page.Write(x, rows); err != nil || w.written.Len%pageRows != 0 {
		return err
	}
	return w.endPage(x)
}

func (w *writer) endPage(x *array.Exec) error {
	if w.page == nil {
		return nil
	}
	page, err := w.page.Finish(x)
	w.page, w.written.Children = nil, append(w.written.Children, page)
	return err
}

func (w *writer) Finish(x *array.Exec) (*layout.Written, error) { return &w.written, w.endPage(x) }
