package registry

import (
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/format/wire"
)

// Plugin is a named set of additions to a registry. Any of its lists may be
// empty: a plugin can read only, write only, or just bring an edition.
//
// Its functions are called from many goroutines at once.
type Plugin struct {
	Name          string
	Readers       []Reader
	Writers       []Writer
	Schemes       []Scheme
	LayoutReaders []LayoutReader
	LayoutWriters []LayoutWriter
	ExtTypes      []ExtType
	Editions      []format.Edition
	IndexReaders  []IndexReader
	IndexWriters  []IndexWriter
	Functions     []expr.Function
	FormatReaders []FormatReader
	FormatWriters []FormatWriter

	// Version, if set, is recorded with the name in the files that need the plugin.
	Version string
	// Portable, if set, is a WebAssembly module that decodes the plugin's wire IDs. A writer can
	// store it in a file, for readers that lack the plugin. See package plugins/wasm.
	Portable []byte
}

// Reader reads the nodes of one wire ID into arrays of any encoding.
type Reader struct {
	ID   format.WireID
	Read wire.ReadFunc
}

// Writer writes the arrays of one in-memory encoding.
type Writer struct {
	Encoding array.Encoding
	// IDs are all the wire IDs that Write may emit.
	IDs   []format.WireID
	Write wire.WriteFunc
}

// LayoutReader reads the layouts of one ID.
type LayoutReader struct {
	ID   format.LayoutID
	Open layout.OpenFunc
}

// LayoutWriter is a stage that a file writer can stack, by its name.
type LayoutWriter struct {
	Name string
	// IDs are all the layout IDs that the stage may emit.
	IDs []format.LayoutID
	New layout.NewWriterFunc
	// Borrows saves a copy of the caller's rows. The stage promises to keep nothing of an array
	// that it is given, and to pass parts of one on only with the Exec that came with it.
	Borrows bool
}

// ExtType reads the extension types of one ID. Writing needs no plugin: a
// [dtype.ExtType] gives its own ID and metadata.
type ExtType struct {
	ID format.ExtID
	// Read returns the type that stored metadata describes. It is given the stored
	// storage for facts that files keep only there, such as a vector's length.
	Read func(metadata []byte, stored dtype.DType) (dtype.ExtType, error)
	// Upgrade, if set, converts values from an older storage to the one that t declares,
	// keeping their top-level nullability; Read refuses the forms that it cannot
	// convert. Without it, storage that differs from the declaration is an error.
	Upgrade func(x *array.Exec, t dtype.ExtType, stored array.Array) (array.Array, error)
	// Parse, if set, returns the type whose String is spelled, or nil if the spelling is
	// another plugin's. A type with no metadata needs none. See [Registry.NamedType].
	Parse func(spelled string) (dtype.ExtType, error)

	// ArrowName, if set, is the Arrow extension that FromArrow turns into this type.
	ArrowName string
	FromArrow func(metadata string, storage dtype.DType) (dtype.ExtType, error)
}

// WriterOf returns the writer of the usual case: arrays of the Go type T, under one
// ID, which it sets in the parts. It declines arrays of other types.
func WriterOf[T array.Array](encoding array.Encoding, id format.WireID, write func(*array.Exec, T) (*wire.Parts, error)) Writer {
	return Writer{encoding, []format.WireID{id}, func(x *array.Exec, a array.Array) (*wire.Parts, error) {
		typed, ok := a.(T)
		if !ok {
			return nil, nil
		}
		parts, err := write(x, typed)
		if parts != nil {
			parts.ID = id
		}
		return parts, err
	}}
}
