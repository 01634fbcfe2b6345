package inspect

import (
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/support/quirk"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/registry"
)

// Needs says which readers can open a file, going by its IDs and the forms of its nodes. Releases before
// 0.54 also fail on certain values, which only writing for their editions avoids.
type Needs struct {
	// Edition is the oldest core edition that has all the core IDs.
	Edition string `json:"edition"`
	// OtherEditions has the oldest that will do of each other family that is needed.
	OtherEditions []string `json:"other_editions"`
	// OldestReader is the first release of Rust Vortex that reads the file. It is empty if
	// none promises to: an edition is not frozen, or an ID is in none.
	OldestReader string `json:"oldest_reader"`
	// Unlisted are the encodings, layouts and extension types that are in no edition that the registry has.
	Unlisted []string `json:"unlisted_ids"`
}

// kindIDs are in the edition that brought a kind of dtype. A file may have the dtype and no such array.
var kindIDs = map[dtype.Kind]format.WireID{
	dtype.KindFixedSizeList: "vortex.fixed_size_list", dtype.KindMap: "vortex.map", dtype.KindVariant: "vortex.variant",
}

func kindIDsOf(stored dtype.DType) (ids []format.WireID) {
	walkType(stored, func(dt dtype.DType) {
		if id, ok := kindIDs[dt.Kind()]; ok {
			ids = append(ids, id)
		}
	})
	return ids
}

// requirements is what files need of a reader, beyond the IDs of their nodes.
type requirements struct {
	kinds   set[format.WireID]
	release string
}

func (q *requirements) addFile(file *reader.File, c *census) {
	q.release = quirk.Later(q.release, quirk.Later(c.release, releaseForListed(file)))
	for _, id := range kindIDsOf(file.Layout().DType) {
		q.kinds.add(id)
	}
}

// find returns the needs of the files that s describes.
func (q *requirements) find(r *registry.Registry, s *Summary) Needs {
	oldest := format.Editions()[0]
	n := Needs{Edition: oldest.Name, OtherEditions: []string{}, OldestReader: quirk.Later(oldest.OldestReader, q.release)}
	var needed set[string]
	n.Unlisted = append([]string{}, addEditions(&needed, r, union(s.WireIDs, q.kinds.sorted()))...)
	n.Unlisted = append(n.Unlisted, addEditions(&needed, r, s.LayoutIDs)...)
	// We read an unknown extension type as its storage, but Rust Vortex cannot open the file.
	n.Unlisted = append(n.Unlisted, addEditions(&needed, r, s.ExtIDs)...)

	promised, newest := len(n.Unlisted) == 0, map[string]string{}
	for _, edition := range r.Editions() {
		if needed[edition.Name] {
			newest[edition.Family()] = edition.Name
			n.OldestReader, promised = quirk.Later(n.OldestReader, edition.OldestReader), promised && edition.OldestReader != ""
		}
	}
	for family, name := range newest {
		if family == oldest.Family() {
			n.Edition = name
		} else {
			n.OtherEditions = append(n.OtherEditions, name)
		}
	}
	slices.Sort(n.OtherEditions)
	if !promised {
		n.OldestReader = ""
	}
	return n
}

// addEditions adds the edition of each ID, and returns those that have none.
func addEditions[T registry.ID](editions *set[string], r *registry.Registry, ids []T) (unlisted []string) {
	for _, id := range ids {
		if edition, ok := registry.EditionOf(r, id); ok {
			editions.add(edition.Name)
		} else {
			unlisted = append(unlisted, string(id))
		}
	}
	return unlisted
}

func extIDs(dt dtype.DType) []format.ExtID {
	var ids set[format.ExtID]
	walkType(dt, func(dt dtype.DType) {
		if dt.Kind() == dtype.KindExtension {
			ids.add(dt.Ext().ID())
		}
	})
	return ids.sorted()
}

func walkType(dt dtype.DType, visit func(dtype.DType)) {
	visit(dt)
	switch dt.Kind() {
	case dtype.KindExtension:
		walkType(dt.Storage(), visit)
	case dtype.KindList, dtype.KindFixedSizeList, dtype.KindMap:
		walkType(dt.Elem(), visit)
	default:
		for _, f := range dt.Fields() {
			walkType(f.DType, visit)
		}
	}
}
