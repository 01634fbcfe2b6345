package reader

import (
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/plugins/layout/encrypted"
	"github.com/vortex/vortex/registry"
)

// An Option changes how a file or a stream is opened.
type Option func(*config)

type config struct {
	registry *registry.Registry
	limits   format.Limits
	noVerify bool
	mapped   bool
	io       *IOSettings
	// These are for a [Union].
	asNeeded bool
	expected []ScanOption
	skipped  func(name string, err error)

	footer  *Footer
	sandbox registry.Sandbox

	encryption      encrypted.Config
	mustBeEncrypted []string
}

func newConfig(opts []Option) config {
	var c config
	for _, opt := range opts {
		opt(&c)
	}
	if c.registry == nil {
		c.registry = plugins.Default()
	}
	c.limits = c.limits.WithDefaults()
	return c
}

// Registry sets the plugins. The default is [plugins.Default].
func Registry(r *registry.Registry) Option { return func(c *config) { c.registry = r } }

// Limits sets the bounds on what a file can demand.
func Limits(l format.Limits) Option { return func(c *config) { c.limits = l } }

// SkipChecksums reads a file as if it had no checksums.
func SkipChecksums() Option { return func(c *config) { c.noVerify = true } }

// IO sets how reads are merged and run ahead. The default is the source's own if it is
// a [TunedSource], and otherwise [Disk].
func IO(settings IOSettings) Option { return func(c *config) { c.io = &settings } }

// Mapped makes [Open] map the file into memory, which makes taking a few rows quicker.
//
// It is dangerous. Arrays may point into the mapping, so using one after [File.Close]
// crashes the process; so does a file that shrinks, or a disk that fails, while it is mapped.
func Mapped() Option { return func(c *config) { c.mapped = true } }

// WithFooter opens a file without reading its footer again. The footer must have come from
// the same bytes: only their size is compared.
func WithFooter(footer *Footer) Option { return func(c *config) { c.footer = footer } }

// RegistryOf returns the registry that some options choose, for a function that takes options to pass on and
// needs the plugins itself, such as to parse the name of a type.
func RegistryOf(opts ...Option) *registry.Registry { return newConfig(opts).registry }
