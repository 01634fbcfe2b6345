package writer

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/internal/file/compressor"
	"github.com/vortex/vortex/registry"
)

// plan is all that is decided, and checked, before the first byte is written.
type plan struct {
	*config
	target     *registry.Target
	compressor *compressor.Compressor
	// forced holds the schemes that the caller chose, by column path.
	forced map[string]*registry.Scheme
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
	p := &plan{config: c, target: target, compressor: compressor.New(target, c.compact), forced: map[string]*registry.Scheme{}}
	if c.verbatim {
		p.compressor = compressor.Verbatim(target)
	}
	return p, nil
}

// admit refuses a dtype that the editions or Rust Vortex cannot hold, and schemes that do not suit it.
func (p *plan) admit(x *array.Exec, dt dtype.DType) error {
	columns := dt.Fields()
	if len(columns) == 0 {
		columns = []dtype.Field{{DType: dt}}
	}
	const deepest = 30 // Rust Vortex cannot open a deeper dtype
	for _, column := range columns {
		err := p.writable(x.Fork(), column.DType)
		if depth(column.DType) > deepest {
			err = format.Limitf("types nest more than %d deep", deepest)
		}
		if err != nil {
			return fmt.Errorf("column %q: %w", column.Name, err)
		}
	}
	for _, f := range p.schemes {
		if err := p.force(dt, f); err != nil {
			return fmt.Errorf("column %q: %w", f.column, err)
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
		deepest = max(deepest, depth(child))
	}
	return deepest + 1
}

func leaves(dt dtype.DType) (n int) {
	for _, child := range children(dt) {
		n += leaves(child)
	}
	return max(n, 1)
}

func (p *plan) force(dt dtype.DType, f forcedScheme) error {
	scheme, err := p.registry.Scheme(f.scheme)
	if err != nil {
		return err
	}
	if err := p.target.RequireScheme(scheme); err != nil {
		return fmt.Errorf("scheme %s: %w", scheme.Name, err)
	}
	names := []string{f.column}
	if _, err := dt.FieldIndex(f.column); err != nil && strings.Contains(f.column, ".") {
		names = strings.Split(f.column, ".")
	}
	for _, name := range names {
		i, err := dt.FieldIndex(name)
		if err != nil {
			return err
		}
		dt = dt.Fields()[i].DType
	}
	if !acceptsAny(&scheme, dt) {
		return format.Invalidf("scheme %s does not apply to %s", scheme.Name, dt)
	}
	p.forced[pathKey(names)] = &scheme
	return nil
}

func pathKey(names []string) string { return fmt.Sprintf("%q", names) }

func acceptsAny(s *registry.Scheme, dt dtype.DType) bool {
	return s.Accepts(dt) || slices.ContainsFunc(children(dt), func(child dtype.DType) bool { return acceptsAny(s, child) })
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
