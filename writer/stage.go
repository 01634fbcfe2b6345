package writer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/internal/file/container"
	"github.com/vortex/vortex/plugins/layout/encrypted"
	"github.com/vortex/vortex/registry"
)

// column is what all the stages of one column, or of one field within it, share.
type column struct {
	path   []string
	order  int // groups its segments in the file
	forced *registry.Scheme
	// stack is the column's stages from the top down, and fieldStack what its fields get.
	stack, fieldStack []registry.LayoutWriter
	// transforms are those that all its segments pass through, unless they differ from part to part.
	transforms       []*layout.Transform
	transformsDiffer bool
	opened           bool

	// chunks counts what has been stored, and latest is the last to have updated the schemes' state.
	chunks int
	latest *schemeState
}

func (c *column) name() string { return strings.Join(c.path, ".") }

// stage is the [layout.Stack] of one level of one column's stack.
type stage struct {
	w      *Writer
	column *column
	level  int
	// transforms are those of the stages above.
	transforms []*layout.Transform
}

// openColumn starts the stack of a column, which is the root or a field of parent.
func (w *Writer) openColumn(parent stage, path []string, dt dtype.DType) (layout.Writer, error) {
	w.opened++
	c := &column{path: path, order: w.opened, forced: parent.column.forced, fieldStack: parent.column.fieldStack, transforms: parent.transforms}
	key := pathKey(path)
	choices := w.plan.columns[key]
	delete(w.unapplied, key)
	if choices.scheme != nil {
		c.forced = choices.scheme
	}
	if choices.stack != nil {
		c.fieldStack = choices.stack
	}
	c.stack = slices.Concat(choices.top, c.fieldStack)
	if choices.keyID != "" {
		c.stack = slices.Insert(c.stack, 0, encrypted.Stage(w.plan.encryption, choices.keyID))
	}
	// A stage that opens a column again for each chunk may give each its own transform.
	_, again := w.columns[key]
	c.transformsDiffer = again && len(c.transforms) > 0 || parent.column.transformsDiffer
	w.columns[key] = c
	top, err := stage{w, c, 0, parent.transforms}.open(dt)
	c.opened = true
	return top, err
}

func (s stage) open(dt dtype.DType) (layout.Writer, error) {
	if s.level >= len(s.column.stack) {
		return nil, format.Invalidf("the last layout stage has to store its rows, as \"flat\" does")
	}
	plugin := s.column.stack[s.level]
	if len(plugin.IDs) > 0 && !slices.ContainsFunc(plugin.IDs, s.Enabled) {
		return nil, registry.Require(s.w.plan.target, plugin.IDs[0])
	}
	next, err := plugin.New(s, dt)
	if err != nil || plugin.Borrows {
		return next, err
	}
	return s.w.owning(next), nil
}

func (s stage) Next(dt dtype.DType) (layout.Writer, error) {
	s.level++
	return s.open(dt)
}

func (s stage) NextThrough(dt dtype.DType, t layout.Transform) (layout.Writer, error) {
	c := s.column
	c.transformsDiffer = c.transformsDiffer || c.opened || !slices.Equal(c.transforms, s.transforms)
	s.transforms = append(slices.Clip(s.transforms), &t)
	c.transforms = s.transforms
	if t.Apply == nil || t.Overhead < 0 || (container.Transforms{Chain: s.transforms}).Overhead() > container.MaxOverhead {
		return nil, fmt.Errorf("%w: a transform needs a function, and may add 0 to %d bytes to a block", format.ErrPlugin, container.MaxOverhead)
	}
	return s.Next(dt)
}

func (s stage) Field(name string, dt dtype.DType) (layout.Writer, error) {
	return s.w.openColumn(s, append(slices.Clip(s.column.path), name), dt)
}

func (s stage) Path() []string { return slices.Clone(s.column.path) }

func (s stage) store(x *array.Exec, a array.Array, kind segmentKind) (uint32, error) {
	if x == s.w.borrowed {
		return 0, fmt.Errorf("%w: a stage that borrows rows stored them without a copy", format.ErrPlugin)
	}
	return s.w.pipeline.submitArray(x, a, s.job(kind))
}

func (s stage) job(kind segmentKind) *job {
	return &job{column: s.column, kind: kind, transforms: container.Transforms{Chain: s.transforms}}
}

func (s stage) Store(x *array.Exec, a array.Array) (uint32, error) { return s.store(x, a, kindRows) }

func (s stage) StoreAside(x *array.Exec, a array.Array) (uint32, error) {
	return s.store(x, a, kindAside)
}

func (s stage) StoreIndex(x *array.Exec, a array.Array) (uint32, error) {
	return s.store(x, a, kindZoneMap)
}

func (s stage) StoreBytes(data []byte) (uint32, error) {
	return s.w.pipeline.submitBytes(data, s.job(kindRows))
}

func (s stage) Enabled(id format.LayoutID) bool { return registry.Require(s.w.plan.target, id) == nil }

func (s stage) Settings() layout.Settings {
	settings := s.w.settings
	settings.Forced = s.column.forced != nil
	return settings
}
