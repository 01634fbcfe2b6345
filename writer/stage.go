package writer

import (
	"slices"
	"strings"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/registry"
)

// column is what all the stages of one column, or of one field within it, share.
type column struct {
	path   []string
	order  int // groups its segments in the file
	forced *registry.Scheme
	// chunks counts what has been stored, and teacher is the last to have updated the schemes' memory.
	chunks  int
	teacher *lesson
}

func (c *column) name() string { return strings.Join(c.path, ".") }

// stage is the [layout.Env] of one level of one column's stack.
type stage struct {
	w      *Writer
	column *column
	level  int
}

func (s stage) open(dt dtype.DType) (layout.Writer, error) {
	if s.level >= len(s.w.plan.layouts) {
		return nil, format.Invalidf("the last layout stage has to store its rows, as \"flat\" does")
	}
	plugin, err := s.w.plan.registry.LayoutWriter(s.w.plan.layouts[s.level])
	if err != nil {
		return nil, err
	}
	if len(plugin.IDs) > 0 && !slices.ContainsFunc(plugin.IDs, s.Enabled) {
		return nil, registry.Require(s.w.plan.target, plugin.IDs[0])
	}
	return plugin.New(s, dt)
}

func (s stage) Next(dt dtype.DType) (layout.Writer, error) {
	s.level++
	return s.open(dt)
}

func (s stage) Field(name string, dt dtype.DType) (layout.Writer, error) {
	s.w.columns++
	field := &column{path: append(slices.Clip(s.column.path), name), order: s.w.columns, forced: s.column.forced}
	if scheme, ok := s.w.plan.forced[pathKey(field.path)]; ok {
		field.forced = scheme
		delete(s.w.unapplied, pathKey(field.path))
	}
	return stage{w: s.w, column: field}.open(dt)
}

func (s stage) Store(x *array.Exec, a array.Array) (uint32, error) {
	return s.w.pipeline.submit(x, a, s.column, false)
}

func (s stage) StoreAside(x *array.Exec, a array.Array) (uint32, error) {
	return s.w.pipeline.submit(x, a, s.column, true)
}

func (s stage) StoreBytes(data []byte) (uint32, error) {
	return s.w.pipeline.submitBytes(data, s.column)
}

func (s stage) Enabled(id format.LayoutID) bool { return registry.Require(s.w.plan.target, id) == nil }

func (s stage) Settings() layout.Settings {
	settings := s.w.settings
	settings.Forced = s.column.forced != nil
	return settings
}
