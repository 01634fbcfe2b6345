package layout

import (
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
)

// NewWriterFunc starts one stage in the writing of a column of dt. Stages form a
// stack: each passes arrays down to writers that it gets from env, and the last
// stores them. A stage that does not suit dt returns env.Next(dt).
type NewWriterFunc func(env Env, dt dtype.DType) (Writer, error)

// Writer is one stage in the writing of a column. One goroutine uses it.
type Writer interface {
	// Write takes the next rows, of which there is at least one. Their memory belongs to x: to keep them
	// after the call, hold x with [array.Exec.Hold].
	Write(x *array.Exec, a array.Array) error
	// Finish stores whatever is pending and returns the node.
	Finish(x *array.Exec) (*Written, error)
}

// FieldWriter is a [Writer] of non-nullable structs that can take each field on its own.
type FieldWriter interface {
	Writer
	// WriteField takes the next rows of field i. By Finish, all fields have as many.
	WriteField(x *array.Exec, i int, a array.Array) error
}

// Env is what the file writer offers to one stage. The one that it passes is also a [Stack].
type Env interface {
	// Next returns a new writer of the stage below.
	Next(dt dtype.DType) (Writer, error)
	// Field returns a new writer of the whole stack, for the named field of a struct.
	Field(name string, dt dtype.DType) (Writer, error)
	// Store compresses a in the background, and writes it as one segment. It holds the
	// memory of x until then, which must own, or hold, all the memory of a.
	Store(x *array.Exec, a array.Array) (segment uint32, err error)
	// StoreAside is Store for an array that is not the column's rows, such as a dictionary.
	StoreAside(x *array.Exec, a array.Array) (segment uint32, err error)
	// StoreBytes writes data, which it keeps, as one segment.
	StoreBytes(data []byte) (segment uint32, err error)
	// Enabled reports whether the enabled editions have the layout.
	Enabled(id format.LayoutID) bool
	// Settings returns the sizes that the writer aims for.
	Settings() Settings
}

// Stack is an [Env] that also knows where the stage stands.
type Stack interface {
	Env
	// Path returns the names of the fields that lead from the file's rows to the column.
	Path() []string
	// NextThrough is [Env.Next] for a writer whose segments all pass through t before they are
	// stored. So do the indexes of the column and of its fields.
	NextThrough(dt dtype.DType, t Transform) (Writer, error)
	// StoreIndex is [Env.StoreAside] for an [Index], such as a zone map. It uses only the core
	// encodings, so that a reader needs no plugin to prune.
	StoreIndex(x *array.Exec, a array.Array) (segment uint32, err error)
}

// Settings is how the caller wants a column written.
type Settings struct {
	// ZoneRows is the rows in each zone. Unless Verbatim is set, no array that a stage
	// at the top is given crosses a multiple of it.
	ZoneRows int
	// ChunkBytes is about how much decoded data goes in one segment.
	ChunkBytes int
	// Verbatim asks for arrays to be stored as they come: neither joined nor re-encoded.
	// Otherwise the arrays that a stage is given are fully decoded.
	Verbatim bool
	// Forced says that the caller chose a scheme for the column, so no stage may encode it.
	Forced bool
}

// Written is a finished node.
type Written struct {
	ID       format.LayoutID
	Len      int
	Metadata []byte
	Children []*Written
	// Segments are what [Env.Store] returned.
	Segments []uint32
	// Fields are those of the children that hold the fields of a struct, if any do.
	Fields []*Written
	// Stats summarises the rows, if the stage has done so. The file's statistics are the topmost that
	// transparent layouts lead to, so a stage withholds those beneath it with [compute.UnknownStats].
	Stats *compute.Stats
}
