// Package indexed reads the layout in which Rust Vortex keeps indexes beside data. It is in no edition.
//
//	vortex.indexed
//	metadata  the byte 1, then a message that describes each index
//	children  the data; then one for each index
//
// Rust Vortex ships no kind of index for it, so only the data is read. Ours are stored elsewhere: see package index.
package indexed

import (
	"strconv"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/registry"
)

// Plugin returns the reader.
func Plugin() registry.Plugin {
	return registry.Plugin{Name: "layout/indexed", LayoutReaders: []registry.LayoutReader{{ID: "vortex.indexed", Open: open}}}
}

type indexed struct{ data *layout.Node }

func open(n *layout.Node) (layout.Layout, error) {
	data, err := n.OpenSame(0, "data", 0, n.Len())
	for i := 1; i < len(n.Stored.Children) && err == nil; i++ {
		_, err = n.OpenAside(i, "index "+strconv.Itoa(i), layout.Index, dtype.Null())
	}
	return indexed{data}, err
}

func (l indexed) Read(x *array.Exec, src layout.Source, rows array.Rows) (array.Array, error) {
	return l.data.Read(x, src, rows)
}
