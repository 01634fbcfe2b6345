package container

import "github.com/vortex/vortex/format/array"

// Source is an open file as the writer copies from it.
type Source struct {
	*Footer
	// Read returns the stored bytes of a segment, verified if the file has checksums, in the memory of x.
	Read func(x *array.Exec, segment uint32) ([]byte, error)
}

// SourceOf returns the Source of a *reader.File. Package reader sets it, which spares it exporting its footer.
var SourceOf func(file any) Source
