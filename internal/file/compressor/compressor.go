// Package compressor turns arrays into trees of nodes, choosing among a registry's
// schemes on the way. It knows no encoding by name.
//
// For a canonical array it asks each scheme for an estimate, or encodes a sample;
// encodes with the most promising; has the result's write plugin make a node; and
// does the same for each child of that node. If the outcome falls short of the
// estimate, the next scheme gets its turn, and the plain form is always in the running.
package compressor

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/registry"
)

// maxCascade is the most schemes on one path. Deeper trees rarely pay, and are slower to read.
const maxCascade = 5

// Compressor is safe for concurrent use.
type Compressor struct {
	target  *registry.Target
	schemes []registry.Scheme
	compact bool
}

// New returns a compressor of the schemes that target permits, with the compact ones if asked.
func New(target *registry.Target, compact bool) *Compressor {
	all := target.Registry().Schemes()
	c := &Compressor{target: target, schemes: all[:0], compact: compact}
	for _, s := range all {
		// RequireScheme would find the same, and spend long on wording an error.
		forbidden := slices.ContainsFunc(s.IDs, func(id format.WireID) bool { return !target.Permits(id) })
		if (compact || !s.Compact) && !forbidden && target.RequireScheme(s) == nil {
			c.schemes = append(c.schemes, s)
		}
	}
	return c
}

// Verbatim returns a compressor with no schemes. It writes arrays as they are, and
// decodes only those that no plugin writes.
func Verbatim(target *registry.Target) *Compressor { return &Compressor{target: target} }

// Memory is what schemes have left for later chunks of a column, by place and scheme.
type Memory map[memoryKey]any

type memoryKey struct{ path, scheme string }

// Options applies to one array.
type Options struct {
	// Memory, if not nil, is read and updated.
	Memory Memory
	// Forced, if not nil, encodes the outermost arrays whose dtype it accepts.
	Forced *registry.Scheme
	// Explanation, if not nil, is filled in.
	Explanation *Explanation
}

// Compress returns the tree of a, which may share memory with a and with x.
func (c *Compressor) Compress(x *array.Exec, a array.Array, opts Options) (*wire.Tree, error) {
	if opts.Memory == nil {
		opts.Memory = Memory{}
	}
	j := job{c, x, opts.Memory, opts.Explanation}
	if j.explanation != nil {
		j.explanation.verdicts = map[*wire.Tree][]string{}
	}
	t, err := j.compress(wire.Child{Array: a}, place{forced: opts.Forced})
	if err == nil && j.explanation != nil {
		j.explanation.finish(a, t)
	}
	return t, err
}

type job struct {
	*Compressor
	x           *array.Exec
	memory      Memory
	explanation *Explanation
}

// place is where an array stands in the tree.
type place struct {
	path     string
	depth    int // the nodes above
	cascade  int // the schemes above
	isSample bool
	forced   *registry.Scheme
}

func (j job) compress(child wire.Child, at place) (*wire.Tree, error) {
	a := child.Array
	at.depth++
	if at.depth >= j.x.Limits().MaxDepth {
		return nil, format.Limitf("encodings nest more than %d deep (MaxDepth)", j.x.Limits().MaxDepth)
	}
	if err := j.x.Context().Err(); err != nil {
		return nil, err
	}
	if !array.IsCanonical(a) {
		parts, err := j.target.Parts(j.x, a)
		if errors.Is(err, format.ErrUnsupported) {
			if child.Array, err = array.Step(j.x, a, array.All(a)); err == nil {
				return j.compress(child, at)
			}
		}
		if err != nil {
			return nil, err
		}
		return j.assemble(parts, at, nil)
	}
	if a.Len() == 0 || child.Keep || len(j.schemes) == 0 && at.forced == nil {
		return j.plain(a, at)
	}
	in, err := j.input(a, at)
	switch {
	case err != nil:
		return nil, err
	case at.forced != nil && at.forced.Accepts(a.DType()):
		return j.force(in, at)
	case at.forced != nil && isNested(a), at.cascade >= maxCascade:
		return j.plain(in.Array, at)
	}
	return j.choose(in, child.Skip, at)
}

func (j job) input(a array.Array, at place) (*registry.Input, error) {
	a, err := fillNulls(j.x, a)
	return &registry.Input{Array: a, IsSample: at.isSample, Compact: j.compact, Target: j.target, State: new(any)}, err
}

func (j job) force(in *registry.Input, at place) (*wire.Tree, error) {
	scheme := at.forced
	t, err := j.encode(scheme, in, at)
	switch {
	case err != nil:
		return nil, err
	case t != nil:
		j.judge(in, nil, []candidate{{scheme: scheme, tree: t, isForced: true}}, t, at)
		return t, nil
	case allNull(in.Array):
		at.forced = nil
		return j.choose(in, nil, at)
	}
	return nil, format.Invalidf("scheme %s cannot encode these values of %s", scheme.Name, in.Array.DType())
}

// plain writes the top level of a canonical array as it is.
func (j job) plain(a array.Array, at place) (*wire.Tree, error) {
	parts, err := j.target.Parts(j.x, a)
	if err != nil {
		return nil, err
	}
	return j.assemble(parts, at, func(child *wire.Child, at *place) {
		if !isValueOf(a, child.Array) {
			at.forced = nil
		}
	})
}

// encode returns the tree that a scheme makes of the input, or nil if it declines.
func (j job) encode(s *registry.Scheme, in *registry.Input, at place) (*wire.Tree, error) {
	var encoded array.Array
	err := j.withState(s, in, at, func() (err error) {
		encoded, err = s.Encode(j.x, in)
		return err
	})
	if err != nil || encoded == nil {
		return nil, err
	}
	dt := in.Array.DType()
	if encoded.Len() != in.Array.Len() || !encoded.DType().Equal(dt) {
		return nil, fmt.Errorf("%w: scheme %s did not give %d values of %s", format.ErrPlugin, s.Name, in.Array.Len(), dt)
	}
	parts, err := j.target.Parts(j.x, encoded)
	if err != nil {
		return nil, fmt.Errorf("scheme %s: %w", s.Name, err)
	}
	at.cascade, at.forced, at.path = at.cascade+1, nil, at.path+"/"+s.Name
	return j.assemble(parts, at, func(child *wire.Child, _ *place) {
		if child.Array.DType().SameValues(dt) {
			child.Skip = append(slices.Clip(child.Skip), s.Name, string(parts.ID))
		}
	})
}

// withState lends the scheme its memory for the length of a call. What it learns from a sample is dropped.
func (j job) withState(s *registry.Scheme, in *registry.Input, at place, call func() error) error {
	key := memoryKey{at.path, s.Name}
	*in.State = j.memory[key]
	if err := call(); err != nil {
		return fmt.Errorf("scheme %s: %w", s.Name, err)
	}
	if state := *in.State; state != nil && !at.isSample {
		j.memory[key] = state
	}
	return nil
}

// assemble compresses the children of a node, after adjust has seen each.
func (j job) assemble(parts *wire.Parts, at place, adjust func(*wire.Child, *place)) (*wire.Tree, error) {
	t := &wire.Tree{ID: parts.ID, Metadata: parts.Metadata, Buffers: parts.Buffers}
	for i, child := range parts.Children {
		if child.Array == nil {
			continue
		}
		below := at
		below.path += "/" + strconv.Itoa(i)
		if adjust != nil {
			adjust(&child, &below)
		}
		sub, err := j.compress(child, below)
		if err != nil {
			return nil, err
		}
		t.Children = append(t.Children, sub)
	}
	return t, nil
}
