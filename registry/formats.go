package registry

import (
	"bytes"
	"context"
	"io"
	"iter"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
)

// FormatReader reads the files of a format other than Vortex, such as Avro.
type FormatReader struct {
	// Name is in lower case, and is also an extension of the format's files, without the dot.
	Name string
	// Extensions are any others.
	Extensions []string
	// Read finds the dtype of a file, and leaves its rows to be read by [Contents.Batches].
	Read func(ctx context.Context, in FormatInput) (*Contents, error)

	// Rereads says that [FormatInput.Open] may be called more than once, so a pipe has to be stored.
	Rereads bool
	// ReadTogether, if set, replaces Read for files that make one table, and returns the contents
	// of each. A format that infers its types uses it to give a column one type in all of them.
	ReadTogether func(ctx context.Context, ins []FormatInput) ([]*Contents, error)
}

// FormatWriter writes the files of a format other than Vortex.
type FormatWriter struct {
	// Name and Extensions are as in [FormatReader].
	Name       string
	Extensions []string
	// Write writes a whole file. It keeps no part of a batch once it has asked for the next.
	// If a batch fails, it returns that error, and does not mark the file as complete.
	Write func(ctx context.Context, out FormatOutput, contents *Contents) error
}

// Contents is the table in a file.
type Contents struct {
	DType dtype.DType
	// Batches yields the rows as arrays of DType, in any encoding, and ends at the first error.
	// It is ranged over at most once. An array stays valid unless it is recycled.
	Batches iter.Seq2[array.Array, error]
	// Metadata are the entries that a Vortex file of this table has.
	Metadata map[string][]byte
	// Recycle, if set, may be called to say that no part of the batch that is being yielded is
	// still in use, so that the reader can use its memory again.
	Recycle func()
	// Close, if set, frees what a reader holds. It is called once, whether or not the rows were read.
	Close func()
}

// FormatInput is a file to be read. Its bytes are already decompressed, and need no closing.
type FormatInput struct {
	// Name stands for the file in messages.
	Name string
	// Open returns the bytes from their start.
	Open func() (io.Reader, error)
	// Section is for a format that is read at random, in place of Open. It copies a pipe
	// or a compressed file to a temporary one.
	Section func() (*io.SectionReader, error)
	// Remote says that each read of the section costs a round trip.
	Remote bool
	// Registry resolves extension types.
	Registry *Registry
	// Note tells the user of something that is no failure, such as a type that is not kept.
	Note func(string)
}

// InputOf returns data as the input of a [FormatReader], whose notes are dropped.
func (r *Registry) InputOf(data []byte) FormatInput {
	return FormatInput{
		Open: func() (io.Reader, error) { return bytes.NewReader(data), nil },
		Section: func() (*io.SectionReader, error) {
			return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), nil
		},
		Registry: r,
		Note:     func(string) {},
	}
}

// FormatOutput is a file to be written.
type FormatOutput struct {
	io.Writer
	// Registry and Note are as in [FormatInput].
	Registry *Registry
	Note     func(string)
}

// FormatReaders returns the readers of file formats, in the order in which they were added.
func (r *Registry) FormatReaders() []FormatReader { return r.formatReaders.values() }

// FormatWriters returns the writers of file formats, in the order in which they were added.
func (r *Registry) FormatWriters() []FormatWriter { return r.formatWriters.values() }
