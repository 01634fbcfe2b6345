package inspect

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/support/safely"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/registry"
)

// Some files need a later release of Rust Vortex than their editions promise. This file has the
// cases, each with the first of 0.36, 0.40, 0.42, 0.54 and 0.64 that was seen to read it.

// releaseForListed returns the release that the footer's IDs need, whether or not they are used.
func releaseForListed(file *reader.File) (release string) {
	const ignoresUnused = "0.64"
	for _, id := range file.ArrayIDs() {
		edition, _ := registry.EditionOf(file.Registry(), id)
		release = later(release, cmp.Or(edition.OldestReader, ignoresUnused))
	}
	return slices.MinFunc([]string{release, ignoresUnused}, compareReleases)
}

// releaseForLayout returns the release that the form of a layout needs, if any.
func releaseForLayout(n *layout.Node) string {
	if n.Stored.ID == "vortex.struct" && len(n.Stored.Children) > len(n.DType.Fields()) { // it has a validity
		return "0.64"
	}
	return ""
}

// releaseForArray returns the release that the forms in one of a node's segments need, if any.
func releaseForArray(ctx context.Context, file *reader.File, n *layout.Node, tree *wire.Tree) (release string) {
	hasSequence := false
	tree.Walk(func(t *wire.Tree) {
		switch isCodec := t.ID == "vortex.pco" || t.ID == "vortex.zstd"; {
		case t.ID == "vortex.fsst" && len(t.Buffers) > 2:
			release = later(release, "0.64")
		case isCodec && len(t.Children) > 0: // it has nulls
			release = later(release, "0.54")
		case isCodec:
			release = later(release, "0.42")
		case t.ID == sequenceID:
			hasSequence = true
		}
	})
	if hasSequence && hasNullableSequence(ctx, file, n, tree) {
		return later(release, "0.42")
	}
	return release
}

const sequenceID format.WireID = "vortex.sequence"

// hasNullableSequence asks the plugins, as only they know the dtypes within a tree. One that they refuse has none.
func hasNullableSequence(ctx context.Context, file *reader.File, n *layout.Node, tree *wire.Tree) bool {
	r := newRecorder(file)
	_ = safely.Do(func() error {
		_, err := wire.Read(array.NewExec(ctx, format.Limits{}), r, tree, n.DType, n.Len())
		return err
	})
	for a, o := range r.origins {
		if o.id == sequenceID && a.DType().Nullable() {
			return true
		}
	}
	return false
}

// later returns the later of two releases. An empty one is the earliest.
func later(a, b string) string { return slices.MaxFunc([]string{a, b}, compareReleases) }

// compareReleases puts "0.84" before "0.100".
func compareReleases(a, b string) int {
	return slices.CompareFunc(strings.Split(a, "."), strings.Split(b, "."), func(a, b string) int {
		return cmp.Or(len(a)-len(b), strings.Compare(a, b))
	})
}
