package text

import (
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/bridge/typename"
	"github.com/vortex/vortex/registry"
)

// ParseSchema reads names and types, as in
//
//	zip: utf8, price: decimal(9,2)?, at: timestamp[ms, UTC], "odd, name": list<i32>
//
// Types are spelled as they print, with "?" after one that admits nulls. The unit of a date
// may be left out, and that of a time, timestamp or duration is then us. "=" serves as ":".
func ParseSchema(text string) ([]dtype.Field, error) { return typename.ParseFields(text, nil) }

// ParseSchemaWith is [ParseSchema] that also knows the extension types of a registry, by the names that they print as.
func ParseSchemaWith(r *registry.Registry, text string) ([]dtype.Field, error) {
	return typename.ParseFields(text, r.NamedType)
}
