package scalar

import (
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
)

// Parser is an extension type that reads its values from text. It takes at least what
// its [Formatter] prints, so that values survive text files and can be quoted in filters.
type Parser interface {
	dtype.ExtType
	// ParseValue returns the non-null storage value that text spells.
	ParseValue(text string) (Scalar, error)
}

// Parse reads text as a value of dt, whose extension type is a [Parser].
func Parse(dt dtype.DType, text string) (Scalar, error) {
	parser, ok := dt.Ext().(Parser)
	if !ok {
		return Scalar{}, format.Invalidf("%s does not read its values from text", dt)
	}
	storage, err := parser.ParseValue(text)
	if err != nil {
		return Scalar{}, format.Invalidf("%.60q is not a value of %s: %w", text, dt.AsNonNullable(), err)
	}
	return Wrap(dt, storage)
}
