package remote

import (
	"fmt"
	"slices"
	"sync"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/plugins/remote/internal/pb"
)

// builtIn resolves the extension types that Arrow fields name.
var builtIn = sync.OnceValue(plugins.Default)

// proxy is a program's encodings as the registry sees them. It trusts no reply.
type proxy struct {
	path        string
	description *pb.Description
	readBack    bool
	open        openFunc
}

func (p *proxy) encoding() array.Encoding { return array.Encoding("remote/" + p.description.GetName()) }

// encoded is a node together with its values. It is decoded as it is read, because only
// the program knows the dtypes and lengths of its children.
type encoded struct {
	array.Base
	proxy  *proxy
	parts  wire.Parts
	values array.Array
}

func (a *encoded) Encoding() array.Encoding { return a.proxy.encoding() }

func (a *encoded) Decode(x *array.Exec, rows array.Rows) (array.Array, error) {
	return array.Canonicalize(x, a.values, rows)
}

func (a *encoded) Children() (children []array.Child) {
	for i, child := range a.parts.Children {
		children = append(children, array.Child{Name: fmt.Sprint("child ", i), Array: child.Array})
	}
	return children
}

// write gives back the node, unless the program only reads its ID, or left a child unread.
func (p *proxy) write(_ *array.Exec, a array.Array) (*wire.Parts, error) {
	e, ok := a.(*encoded)
	if !ok || e.proxy != p || !slices.Contains(p.description.GetWrites(), string(e.parts.ID)) ||
		slices.ContainsFunc(e.parts.Children, func(c wire.Child) bool { return c.Array == nil }) {
		return nil, nil
	}
	parts := e.parts
	return &parts, nil
}

func toNode(parts *wire.Parts) *pb.Node {
	node := &pb.Node{Id: string(parts.ID), Metadata: parts.Metadata}
	for _, b := range parts.Buffers {
		node.Buffers = append(node.Buffers, &pb.Buffer{Align: uint32(b.Align), Data: b.Bytes})
	}
	return node
}

func fromNode(node *pb.Node) wire.Parts {
	parts := wire.Parts{ID: format.WireID(node.GetId()), Metadata: node.GetMetadata()}
	for _, b := range node.GetBuffers() {
		parts.Buffers = append(parts.Buffers, wire.Buffer{Bytes: b.GetData(), Align: int(b.GetAlign())})
	}
	return parts
}
