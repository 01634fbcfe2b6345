package registry

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/support/quirk"
)

// Target is a registry under a choice of editions: what a writer may emit.
type Target struct {
	registry *Registry
	enabled  map[any]bool // by format.WireID, format.LayoutID and format.ExtID
	oldest   string
}

// Editions returns every edition, oldest first within each family.
func (r *Registry) Editions() []format.Edition { return r.editions.values() }

// Target enables the named editions. Each name is an edition, or a family for its
// newest. [format.DefaultEdition] stays enabled unless another of its family is named.
func (r *Registry) Target(editions ...string) (*Target, error) {
	all, core := r.Editions(), format.Edition{Name: format.DefaultEdition}.Family()
	upTo := map[string]int{} // by family, the position of the newest edition that is enabled
	for _, name := range editions {
		found := -1
		for i, e := range all {
			if e.Name == name || e.Family() == name {
				found = i
			}
		}
		if found < 0 {
			return nil, format.Invalidf("no edition %q (known: %s)", name, strings.Join(r.editions.keys(), ", "))
		}
		upTo[all[found].Family()] = max(upTo[all[found].Family()], found)
	}
	standard, hasStandard := r.editions.index[format.DefaultEdition]
	if _, named := upTo[core]; !named && hasStandard {
		upTo[core] = standard
	}
	for i, e := range all {
		if e.Default && upTo[core] >= standard {
			upTo[e.Family()] = max(upTo[e.Family()], i)
		}
	}
	t := &Target{registry: r, enabled: map[any]bool{}}
	for i, e := range all {
		if last, ok := upTo[e.Family()]; ok && i <= last {
			t.oldest = quirk.Later(t.oldest, e.OldestReader)
			for _, id := range members(e) {
				t.enabled[id] = true
			}
		}
	}
	return t, nil
}

func members(e format.Edition) (ids []any) {
	for _, id := range e.Arrays {
		ids = append(ids, id)
	}
	for _, id := range e.Layouts {
		ids = append(ids, id)
	}
	for _, id := range e.ExtTypes {
		ids = append(ids, id)
	}
	return ids
}

// ID is any kind of ID that an edition holds.
type ID interface {
	format.WireID | format.LayoutID | format.ExtID
}

// EditionOf returns the first edition in r that has id.
func EditionOf[T ID](r *Registry, id T) (format.Edition, bool) {
	for _, e := range r.Editions() {
		if slices.Contains(members(e), any(id)) {
			return e, true
		}
	}
	return format.Edition{}, false
}

// Require returns a [format.ErrEdition] that names the edition needed, unless t permits id.
func Require[T ID](t *Target, id T) error {
	if t.enabled[id] {
		return nil
	}
	if e, ok := EditionOf(t.registry, id); ok {
		return fmt.Errorf("%w: %s needs edition %s", format.ErrEdition, id, e.Name)
	}
	return fmt.Errorf("%w: %s is in no edition, so its plugin has to bring one", format.ErrEdition, id)
}

// Registry returns the registry that t came from.
func (t *Target) Registry() *Registry { return t.registry }

// Permits reports whether the wire ID may be written.
func (t *Target) Permits(id format.WireID) bool { return t.enabled[id] }

// OldestReader returns the first release of Rust Vortex that reads all the enabled editions
// that are frozen. What is written has to suit it. It is empty if t is nil, or none is frozen.
func (t *Target) OldestReader() string {
	if t == nil {
		return ""
	}
	return t.oldest
}

// RequireScheme returns a [format.ErrEdition] that names the edition needed, unless t permits all that s does.
func (t *Target) RequireScheme(s Scheme) error {
	for _, id := range s.IDs {
		if err := Require(t, id); err != nil {
			return err
		}
	}
	if !quirk.Quirk(s.OldestReader).Affects(t.oldest) {
		return nil
	}
	for _, e := range t.registry.Editions() {
		if quirk.Compare(e.OldestReader, s.OldestReader) >= 0 {
			return fmt.Errorf("%w: %s needs edition %s", format.ErrEdition, s.Name, e.Name)
		}
	}
	return fmt.Errorf("%w: %s needs an edition for Rust Vortex %s", format.ErrEdition, s.Name, s.OldestReader)
}

// Parts turns the top level of a into a node, by the first of its encoding's write
// plugins that accepts it under an enabled ID. If one accepts it only under another
// ID, the error is a [format.ErrEdition]; if none does, a [format.ErrUnsupported].
func (t *Target) Parts(x *array.Exec, a array.Array) (*wire.Parts, error) {
	var refusal error
	// Plugins with no enabled ID are asked last, and only to explain the refusal.
	for _, enabled := range []bool{true, false} {
		for _, w := range t.registry.writers[a.Encoding()] {
			if slices.ContainsFunc(w.IDs, t.Permits) != enabled || !enabled && refusal != nil {
				continue
			}
			parts, err := w.Write(x, a)
			switch {
			case err != nil:
				return nil, err
			case parts == nil:
			case !slices.Contains(w.IDs, parts.ID):
				return nil, fmt.Errorf("%w: a writer of %s emitted %q, which it does not list", format.ErrPlugin, a.Encoding(), parts.ID)
			case t.Permits(parts.ID):
				return parts, nil
			case refusal == nil:
				refusal = Require(t, parts.ID)
			}
		}
	}
	if refusal == nil {
		refusal = format.Unsupportedf("no plugin writes this %s array; array.Canonicalize gives one that can be written", a.Encoding())
	}
	return nil, refusal
}
