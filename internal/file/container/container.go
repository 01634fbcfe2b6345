// Package container is the frame of a file, around its segments:
//
//	"VTXF"
//	segments                        each long one followed by its block checksums
//	metadata entries
//	dtype | layout | statistics | directory of IDs and segments
//	checksums entry                 if the file has checksums
//	appendix                        if we have added anything
//	seal                            if the file has checksums
//	postscript                      where each of the above is
//	version u16 | postscript length u16 | "VTXF"
//
// It also frames the messages of a stream.
package container

import (
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/layout"
)

// Magic starts and ends a file.
const Magic = "VTXF"

const (
	version = 1
	endLen  = 8
	// MinTail is enough of a file's end to hold any postscript.
	MinTail = 1<<16 + 32
)

// The bounds that Rust Vortex sets on a file's metadata and layout.
const (
	MaxEntries = 16
	MaxKeyLen  = 64
	maxLayouts = 1_000_000
)

// The metadata entries that the reader and the writer own.
const (
	ChecksumsKey = "vortexgo.checksums"
	// DTypeKey holds a version byte and the dtype, when the file's own lacks some extension types.
	DTypeKey     = "vortexgo.dtype"
	DTypeVersion = 1
)

// ArrowSchemaKey is the metadata entry in which compat/arrow keeps the Arrow schema.
const ArrowSchemaKey = "vortexgo.arrow_schema"

// Span is a run of a file's bytes.
type Span struct {
	Offset int64
	Length int
	Align  int
	// Sum is the CRC-32 of the bytes, in a file that has checksums.
	Sum uint32
	// Codec names the compression or encryption that the file declares for the bytes. We refuse any.
	Codec string
}

// End returns the offset after the span.
func (s Span) End() int64 { return s.Offset + int64(s.Length) }

// Entry is a file's metadata under one key.
type Entry struct {
	Key string
	Span
}

// Footer is everything in a file but its segments and the values of its entries.
type Footer struct {
	// DType is the stored dtype, and FullDType the value of the DTypeKey entry, if any.
	DType, FullDType []byte
	Layout           *layout.Tree
	// Statistics is nil if the file has none.
	Statistics []byte
	ArrayIDs   []format.WireID
	Segments   []Span
	Entries    []Entry
	// Checksummed says that each Span has its Sum.
	Checksummed bool
	Appendix
}

// OrderAttachment names the attachment that has the order of the rows, as package expr spells it.
const OrderAttachment = "vortexgo.order"
