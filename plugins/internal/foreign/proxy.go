package foreign

import (
	"errors"
	"fmt"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/values/sameness"
	"github.com/vortex/vortex/registry"
)

// Plugin returns the readers, the writer, the schemes and the editions that d offers through e.
// It trusts no reply, and blames name for a bad one. With readBack, each node is decoded again before it is written.
func Plugin(name string, d *Description, e Encodings, readBack bool) registry.Plugin {
	p := &proxy{name, d, e, readBack}
	plugin := registry.Plugin{Name: d.Name, Version: d.Version, Editions: d.Editions}
	for _, id := range d.Reads {
		plugin.Readers = append(plugin.Readers, registry.Reader{ID: id, Read: p.read})
	}
	if len(d.Writes) > 0 {
		plugin.Writers = []registry.Writer{{Encoding: p.encoding(), IDs: d.Writes, Write: p.write}}
	}
	for _, s := range d.Schemes {
		plugin.Schemes = append(plugin.Schemes, p.scheme(s))
	}
	return plugin
}

type proxy struct {
	name        string
	description *Description
	encodings   Encodings
	readBack    bool
}

func (p *proxy) encoding() array.Encoding { return array.Encoding("remote/" + p.description.Name) }

func (p *proxy) scheme(s Scheme) registry.Scheme {
	scheme := registry.Scheme{
		Name: s.Name, IDs: s.Needs, Produces: s.Produces, Compact: s.Compact,
		Accepts: func(dt dtype.DType) bool { return slices.Contains(s.DTypes, nameOf(dt)) },
		Encode:  func(x *array.Exec, in *registry.Input) (array.Array, error) { return p.encode(x, p.input(s, in)) },
	}
	if s.Estimates {
		scheme.Estimate = func(x *array.Exec, in *registry.Input) (int, error) { return p.encodings.Estimate(x, p.input(s, in)) }
	}
	return scheme
}

func (p *proxy) input(s Scheme, in *registry.Input) *Input {
	enabled := slices.DeleteFunc(slices.Clone(p.description.Writes), func(id format.WireID) bool { return !in.Target.Permits(id) })
	return &Input{Scheme: s.Name, Enabled: enabled, Sample: in.IsSample, Compact: in.Compact, Values: in.Array, Target: in.Target}
}

func (p *proxy) encode(x *array.Exec, in *Input) (array.Array, error) {
	parts, err := p.encodings.Encode(x, in)
	if parts == nil || err != nil {
		return nil, err
	}
	if err := p.checkParts(parts); err != nil {
		return nil, BadReply(p.name, "Encode", err)
	}
	a := &fresh{array.NewBase(in.Values.DType(), in.Values.Len()), p, contents{in.Values, *parts}}
	if p.readBack && !in.Sample && slices.Contains(p.description.Reads, parts.ID) {
		err = p.checkReadBack(x, in.Target, a.contents)
	}
	return a, err
}

func (p *proxy) checkParts(parts *wire.Parts) error {
	if !slices.Contains(p.description.Writes, parts.ID) {
		return fmt.Errorf("the ID %.140q is not one that it says it writes", parts.ID)
	}
	for _, b := range parts.Buffers {
		if !slices.Contains([]int{0, 1, 2, 4, 8, 16}, b.Align) {
			return fmt.Errorf("a buffer is aligned to %d", b.Align)
		}
	}
	return nil
}

// checkReadBack has what was just encoded decoded again. Nothing else can tell whether the buffers hold the values.
func (p *proxy) checkReadBack(x *array.Exec, target *registry.Target, c contents) error {
	scratch := x.Fork()
	defer scratch.Release()
	got, err := p.decode(scratch, &Stored{
		ID: c.parts.ID, Metadata: c.parts.Metadata, Buffers: c.parts.Buffers, Children: len(c.parts.Children),
		DType: c.values.DType(), Len: c.values.Len(), Rows: array.All(c.values), Registry: target.Registry(), File: target,
		Child: func(_ *array.Exec, need Need) (array.Array, error) {
			child := c.parts.Children[need.Index].Array
			if child.Len() != need.Len || !child.DType().Equal(need.DType) {
				return nil, format.Corruptf("child %d is %d values of %s, not %d of %s", need.Index, child.Len(), child.DType(), need.Len, need.DType)
			}
			return array.Select(child, need.Rows), nil
		},
	})
	if err == nil {
		err = sameness.Compare(scratch, got, c.values)
	}
	if errors.Is(err, format.ErrCorrupt) {
		return Failure(p.name, fmt.Errorf("cannot read back what it encoded: %w", err))
	}
	return err
}

func (p *proxy) decode(x *array.Exec, s *Stored) (array.Array, error) {
	// A length that the reply could not have is refused before the other end allocates for it.
	if err := x.Fork().Reserve(s.Rows.Len(), max(1, s.DType.Width())); err != nil {
		return nil, err
	}
	values, err := p.encodings.Decode(x, s)
	if err == nil && values.Len() != s.Rows.Len() {
		return nil, BadReply(p.name, "Decode", fmt.Errorf("%d values where %d are expected", values.Len(), s.Rows.Len()))
	}
	return values, err
}

// write gives back the node, unless the plugin only reads its ID, or left a child unread.
func (p *proxy) write(x *array.Exec, a array.Array) (*wire.Parts, error) {
	var c contents
	switch a := a.(type) {
	case *fresh:
		c = a.contents
	case *stored:
		var err error
		if c, err = a.whole.Get(x, a.decodeWhole); err != nil {
			return nil, err
		}
	}
	if !slices.Contains(p.description.Writes, c.parts.ID) || slices.ContainsFunc(c.parts.Children, func(c wire.Child) bool { return c.Array == nil }) {
		return nil, nil
	}
	return &c.parts, nil
}
