package writer

import (
	"fmt"
	"math/bits"
	"slices"
	"sync"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/internal/file/compressor"
	"github.com/vortex/vortex/internal/file/retype"
	"github.com/vortex/vortex/plugins/exttype/temporal"
	"github.com/vortex/vortex/registry"
)

// plan is all that is decided, and checked, before the first byte is written.
type plan struct {
	*config
	target     *registry.Target
	compressor *compressor.Compressor
	// coreCompressor keeps to the core editions.
	coreCompressor func() *compressor.Compressor
	stack          []registry.LayoutWriter
	// portable is nil unless decoders are embedded.
	portable *portableReaders

	// columns holds what the caller chose for single columns, by pathKey.
	columns                      map[string]columnChoices
	indexChoices, droppedChoices []indexChoice
}

func newPlan(opts []Option) (*plan, error) {
	c, err := newConfig(opts)
	if err != nil {
		return nil, err
	}
	target, err := c.registry.Target(c.editions...)
	if err != nil {
		return nil, err
	}
	p := &plan{config: c, target: target, compressor: compressor.New(target, c.compact)}
	if c.verbatim {
		p.compressor = compressor.Verbatim(target)
	}
	if c.sandbox != nil {
		p.portable = &portableReaders{registry: c.registry, sandbox: c.sandbox, used: map[string]registry.Plugin{}}
	}
	p.coreCompressor = sync.OnceValue(p.newCoreCompressor)
	p.stack, err = p.stackOf(c.layouts)
	return p, err
}

func (p *plan) newCoreCompressor() *compressor.Compressor {
	family := format.Edition{Name: format.DefaultEdition}.Family()
	core := slices.DeleteFunc(slices.Clone(p.editions), func(name string) bool { return format.Edition{Name: name}.Family() != family })
	target, err := p.registry.Target(core...)
	if err != nil || p.verbatim || len(core) == len(p.editions) {
		return p.compressor
	}
	return compressor.New(target, p.compact)
}

// forDType returns the plan with the options of columns and indexes applied to rows of dt, which are stored as another dtype.
func (p plan) forDType(dt, stored dtype.DType) (_ *plan, err error) {
	if err := p.choose(stored); err != nil {
		return nil, err
	}
	err = p.chooseIndexes(dt)
	return &p, err
}

// storedDType returns dt as Rust Vortex can open it: without the extension types that the editions
// lack, and with UTC for a time zone that it does not know. The file keeps dt too, for our readers.
func (p *plan) storedDType(dt dtype.DType) dtype.DType {
	return withKnownZones(retype.Strip(dt, func(t dtype.ExtType) bool { return registry.Require(p.target, t.ID()) != nil }))
}

func withKnownZones(dt dtype.DType) dtype.DType {
	if t, ok := temporal.Stored(dt); ok && !temporal.IsZone(t.Zone()) {
		if utc, err := temporal.Timestamp(t.Unit(), "UTC"); err == nil {
			return utc.WithNullable(dt.Nullable())
		}
	}
	dt, _ = dt.MapChildren(func(child dtype.DType) (dtype.DType, error) { return withKnownZones(child), nil })
	return dt
}

// admit refuses a dtype that the editions or Rust Vortex cannot hold.
func (p *plan) admit(x *array.Exec, dt dtype.DType) error {
	columns := dt.Fields()
	if len(columns) == 0 {
		columns = []dtype.Field{{DType: dt}}
	}
	// Rust Vortex cannot open a deeper dtype. A struct, a list, a map and an extension type are each a level.
	const deepest = 30
	for _, column := range columns {
		err := p.writable(x.Fork(), column.DType)
		if depth(column.DType) > deepest {
			err = format.Limitf("types nest more than %d deep", deepest)
		}
		if err != nil {
			return fmt.Errorf("column %q: %w", column.Name, err)
		}
	}
	return nil
}

// writable asks the write plugins themselves, with an empty array.
func (p *plan) writable(x *array.Exec, dt dtype.DType) error {
	empty, err := builder.New(x, dt).Finish()
	if err == nil {
		_, err = compressor.Verbatim(p.target).Compress(x, empty, compressor.Options{})
	}
	return err
}

func children(dt dtype.DType) (types []dtype.DType) {
	for _, f := range dt.Fields() {
		types = append(types, f.DType)
	}
	switch dt.Kind() {
	case dtype.KindExtension:
		return []dtype.DType{dt.Storage()}
	case dtype.KindMap:
		return children(dt.Elem())
	case dtype.KindList, dtype.KindFixedSizeList:
		return []dtype.DType{dt.Elem()}
	default:
		return types
	}
}

func depth(dt dtype.DType) (deepest int) {
	for _, child := range children(dt) {
		deepest = max(deepest, depth(child)+1)
	}
	return deepest
}

func leaves(dt dtype.DType) (n int) {
	for _, child := range children(dt) {
		n += leaves(child)
	}
	return max(n, 1)
}

// settings shrinks zones and chunks until every column's share fits the buffer.
func (p *plan) settings(dt dtype.DType) layout.Settings {
	const typicalWidth = 8
	share := p.bufferBytes * 2 / 3 / leaves(dt)
	s := layout.Settings{ZoneRows: p.zoneRows, ChunkBytes: p.chunkBytes, Verbatim: p.verbatim}
	if s.ZoneRows == 0 {
		s.ZoneRows = min(8192, max(1024, 1<<bits.Len(uint(share/typicalWidth))))
	}
	if s.ChunkBytes == 0 {
		s.ChunkBytes = min(4<<20, share)
	}
	return s
}
