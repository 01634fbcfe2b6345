package reader

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/file/carried"
	"github.com/vortex/vortex/registry"
)

// EmbeddedDecoders lets a read run, in the sandbox, the decoder that a file carries for an encoding
// that no plugin reads. A plugin always wins, and a file's decoder serves that file alone.
func EmbeddedDecoders(sandbox registry.Sandbox) Option {
	return func(c *config) { c.sandbox = sandbox }
}

// mostDecoders bounds the modules that one file can have compiled.
const mostDecoders = 8

// decoders are the modules of a file that have been loaded, by their digests.
type decoders struct {
	mu     sync.Mutex
	loaded map[string]*array.Lazy[registry.Plugin]
}

// ArrayReader implements [wire.Resolver]. It is that of the registry, and then of the file's own decoders.
func (f *File) ArrayReader(id format.WireID) (wire.ReadFunc, error) {
	read, err := f.registry.ArrayReader(id)
	unknown, ok := errors.AsType[*format.UnknownIDError](err)
	if !ok {
		return read, err
	}
	f.namePlugin(unknown)
	for _, d := range carried.Decoders(f.AttachmentNames()) {
		if carried.IsReserved(id) || !slices.Contains(d.IDs, string(id)) {
			continue
		}
		if f.sandbox != nil {
			return func(x *array.Exec, n *wire.Node) (array.Array, error) { return f.readWith(x, d, n) }, nil
		}
		unknown.HasDecoder = true
	}
	return nil, unknown
}

// namePlugin adds to an error what the file records of the plugin that it needs.
func (f *File) namePlugin(unknown *format.UnknownIDError) {
	for _, p := range carried.Plugins(f.AttachmentNames()) {
		if slices.Contains(p.IDs, unknown.ID) {
			unknown.Plugin, unknown.Version = p.Name, p.Version
		}
	}
}

// layoutResolver gives errors that name the plugin.
type layoutResolver struct {
	layout.Resolver
	file *File
}

func (r layoutResolver) LayoutReader(id format.LayoutID) (layout.OpenFunc, error) {
	open, err := r.Resolver.LayoutReader(id)
	if unknown, ok := errors.AsType[*format.UnknownIDError](err); ok {
		r.file.namePlugin(unknown)
	}
	return open, err
}

func (f *File) readWith(x *array.Exec, d carried.Decoder, n *wire.Node) (array.Array, error) {
	slot, err := f.decoders.slot(d.Digest)
	if err != nil {
		return nil, err
	}
	plugin, err := slot.Get(x, func(x *array.Exec) (registry.Plugin, error) { return f.loadDecoder(x.Context(), d) })
	if err != nil {
		return nil, err
	}
	for _, reader := range plugin.Readers {
		if reader.ID == n.ID {
			return reader.Read(x, n)
		}
	}
	return nil, fmt.Errorf("%w: the file's decoder does not read the ID that it is stored for", format.ErrPlugin)
}

func (d *decoders) slot(digest string) (*array.Lazy[registry.Plugin], error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.loaded == nil {
		d.loaded = map[string]*array.Lazy[registry.Plugin]{}
	}
	if d.loaded[digest] == nil {
		if len(d.loaded) == mostDecoders {
			return nil, format.Limitf("a file may use at most %d decoders of its own", mostDecoders)
		}
		d.loaded[digest] = new(array.Lazy[registry.Plugin])
	}
	return d.loaded[digest], nil
}

func (f *File) loadDecoder(ctx context.Context, d carried.Decoder) (registry.Plugin, error) {
	module, err := f.Attachment(ctx, d.Attachment())
	if err != nil {
		return registry.Plugin{}, err
	}
	if carried.Digest(module) != d.Digest {
		return registry.Plugin{}, format.Corruptf("the file's decoder does not have the digest that it is stored under")
	}
	return f.sandbox.Load(ctx, module)
}

// oneStream is the registry of a stream. Its address tells a sandbox that stream's nodes from another's.
type oneStream Stream

func (s *oneStream) Registry() *registry.Registry { return s.registry }

func (s *oneStream) ArrayReader(id format.WireID) (wire.ReadFunc, error) {
	return s.registry.ArrayReader(id)
}
