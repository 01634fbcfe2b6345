package inspect

import (
	"cmp"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/support/quirk"
	"github.com/vortex/vortex/internal/support/safely"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/registry"
)

// Some files need a later release of Rust Vortex than their editions promise. This file finds in
// them the forms that package quirk lists.

// releaseForListed returns the release that the footer's IDs need, whether or not they are used.
func releaseForListed(file *reader.File) (release string) {
	ignoresUnused := quirk.UnusedID.FixedIn()
	for _, id := range file.ArrayIDs() {
		edition, _ := registry.EditionOf(file.Registry(), id)
		release = quirk.Later(release, cmp.Or(edition.OldestReader, ignoresUnused))
	}
	return slices.MinFunc([]string{release, ignoresUnused}, quirk.Compare)
}

// releaseForLayout returns the release that the form of a layout needs, if any.
func releaseForLayout(n *layout.Node) string {
	if n.Stored.ID == "vortex.struct" && len(n.Stored.Children) > len(n.DType.Fields()) { // it has a validity
		return quirk.StructLayoutValidity.FixedIn()
	}
	return ""
}

// releaseForArray returns the release that the forms in one of a node's segments need, if any.
func releaseForArray(x *array.Exec, file *reader.File, n *layout.Node, tree *wire.Tree, fetch wire.FetchFunc) (release string) {
	hasSequence := false
	tree.Walk(func(t *wire.Tree) {
		switch isCodec := t.ID == "vortex.pco" || t.ID == "vortex.zstd"; {
		case t.ID == "vortex.fsst" && len(t.Buffers) > 2:
			release = quirk.Later(release, quirk.FSSTWithThreeBuffers.FixedIn())
		case isCodec && len(t.Children) > 0: // it has nulls
			release = quirk.Later(release, quirk.CodecWithNulls.FixedIn())
		case isCodec:
			release = quirk.Later(release, quirk.Codec.FixedIn())
		case t.ID == sequenceID:
			hasSequence = true
		}
	})
	if hasSequence && hasNullableSequence(x, file, n, tree, fetch) {
		return quirk.Later(release, quirk.NullableSequence.FixedIn())
	}
	return release
}

const sequenceID format.WireID = "vortex.sequence"

// hasNullableSequence asks the plugins, as only they know the dtypes within a tree. One that they refuse has none.
func hasNullableSequence(x *array.Exec, file *reader.File, n *layout.Node, tree *wire.Tree, fetch wire.FetchFunc) bool {
	r := newRecorder(file)
	_ = safely.Do(func() error {
		a, err := wire.ReadPartly(x, r, tree, n.DType, n.Len(), fetch)
		if err == nil {
			readFields(x, a)
		}
		return err
	})
	for a, o := range r.origins {
		if o.id == sequenceID && a.DType().Nullable() {
			return true
		}
	}
	return false
}

// readFields has the plugins read the fields of the structs in a, which is otherwise put off until they are decoded.
func readFields(x *array.Exec, a array.Array) {
	if a.Encoding() == "unread" {
		read, err := array.Step(x, a, array.All(a))
		if err != nil {
			return
		}
		a = read
	}
	if parent, ok := a.(array.Parent); ok {
		for _, child := range parent.Children() {
			if child.Array != nil {
				readFields(x, child.Array)
			}
		}
	}
}
