package writer

import (
	"cmp"
	"io"
	"runtime"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/internal/bridge/gorows"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/plugins/layout/encrypted"
	"github.com/vortex/vortex/registry"
)

// An Option changes how a file or a stream is written.
type Option func(*config)

type config struct {
	registry    *registry.Registry
	editions    []string
	compact     bool
	verbatim    bool
	noChecksums bool
	layouts     []string
	zoneRows    int
	chunkBytes  int
	bufferBytes int
	concurrency int
	goRows      gorows.Writing
	order       []expr.Ordering
	sorts       bool
	sortMemory  int
	limits      format.Limits

	noPluginNames, readBack bool
	sandbox                 registry.Sandbox
	explain                 io.Writer

	columnOptions []columnOption
	indexes       []indexOption
	encryption    encrypted.Config
}

func newConfig(opts []Option) (*config, error) {
	c := &config{layouts: DefaultLayouts()}
	for _, opt := range opts {
		opt(c)
	}
	if c.registry == nil {
		c.registry = plugins.Default()
	}
	if c.verbatim && (c.compact || slices.ContainsFunc(c.columnOptions, columnOption.isScheme)) {
		return nil, format.Invalidf("writing without compression excludes choosing how to compress")
	}
	if min(c.zoneRows, c.chunkBytes, c.bufferBytes, c.concurrency) < 0 || c.zoneRows > 1<<30 {
		return nil, format.Invalidf("a size or count given to the writer is out of range")
	}
	c.bufferBytes, c.concurrency = cmp.Or(c.bufferBytes, 96<<20), cmp.Or(c.concurrency, runtime.GOMAXPROCS(0))
	return c, nil
}

// Registry sets the plugins. The default is [plugins.Default].
func Registry(r *registry.Registry) Option { return func(c *config) { c.registry = r } }

// Editions enables editions, each by its name or by its family for the newest.
// [format.DefaultEdition] stays enabled unless another core edition is named.
func Editions(names ...string) Option {
	return func(c *config) { c.editions = append(c.editions, names...) }
}

// Compact adds the schemes that give smaller files and slower reads, such as pco and zstd.
func Compact() Option { return func(c *config) { c.compact = true } }

// NoCompress writes arrays in the form in which they come, each chunk as one segment.
func NoCompress() Option { return func(c *config) { c.verbatim = true } }

// NoChecksums leaves out the checksums, so that damage to the file may go unnoticed.
func NoChecksums() Option { return func(c *config) { c.noChecksums = true } }

// DefaultLayouts returns the stack of layout stages that a column passes through by default.
func DefaultLayouts() []string { return []string{"struct", "zoned", "dict", "chunked", "flat"} }

// Layouts replaces the stack of layout stages, from the top down.
func Layouts(stages ...string) Option { return func(c *config) { c.layouts = stages } }

// ZoneRows sets the rows that a filter can skip at a time. The default is 8,192, or
// fewer for a table of thousands of columns.
func ZoneRows(n int) Option { return func(c *config) { c.zoneRows = n } }

// ChunkBytes sets about how much decoded data goes in one segment, which holds whole zones.
// The default is 4 MiB, or less if the columns would not otherwise fit [BufferBytes].
func ChunkBytes(n int) Option { return func(c *config) { c.chunkBytes = n } }

// BufferBytes sets about how much data the writer holds back. The default is 96 MiB.
func BufferBytes(n int) Option { return func(c *config) { c.bufferBytes = n } }

// Concurrency sets how many chunks are compressed at once. The default is
// [runtime.GOMAXPROCS]. It does not change the bytes written.
func Concurrency(n int) Option { return func(c *config) { c.concurrency = n } }

// Limits bounds the decoding of the arrays that the writer is given.
func Limits(l format.Limits) Option { return func(c *config) { c.limits = l } }
