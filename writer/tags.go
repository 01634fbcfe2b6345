package writer

import (
	"strings"

	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/internal/bridge/gorows"
)

// taggedOptions returns the options that the tags of a Go type stand for.
func taggedOptions(shape *gorows.Shape) (opts []Option) {
	shape.EachField(func(path []string, inList bool, c gorows.Choices) {
		column := strings.Join(path, ".")
		// A field within a list is not stored on its own. For a scheme that is no harm, and encryption refuses it.
		if c.Scheme != "" && !inList {
			opts = append(opts, Scheme(column, c.Scheme))
		}
		if c.KeyID != "" {
			opts = append(opts, Encrypt(column, c.KeyID))
		}
		for _, kind := range c.Indexes {
			opts = append(opts, Index(expr.Col(path...).String(), kind))
		}
	})
	return opts
}
