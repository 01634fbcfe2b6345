package registry

import (
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/index"
)

// IndexReader probes the indexes of one ID.
type IndexReader struct {
	ID    format.IndexID
	Probe index.ProbeFunc
}

// IndexWriter builds a kind of index, which a user chooses by its name. It needs no
// edition, since every reader does without an index that it does not know.
type IndexWriter struct {
	Name string
	ID   format.IndexID
	New  index.NewBuilderFunc
}

// IndexReader returns the prober of an ID, if there is one.
func (r *Registry) IndexReader(id format.IndexID) (IndexReader, bool) { return r.indexReaders.get(id) }

// IndexWriter returns the kind of index of the given name.
func (r *Registry) IndexWriter(name string) (IndexWriter, error) {
	return r.indexWriters.named("index", name)
}
