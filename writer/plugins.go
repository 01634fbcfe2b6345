package writer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/file/carried"
	"github.com/vortex/vortex/internal/file/compressor"
	"github.com/vortex/vortex/internal/values/sameness"
	"github.com/vortex/vortex/registry"
)

// NoPluginNames leaves out the names and versions of the plugins that the file needs,
// so that two plugins which write the same nodes write the same file.
func NoPluginNames() Option { return func(c *config) { c.noPluginNames = true } }

// ReadBack decodes each chunk again before it is stored, and fails the write if the values differ.
// It takes about as long as a scan, and is for trying out an encoder.
func ReadBack() Option { return func(c *config) { c.readBack = true } }

// EmbedDecoders stores in the file, once each, the [registry.Plugin.Portable] module of every encoding
// that it uses and that is not built in. Each chunk is first read back with that module, in the sandbox.
func EmbedDecoders(sandbox registry.Sandbox) Option { return func(c *config) { c.sandbox = sandbox } }

// Explain writes to w why each scheme won or lost: for the first chunk of each column, and for
// any later one that comes out in another way. The text is for people, and may change.
func Explain(w io.Writer) Option { return func(c *config) { c.explain = w } }

// compress returns the tree of a, having checked it as the options ask.
func (p *plan) compress(x *array.Exec, with *compressor.Compressor, a array.Array, opts compressor.Options) (*wire.Tree, error) {
	tree, err := with.Compress(x, a, opts)
	if err == nil && p.readBack {
		err = readsBack(x, p.registry, tree, a, "an encoder cannot read back what it wrote")
	}
	if err == nil && p.portable != nil && needsPlugin(tree) {
		err = readsBack(x, p.portable, tree, a, "the decoder to embed does not decode what was written")
	}
	return tree, err
}

func needsPlugin(tree *wire.Tree) bool {
	return !carried.IsReserved(tree.ID) || slices.ContainsFunc(tree.Children, needsPlugin)
}

func readsBack(x *array.Exec, r wire.Resolver, tree *wire.Tree, want array.Array, complaint string) error {
	x = x.Fork()
	defer x.Release()
	got, err := wire.Read(x, r, tree, want.DType(), want.Len())
	if err == nil {
		err = sameness.Compare(x, got, want)
	}
	if errors.Is(err, format.ErrCorrupt) {
		return fmt.Errorf("%w: %s, as %s: %s", format.ErrPlugin, complaint, compressor.Shape(tree), err.Error())
	}
	return err
}

// portableReaders reads nodes as a reader without the plugins will: with their portable modules.
type portableReaders struct {
	registry *registry.Registry
	sandbox  registry.Sandbox

	mu   sync.Mutex
	used map[string]registry.Plugin // the modules as they were loaded, by the names of their plugins
}

func (p *portableReaders) Registry() *registry.Registry { return p.registry }

func (p *portableReaders) ArrayReader(id format.WireID) (wire.ReadFunc, error) {
	if carried.IsReserved(id) {
		return p.registry.ArrayReader(id)
	}
	return p.read, nil
}

func (p *portableReaders) read(x *array.Exec, n *wire.Node) (array.Array, error) {
	module, err := p.moduleFor(x.Context(), n.ID)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(module.Readers, func(r registry.Reader) bool { return r.ID == n.ID })
	if i < 0 {
		return nil, format.Corruptf("it does not read that ID")
	}
	return module.Readers[i].Read(x, n)
}

func (p *portableReaders) moduleFor(ctx context.Context, id format.WireID) (registry.Plugin, error) {
	plugins := p.registry.Plugins()
	i := slices.IndexFunc(plugins, func(plugin registry.Plugin) bool {
		return len(plugin.Portable) > 0 && slices.Contains(idsOf(plugin), string(id))
	})
	if i < 0 {
		return registry.Plugin{}, format.Unsupportedf("its plugin brings no WebAssembly module for writer.EmbedDecoders to store")
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if module, ok := p.used[plugins[i].Name]; ok {
		return module, nil
	}
	module, err := p.sandbox.Load(ctx, plugins[i].Portable)
	if err == nil {
		module.Portable = plugins[i].Portable
		p.used[plugins[i].Name] = module
	}
	return module, err
}

// idsOf returns the IDs of a plugin's encodings, layouts and types that are not reserved, in order.
func idsOf(p registry.Plugin) (ids []string) {
	for _, r := range p.Readers {
		ids = append(ids, string(r.ID))
	}
	for _, r := range p.LayoutReaders {
		ids = append(ids, string(r.ID))
	}
	for _, t := range p.ExtTypes {
		ids = append(ids, string(t.ID))
	}
	slices.Sort(ids)
	return slices.DeleteFunc(ids, carried.IsReserved)
}

// attachPlugins records the plugins and stores the decoders that the file needs. All its segments must have been passed on.
func (w *Writer) attachPlugins(root *layout.Written) error {
	attachments := map[string][]byte{}
	if w.plan.portable != nil {
		for _, module := range w.plan.portable.used {
			attachments[carried.Decoder{Digest: carried.Digest(module.Portable), IDs: idsOf(module)}.Attachment()] = module.Portable
		}
	}
	used := w.usedIDs(root)
	maps.DeleteFunc(used, func(id string, _ bool) bool { return carried.IsReserved(id) })
	if !w.plan.noPluginNames && len(used) > 0 {
		for _, p := range w.plan.registry.Plugins() {
			if ids := slices.DeleteFunc(idsOf(p), func(id string) bool { return !used[id] }); len(ids) > 0 {
				attachments[carried.Plugin{Name: p.Name, Version: p.Version, IDs: ids}.Attachment()] = []byte{}
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(attachments)) {
		if w.hasAttachment(name) { // from a file that was copied
			continue
		}
		if err := w.attach(name, attachments[name]); err != nil {
			return err
		}
	}
	if len(attachments) == 0 {
		return nil
	}
	return w.flushSegments()
}

// flushSegments writes all that has been submitted.
func (w *Writer) flushSegments() error {
	if err := w.pipeline.drain(); err != nil {
		return err
	}
	return w.sink.flush()
}

func (w *Writer) usedIDs(root *layout.Written) map[string]bool {
	used := map[string]bool{}
	for _, id := range w.sink.ids.IDs {
		used[string(id)] = true
	}
	for nodes := []*layout.Written{root}; len(nodes) > 0; nodes = append(nodes[1:], nodes[0].Children...) {
		used[string(nodes[0].ID)] = true
	}
	for types := []dtype.DType{w.dt}; len(types) > 0; types = append(types[1:], children(types[0])...) {
		if t := types[0].Ext(); t != nil {
			used[string(t.ID())] = true
		}
	}
	return used
}

// explain writes out the choices behind a job's tree, unless its column has had the like.
func (p *pipeline) explain(j *job) error {
	if j.explanation == nil {
		return nil
	}
	key := j.column.name() + " " + j.explanation.Outcome
	if p.explained[key] {
		return nil
	}
	p.explained[key] = true
	_, err := fmt.Fprintf(p.plan.explain, "column %q\n%s", j.column.name(), j.explanation.Text)
	return ioError(err)
}
