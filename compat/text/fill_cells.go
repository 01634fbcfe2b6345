package text

import (
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
)

// cellFiller appends cells to a column.
type cellFiller struct {
	b     builder.Builder
	plain plainFiller
	// text is the builder of a column of text, and fill serves any other.
	text *builder.Bytes
	fill filler
}

func newCellFiller(b builder.Builder, sp spelling) (cellFiller, error) {
	f := cellFiller{b: b, plain: newPlainFiller(b, sp), fill: newFiller(b, sp)}
	if b.DType().Kind() == dtype.KindUTF8 {
		f.text, _ = b.(*builder.Bytes)
	}
	if f.fill != nil {
		return f, nil
	}
	// A nested value is JSON.
	var fillers jsonFillers
	nested, err := fillers.value(b, &shape{spelling: sp})
	t := &tokens{multiline: true}
	f.fill = func(s []byte) bool {
		end, err := t.parse(s, 0)
		return err == nil && end == len(s) && nested(t, 0) == nil && fillers.finish() == nil
	}
	return f, err
}

func (f *cellFiller) take(c cell, isNull bool) error {
	if f.text != nil {
		if isNull && f.text.DType().Nullable() {
			return f.text.AppendNulls(1)
		}
		f.text.Append(c.text)
		return nil
	}
	switch s := trimmed(c.text); {
	case isNull || isMissing(s):
		return appendNullsTo(f.b, 1)
	case !f.fill(s):
		return misfit(s, f.b.DType())
	}
	return nil
}
