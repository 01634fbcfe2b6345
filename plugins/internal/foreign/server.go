package foreign

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/plugins/internal/trial"
	"github.com/vortex/vortex/registry"
)

// Server answers the calls of a host with a plugin of this program.
type Server struct {
	Registry    *registry.Registry
	Description Description
	targets     sync.Map // by the enabled IDs, joined
}

var _ Encodings = (*Server)(nil)

// NewServer adds p to a registry that has the built-in plugins that it may need.
func NewServer(r *registry.Registry, p registry.Plugin) (*Server, error) {
	if len(p.LayoutReaders)+len(p.LayoutWriters)+len(p.IndexReaders)+len(p.IndexWriters) > 0 {
		return nil, format.Unsupportedf("plugin %s has layouts or indexes, which work only in the host's process", p.Name)
	}
	if err := r.Replace(p); err != nil {
		return nil, err
	}
	d := Description{Name: p.Name, Version: p.Version, Editions: p.Editions, DecodesRows: true}
	for _, reader := range p.Readers {
		d.Reads = append(d.Reads, reader.ID)
	}
	for _, w := range p.Writers {
		d.Writes = append(d.Writes, w.IDs...)
	}
	for _, s := range p.Schemes {
		d.Writes = append(d.Writes, s.IDs...)
		d.Schemes = append(d.Schemes, Scheme{
			Name: s.Name, Needs: s.IDs, Produces: s.Produces, DTypes: accepted(r, s), Compact: s.Compact, Estimates: s.Estimate != nil,
		})
	}
	slices.Sort(d.Writes)
	d.Writes = slices.Compact(d.Writes)
	return &Server{Registry: r, Description: d}, nil
}

// accepted names the dtypes of a scheme, by trying it on some of each kind.
func accepted(r *registry.Registry, scheme registry.Scheme) (names []string) {
	for _, dt := range trial.DTypes(r) {
		if (scheme.Accepts(dt) || scheme.Accepts(dt.AsNullable())) && !slices.Contains(names, nameOf(dt)) {
			names = append(names, nameOf(dt))
		}
	}
	return names
}

// target returns one that permits exactly the given IDs.
func (s *Server) target(enabled []format.WireID) (*registry.Target, error) {
	key := fmt.Sprint(enabled)
	if known, ok := s.targets.Load(key); ok {
		return known.(*registry.Target), nil
	}
	const edition = "host"
	r, err := registry.New(registry.Plugin{Name: edition, Editions: []format.Edition{{Name: edition, Arrays: enabled}}})
	if err != nil {
		return nil, err
	}
	for _, p := range s.Registry.Plugins() {
		p.Editions = nil
		if err := r.Replace(p); err != nil {
			return nil, err
		}
	}
	target, err := r.Target(edition)
	if err == nil {
		s.targets.Store(key, target)
	}
	return target, err
}

// offer returns a scheme with its input, which is nil if the scheme does not accept the values.
func (s *Server) offer(in *Input) (registry.Scheme, *registry.Input, error) {
	scheme, err := s.Registry.Scheme(in.Scheme)
	if err != nil || !scheme.Accepts(in.Values.DType()) {
		return scheme, nil, err
	}
	target, err := s.target(in.Enabled)
	return scheme, &registry.Input{Array: in.Values, IsSample: in.Sample, Compact: in.Compact, State: new(any), Target: target}, err
}

// Estimate implements [Encodings].
func (s *Server) Estimate(x *array.Exec, in *Input) (int, error) {
	scheme, input, err := s.offer(in)
	switch {
	case input == nil || err != nil:
		return registry.Skip, err
	case scheme.Estimate == nil:
		return registry.Sample, nil
	}
	return scheme.Estimate(x, input)
}

// Encode implements [Encodings]. A node that needs another edition is left for the host to refuse, which can name that edition.
func (s *Server) Encode(x *array.Exec, in *Input) (*wire.Parts, error) {
	scheme, input, err := s.offer(in)
	if input == nil || err != nil {
		return nil, err
	}
	a, err := scheme.Encode(x, input)
	if a == nil || err != nil {
		return nil, err
	}
	parts, err := input.Target.Parts(x, a)
	if errors.Is(err, format.ErrEdition) {
		var everything *registry.Target
		if everything, err = s.target(s.Description.Writes); err == nil {
			parts, err = everything.Parts(x, a)
		}
	}
	if err != nil {
		return nil, err
	}
	present := *parts
	present.Children = slices.DeleteFunc(slices.Clone(parts.Children), func(c wire.Child) bool { return c.Array == nil })
	return &present, nil
}

// Decode implements [Encodings].
func (s *Server) Decode(x *array.Exec, node *Stored) (array.Array, error) {
	tree := &wire.Tree{ID: node.ID, Metadata: node.Metadata, Buffers: node.Buffers}
	for i := range node.Children {
		tree.Children = append(tree.Children, &wire.Tree{ID: atHost, Metadata: wire.Message{}.Count(1, i)})
	}
	a, err := wire.Read(x, &hostChildren{registry: s.Registry, parent: node}, tree, node.DType, node.Len)
	if err != nil {
		return nil, err
	}
	a, err = array.DecodeAll(x, array.Select(a, node.Rows))
	return a, format.Stored(err)
}

// atHost is the ID of a node that stands for a child. Its metadata is the child's position.
const atHost format.WireID = "child at the host"

// hostChildren is a [wire.Resolver] that reads children by asking the host for them.
type hostChildren struct {
	registry *registry.Registry
	parent   *Stored
	asking   sync.Mutex
}

func (h *hostChildren) ArrayReader(id format.WireID) (wire.ReadFunc, error) {
	if id == atHost {
		return h.read, nil
	}
	return h.registry.ArrayReader(id)
}

func (h *hostChildren) read(x *array.Exec, n *wire.Node) (array.Array, error) {
	a := &hostChild{Base: array.NewBase(n.DType, n.Len), host: h, index: n.Fields().Count(1)}
	// When all rows are wanted, the host is shown every child, so that it can write the node again.
	if h.parent.Rows.Len() == h.parent.Len {
		return a.ask(x, array.All(a))
	}
	return a, nil
}

// hostChild is a child that is fetched as its parent decodes, at the rows that it needs.
type hostChild struct {
	array.Base
	host  *hostChildren
	index int
	asks  atomic.Int32
	whole array.Lazy[array.Array]
}

func (*hostChild) Encoding() array.Encoding { return array.Encoding(atHost) }

func (a *hostChild) Decode(x *array.Exec, rows array.Rows) (array.Array, error) {
	if rows.Len() < a.Len()/2 && a.asks.Add(1) < mostAsks {
		return a.ask(x, rows)
	}
	return array.DecodeWhole(x, rows, &a.whole, func(x *array.Exec) (array.Array, error) { return a.ask(x, array.All(a)) })
}

func (a *hostChild) ask(x *array.Exec, rows array.Rows) (array.Array, error) {
	a.host.asking.Lock()
	defer a.host.asking.Unlock()
	return a.host.parent.Child(x, Need{a.index, a.DType(), a.Len(), rows})
}
