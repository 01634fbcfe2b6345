// Package canonical reads and writes the canonical arrays, and the structural
// encodings that the format packages define. Decimals have a package of their own.
//
// Unless noted, a node has no metadata, and a last child, if present, is its validity.
//
//	vortex.null             nothing
//	vortex.bool             metadata 1: bits to skip, below 8; buffer: the bits
//	vortex.primitive        buffer: the values
//	vortex.varbinview       buffers: the data buffers, then the views
//	vortex.struct           children: the validity first, if present, then the fields
//	vortex.list             metadata 1: elements, 2: offset type; children: elements, rows+1 offsets
//	vortex.listview         metadata 1: elements, 2: offset type, 3: size type; children: elements, offsets, sizes
//	vortex.fixed_size_list  child: elements
//	vortex.map              child: a vortex.listview of {key, value}, which holds the validity
//	vortex.ext              child: the storage, which holds the validity
//	vortex.constant         buffer: one scalar
//	vortex.chunked          children: chunks+1 offsets as u64, then the chunks
//	vortex.masked           child: the values, not nullable
package canonical

import (
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/registry"
)

const (
	nullID      format.WireID = "vortex.null"
	boolID      format.WireID = "vortex.bool"
	primitiveID format.WireID = "vortex.primitive"
	viewsID     format.WireID = "vortex.varbinview"
	structID    format.WireID = "vortex.struct"
	listID      format.WireID = "vortex.list"
	listViewID  format.WireID = "vortex.listview"
	fixedListID format.WireID = "vortex.fixed_size_list"
	mapID       format.WireID = "vortex.map"
	extID       format.WireID = "vortex.ext"
	constantID  format.WireID = "vortex.constant"
	chunkedID   format.WireID = "vortex.chunked"
	maskedID    format.WireID = "vortex.masked"
)

// Plugin returns the readers, the writers, and the scheme "constant".
func Plugin() registry.Plugin {
	return registry.Plugin{
		Name: "canonical",
		Readers: []registry.Reader{
			{ID: nullID, Read: readNull}, {ID: boolID, Read: readBool}, {ID: primitiveID, Read: readPrimitive},
			{ID: viewsID, Read: readViews}, {ID: structID, Read: readStruct}, {ID: listID, Read: readList},
			{ID: listViewID, Read: readListView}, {ID: fixedListID, Read: readFixedList}, {ID: mapID, Read: readMap},
			{ID: extID, Read: readExt}, {ID: constantID, Read: readConstant}, {ID: chunkedID, Read: readChunked},
			{ID: maskedID, Read: readMasked},
		},
		Writers: []registry.Writer{
			registry.WriterOf("null", nullID, writeNull),
			registry.WriterOf("bool", boolID, writeBool),
			registry.WriterOf("primitive", primitiveID, writePrimitive),
			registry.WriterOf("bytes", viewsID, writeBytes),
			registry.WriterOf(viewsEncoding, viewsID, writeViews),
			registry.WriterOf("struct", structID, writeStruct),
			registry.WriterOf("listview", listID, writeFlattened),
			registry.WriterOf(listEncoding, listID, writeList),
			registry.WriterOf(listViewEncoding, listViewID, writeListView),
			registry.WriterOf("fixed_size_list", fixedListID, writeFixedList),
			registry.WriterOf("map", mapID, writeMap),
			registry.WriterOf("extension", extID, writeExt),
			registry.WriterOf(uncheckedEncoding, extID, writeUnchecked),
			registry.WriterOf("constant", constantID, writeConstant),
			registry.WriterOf("chunked", chunkedID, writeChunked),
			registry.WriterOf("masked", maskedID, writeMasked),
		},
		Schemes: []registry.Scheme{constantScheme()},
	}
}

// withValidity returns the children followed by the validity, if there are nulls.
func withValidity(v array.Validity, children ...array.Array) []wire.Child {
	return wire.Children(append(children, v.AsArray())...)
}
