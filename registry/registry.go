// Package registry says which plugin reads an ID and which writes an array.
//
// An array in memory has an encoding; a node in a file has a wire ID. The two are
// separate on purpose, and so are the tables: a retired ID can be read into
// today's array, and one array can be written under whichever ID an edition allows.
//
// A registry is a value. There is no global one, and importing a plugin registers nothing.
package registry

import (
	"maps"
	"slices"
	"strings"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/format/wire"
)

// Registry is a set of plugins. The zero value is empty; plugins.Default returns
// one with everything built in. Once filled, it is safe for concurrent use.
type Registry struct {
	plugins       []Plugin
	readers       table[format.WireID, Reader]
	layoutReaders table[format.LayoutID, LayoutReader]
	layoutWriters table[string, LayoutWriter]
	extTypes      table[format.ExtID, ExtType]
	indexReaders  table[format.IndexID, IndexReader]
	indexWriters  table[string, IndexWriter]
	schemes       table[string, Scheme]
	editions      table[string, format.Edition]
	functions     table[string, expr.Function]
	formatReaders table[string, FormatReader]
	formatWriters table[string, FormatWriter]
	writers       map[array.Encoding][]Writer
}

// New returns a registry of the given plugins.
func New(plugins ...Plugin) (*Registry, error) {
	r := new(Registry)
	return r, r.Register(plugins...)
}

// Register adds plugins, all or none. Their writers come after those that an encoding
// already has. A second reader of an ID, or a second scheme, stage or edition of a
// name, is an error.
func (r *Registry) Register(plugins ...Plugin) error { return r.add(plugins, false) }

// Replace is [Registry.Register], except that the plugins take over IDs and names
// that are already in use, and their writers come first.
func (r *Registry) Replace(plugins ...Plugin) error { return r.add(plugins, true) }

// Clone returns a registry that can be changed without changing r.
func (r *Registry) Clone() *Registry {
	// They can share their tables, since a change makes new ones.
	return new(*r)
}

func (r *Registry) withOwnTables() *Registry {
	return &Registry{
		slices.Clone(r.plugins), r.readers.clone(), r.layoutReaders.clone(), r.layoutWriters.clone(),
		r.extTypes.clone(), r.indexReaders.clone(), r.indexWriters.clone(),
		r.schemes.clone(), r.editions.clone(), r.functions.clone(),
		r.formatReaders.clone(), r.formatWriters.clone(), maps.Clone(r.writers),
	}
}

func (r *Registry) add(plugins []Plugin, replace bool) error {
	next := r.withOwnTables()
	if next.writers == nil {
		next.writers = map[array.Encoding][]Writer{}
	}
	for _, p := range plugins {
		add := adder{plugin: p.Name, replace: replace}
		next.readers.addAll(&add, "reader", p.Readers, func(v Reader) (format.WireID, bool) { return v.ID, v.Read != nil })
		next.layoutReaders.addAll(&add, "layout reader", p.LayoutReaders,
			func(v LayoutReader) (format.LayoutID, bool) { return v.ID, v.Open != nil })
		next.layoutWriters.addAll(&add, "layout writer", p.LayoutWriters,
			func(v LayoutWriter) (string, bool) { return v.Name, v.New != nil })
		next.extTypes.addAll(&add, "extension type", p.ExtTypes, func(v ExtType) (format.ExtID, bool) { return v.ID, v.Read != nil })
		next.indexReaders.addAll(&add, "index reader", p.IndexReaders, func(v IndexReader) (format.IndexID, bool) { return v.ID, v.Probe != nil })
		next.indexWriters.addAll(&add, "index", p.IndexWriters, func(v IndexWriter) (string, bool) { return v.Name, v.ID != "" && v.New != nil })
		next.schemes.addAll(&add, "scheme", p.Schemes, func(v Scheme) (string, bool) { return v.Name, v.Accepts != nil && v.Encode != nil })
		next.editions.addAll(&add, "edition", p.Editions, func(v format.Edition) (string, bool) { return v.Name, true })
		next.functions.addAll(&add, "function", p.Functions,
			func(v expr.Function) (string, bool) { return strings.ToLower(v.Name), v.Bind != nil })
		next.formatReaders.addAll(&add, "format reader", p.FormatReaders, func(v FormatReader) (string, bool) { return v.Name, v.Read != nil })
		next.formatWriters.addAll(&add, "format writer", p.FormatWriters, func(v FormatWriter) (string, bool) { return v.Name, v.Write != nil })
		if add.err != nil {
			return add.err
		}
		if err := next.addWriters(p, replace); err != nil {
			return err
		}
		next.plugins = append(next.plugins, p)
	}
	*r = *next
	return nil
}

func (r *Registry) addWriters(p Plugin, first bool) error {
	added := map[array.Encoding]int{}
	for _, w := range p.Writers {
		if w.Encoding == "" || len(w.IDs) == 0 || w.Write == nil {
			return format.Invalidf("plugin %s: a writer needs an encoding, IDs and a function", p.Name)
		}
		at := len(r.writers[w.Encoding])
		if first {
			at = added[w.Encoding]
		}
		r.writers[w.Encoding] = slices.Insert(slices.Clone(r.writers[w.Encoding]), at, w)
		added[w.Encoding]++
	}
	return nil
}

// Plugins returns the plugins in the order in which they were added, each without
// what a later one has replaced.
func (r *Registry) Plugins() []Plugin {
	plugins := slices.Clone(r.plugins)
	for i := range plugins {
		p := &plugins[i]
		p.Functions = r.functions.of(p.Name)
		p.Readers, p.Schemes, p.Editions = r.readers.of(p.Name), r.schemes.of(p.Name), r.editions.of(p.Name)
		p.IndexReaders, p.IndexWriters = r.indexReaders.of(p.Name), r.indexWriters.of(p.Name)
		p.FormatReaders, p.FormatWriters = r.formatReaders.of(p.Name), r.formatWriters.of(p.Name)
		p.LayoutReaders, p.LayoutWriters, p.ExtTypes = r.layoutReaders.of(p.Name), r.layoutWriters.of(p.Name), r.extTypes.of(p.Name)
	}
	return plugins
}

// Schemes returns every scheme, in the order in which they were added.
func (r *Registry) Schemes() []Scheme { return r.schemes.values() }

// Scheme returns the scheme of the given name.
func (r *Registry) Scheme(name string) (Scheme, error) { return r.schemes.named("scheme", name) }

// LayoutWriter returns the stage of the given name.
func (r *Registry) LayoutWriter(name string) (LayoutWriter, error) {
	return r.layoutWriters.named("layout writer", name)
}

// ArrayReader implements [wire.Resolver].
func (r *Registry) ArrayReader(id format.WireID) (wire.ReadFunc, error) {
	if reader, ok := r.readers.get(id); ok {
		return reader.Read, nil
	}
	return nil, &format.UnknownIDError{Kind: "encoding", ID: string(id), Known: r.readers.keys()}
}

// LayoutReader implements [layout.Resolver].
func (r *Registry) LayoutReader(id format.LayoutID) (layout.OpenFunc, error) {
	if reader, ok := r.layoutReaders.get(id); ok {
		return reader.Open, nil
	}
	return nil, &format.UnknownIDError{Kind: "layout", ID: string(id), Known: r.layoutReaders.keys()}
}
