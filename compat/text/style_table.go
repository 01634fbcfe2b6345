package text

import (
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/support/display"
)

// tableStyle holds back a block of rows to find the widths. A later block may widen a column.
type tableStyle struct {
	grid      display.Grid
	header    []string // nil once printed
	held      [][]string
	heldBytes int
	// width is the room that there is, if it is limited, and hidden counts the columns that find none.
	width, hidden int
}

const (
	blockRows  = 2000
	blockBytes = 4 << 20
)

func newTableStyle(columns []dtype.Field, width int) *tableStyle {
	s := &tableStyle{width: width}
	for _, c := range columns {
		s.header, s.grid.Right = append(s.header, display.Escape(c.Name)), append(s.grid.Right, isNumeric(c.DType))
	}
	return s
}

func (s *tableStyle) rows(p *printing, table *array.Struct) printer {
	const stringSize = 16
	columns := p.columns(table)
	return func(dst []byte, row int) []byte {
		cells := make([]string, len(columns))
		for i, c := range columns {
			cells[i] = c.shown(row)
			s.heldBytes += stringSize + len(cells[i])
		}
		if s.held = append(s.held, cells); len(s.held) < blockRows && s.heldBytes < blockBytes {
			return dst
		}
		return s.finish(dst)
	}
}

func (s *tableStyle) finish(dst []byte) []byte {
	s.grid.Fit(s.held...)
	if s.header != nil {
		s.grid.Fit(s.header)
		if s.width > 0 {
			s.hidden = s.grid.Squeeze(s.width)
		}
		dst, s.header = s.grid.Append(s.grid.Append(dst, s.header), s.grid.Rule()), nil
	}
	for _, row := range s.held {
		dst = s.grid.Append(dst, row)
	}
	s.held, s.heldBytes = s.held[:0], 0
	return dst
}
