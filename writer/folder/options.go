package folder

import (
	"cmp"
	"context"
	"io"
	"time"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/registry"
	"github.com/vortex/vortex/writer"
)

// An Option changes how a folder is written.
type Option func(*config)

type config struct {
	registry  *registry.Registry
	keys      []string
	fileBytes int64
	fileAge   time.Duration
	memory    int
	writing   []writer.Option
	log       string
	// whole and replace are those of [Whole].
	whole, replace bool
	extension      string
	open           OpenFunc
}

func newConfig(opts []Option) (config, error) {
	c := config{extension: ".vortex"}
	for _, opt := range opts {
		opt(&c)
	}
	if c.registry == nil {
		c.registry = plugins.Default()
	}
	switch {
	case c.fileBytes < 0 || c.fileAge < 0 || c.memory < 0:
		return c, format.Invalidf("a file's size or age, or a memory budget, cannot be negative")
	case c.whole && c.log != "":
		return c, format.Invalidf("a table that is written whole or not at all has no use for a log")
	}
	c.fileBytes, c.memory = cmp.Or(c.fileBytes, 512<<20), cmp.Or(c.memory, 256<<20)
	return c, nil
}

// PartitionBy puts each row in the folders that its values of the columns name, as in day=2026-03-01/service=api.
// The files leave those columns out. A key is a bool, a number, text, binary, or of a type that is a scalar.Parser.
func PartitionBy(columns ...string) Option { return func(c *config) { c.keys = columns } }

// FileBytes sets about how large a file grows before the next is begun. The default is 512 MiB.
func FileBytes(n int64) Option { return func(c *config) { c.fileBytes = n } }

// FileAge calls [Writer.Roll] whenever a row has waited so long for its file to appear.
func FileAge(d time.Duration) Option { return func(c *config) { c.fileAge = d } }

// Memory sets about how many bytes all the unfinished files hold together. The default is 256 MiB.
// The rest waits, encrypted, in a file with no name in [os.TempDir].
func Memory(bytes int) Option { return func(c *config) { c.memory = bytes } }

// Writing passes options to the writer of each file. Those for Go values apply to [Rows].
func Writing(opts ...writer.Option) Option {
	return func(c *config) { c.writing = append(c.writing, opts...) }
}

// Registry sets the plugins. The default is [plugins.Default].
func Registry(r *registry.Registry) Option { return func(c *config) { c.registry = r } }

// Log keeps each row in a local folder until its file has appeared, so that the rows before a
// [Writer.Flush] survive a kill. The next writer with that log recovers each of them once, and
// clears the temporary files that were left. A log serves one writer and one table at a time.
//
// The log is in the clear, so it excludes encrypted columns.
func Log(dir string) Option { return func(c *config) { c.log = dir } }

// Whole writes a new table, which counts only once the writer is closed. Until then the folder is
// marked, and our readers refuse it. A failure removes what was written.
//
// A folder that has files is an [fs.ErrExist], unless replace is set. Then closing removes the
// files that earlier writers of this package left there, and no others.
func Whole(replace bool) Option { return func(c *config) { c.whole, c.replace = true, replace } }

// FileWriter writes one file, as a *writer.Writer does. It keeps no part of an array once Write returns.
type FileWriter interface {
	Write(a array.Array) error
	Close() error
	// Abort gives up the file, unless it has been closed.
	Abort()
}

// OpenFunc starts a file of rows of dt on w. The options are those for a Vortex file.
type OpenFunc func(ctx context.Context, w io.Writer, dt dtype.DType, opts ...writer.Option) (FileWriter, error)

// Format writes files of another format, whose names end in the extension, such as ".parquet".
func Format(extension string, open OpenFunc) Option {
	return func(c *config) { c.extension, c.open = extension, open }
}
