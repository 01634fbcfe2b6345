package browse

import (
	"fmt"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/vortex/vortex/internal/support/display"
)

// The styles use no colour of their own, so they suit any terminal's.
const (
	bold, faint, reverse = "\x1b[1m", "\x1b[2m", "\x1b[7m"
	plain                = "\x1b[m"
)

func styled(style, text string) string {
	if style == "" {
		return text
	}
	return style + text + plain
}

func (m *model) View() tea.View {
	lines := make([]string, max(m.height, 1))
	if m.detail != nil {
		all := m.detailLines()
		copy(lines, all[min(m.detailTop, len(all)):])
	} else {
		copy(lines, m.tableLines())
	}
	lines[len(lines)-1] = m.statusLine()
	view := tea.NewView(strings.Join(lines, "\n"))
	view.AltScreen = true
	return view
}

func (m *model) detailLines() (lines []string) {
	for _, line := range m.detail {
		lines = append(lines, strings.Split(ansi.Hardwrap(display.Escape(line), max(m.width, 2), true), "\n")...)
	}
	return lines
}

func (m *model) numberWidth() int { return len(strconv.FormatInt(m.page.table.NumRows(), 10)) }
func (m *model) cellsWidth() int  { return m.width - m.numberWidth() }

func (m *model) tableLines() []string {
	lines := []string{
		m.line("", func(c *column, _ bool) (string, string) { return c.name, bold }),
		m.line("", func(c *column, _ bool) (string, string) { return c.dtype, faint }),
	}
	for row, position := range m.page.positions {
		lines = append(lines, m.line(strconv.FormatInt(position, 10), func(c *column, isCurrent bool) (string, string) {
			switch cell := c.cells[row]; {
			case isCurrent && row == m.row:
				return cell, reverse
			case cell == "null":
				return cell, faint
			}
			return c.cells[row], ""
		}))
	}
	return lines
}

// line lays out a row's number, and what cell gives for each column, up to the edge of the screen.
func (m *model) line(number string, cell func(c *column, isCurrent bool) (text, style string)) string {
	line, room := styled(faint, fmt.Sprintf("%*s", m.numberWidth(), number)), m.cellsWidth()
	for i := 0; i < len(m.page.columns) && room > gap; i++ {
		c := &m.page.columns[i]
		width := min(c.width, room-gap)
		text, style := cell(c, m.page.left+i == m.column)
		if text = display.Cut(text, width); c.isNumber {
			text = display.Pad("", width-display.Width(text)) + text
		}
		line += display.Pad("", gap) + styled(style, display.Pad(text, width))
		room -= gap + width
	}
	return line
}

func (m *model) statusLine() string {
	if m.prompt != "" {
		typed := display.Escape(m.typed)
		return m.prompt + ansi.TruncateLeft(typed, display.Width(typed)-(m.width-2), "") + styled(reverse, " ")
	}
	status, hint := m.position(), "? keys"
	switch {
	case m.cancel != nil:
		hint = "reading; esc stops"
	case m.message != "":
		status, hint = m.message, ""
	case m.detail != nil:
		hint = "esc closes"
	case m.page.problem != nil:
		status, hint = m.page.problem.Error(), ""
	}
	room := max(1, m.width-len(hint)-2)
	return styled(reverse, display.Cut(" "+display.Pad(oneLine(status, room), room)+hint+" ", m.width))
}

func (m *model) position() string {
	row := "no row"
	if len(m.page.positions) > 0 {
		row = fmt.Sprint("row ", m.page.positions[m.row])
	}
	status := fmt.Sprintf("%s of %d, column %d of %d", row, m.page.table.NumRows(), m.column+1, len(m.page.fields()))
	if m.page.filter != nil {
		status += "  where " + m.page.filter.String()
	}
	return status + "  " + m.name
}
