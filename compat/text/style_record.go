package text

import (
	"fmt"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/support/display"
)

// recordStyle prints each row by itself, with a line for each column.
type recordStyle struct {
	labels  []string
	printed int
}

func newRecordStyle(columns []dtype.Field) *recordStyle {
	s, width := new(recordStyle), 0
	for _, c := range columns {
		s.labels = append(s.labels, display.Escape(c.Name))
		width = max(width, display.Width(s.labels[len(s.labels)-1]))
	}
	for i, label := range s.labels {
		s.labels[i] = display.Pad(label, width) + "  "
	}
	return s
}

func (s *recordStyle) rows(p *printing, table *array.Struct) printer {
	columns := p.columns(table)
	return func(dst []byte, row int) []byte {
		s.printed++
		dst = fmt.Appendf(dst, "-- record %d\n", s.printed)
		for i, c := range columns {
			dst = append(append(append(dst, s.labels[i]...), c.shown(row)...), '\n')
		}
		return dst
	}
}

func (*recordStyle) finish(dst []byte) []byte { return dst }
