package compressor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/registry"
)

// Explanation says why each scheme won or lost, at each node of a tree.
type Explanation struct {
	// Outcome is equal for two arrays of one dtype whose outermost nodes are alike.
	Outcome string
	Text    string

	verdicts map[*wire.Tree][]string
}

// Shape returns the IDs of a tree, as in "fastlanes.for(fastlanes.bitpacked)".
func Shape(t *wire.Tree) string {
	if len(t.Children) == 0 {
		return string(t.ID)
	}
	children := make([]string, len(t.Children))
	for i, child := range t.Children {
		children[i] = Shape(child)
	}
	return string(t.ID) + "(" + strings.Join(children, " ") + ")"
}

func (e *Explanation) finish(a array.Array, root *wire.Tree) {
	var text strings.Builder
	var walk func(t *wire.Tree, indent string)
	walk = func(t *wire.Tree, indent string) {
		for _, line := range e.verdicts[t] {
			text.WriteString(indent + line + "\n")
		}
		if e.verdicts[t] != nil {
			indent += "    "
		}
		for _, child := range t.Children {
			walk(child, indent)
		}
	}
	walk(root, "  ")
	e.Outcome, e.Text, e.verdicts = fmt.Sprint(a.DType(), root.ID), text.String(), nil
}

// judge records the verdict on every scheme of the registry that accepts the input.
func (j job) judge(in *registry.Input, skip []string, asked []candidate, best *wire.Tree, at place) {
	if j.explanation == nil || at.isSample {
		return
	}
	lines := []string{fmt.Sprintf("%d values of %s take %d bytes as %s", in.Array.Len(), in.Array.DType(), best.Size(), Shape(best))}
	add := func(name, verdict string) { lines = append(lines, fmt.Sprintf("  %-16s %s", name, verdict)) }
	for _, c := range asked {
		add(c.name(), c.verdict(best))
	}
	for _, s := range j.target.Registry().Schemes() {
		if !s.Accepts(in.Array.DType()) || slices.ContainsFunc(asked, func(c candidate) bool { return c.name() == s.Name }) {
			continue
		}
		switch refusal := j.target.RequireScheme(s); {
		case at.forced != nil:
		case refusal != nil:
			add(s.Name, refusal.Error())
		case s.Compact && !j.compact:
			add(s.Name, "is only for compact files")
		case isSkipped(&s, skip):
			add(s.Name, "is ruled out by the parent")
		default:
			add(s.Name, "was not asked, as an earlier scheme left nothing to gain")
		}
	}
	j.explanation.verdicts[best] = lines
}

func (c candidate) name() string {
	if c.scheme == nil {
		return "(plain)"
	}
	return c.scheme.Name
}

func (c candidate) verdict(best *wire.Tree) string {
	switch {
	case c.tree == best && c.isForced:
		return "was asked for by name"
	case c.tree == best:
		return "won"
	case c.tree != nil:
		return fmt.Sprintf("lost with %d bytes", c.tree.Size())
	case c.size < 0:
		return "declined, or says that it cannot win"
	case c.size >= unmeasured:
		return "was not measured"
	}
	return fmt.Sprintf("lost on its estimate of %d bytes", c.size)
}
