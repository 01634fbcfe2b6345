// Package display makes text from files safe and tidy on a terminal.
package display

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// Escape spells out, as Go would, whatever could move the cursor, restyle a terminal or reorder a line.
func Escape(s string) string {
	if !strings.ContainsFunc(s, isUnsafe) {
		return s
	}
	var b strings.Builder
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		piece := s[:size]
		if s = s[size:]; isUnsafe(r) {
			quoted := strconv.Quote(piece)
			piece = quoted[1 : len(quoted)-1]
		}
		b.WriteString(piece)
	}
	return b.String()
}

func isUnsafe(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && (r == utf8.RuneError || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp))
}

// Width returns the columns that s takes on a terminal.
func Width(s string) int {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return uniseg.StringWidth(s)
		}
	}
	return len(s)
}

// Grid aligns rows of cells in columns.
type Grid struct {
	// Right says which columns are aligned to the right. It has an element for each.
	Right  []bool
	widths []int
}

// maxWidth keeps one long cell from pushing the rest of every row off the screen.
const maxWidth = 80

// Fit widens the columns to hold the rows.
func (g *Grid) Fit(rows ...[]string) {
	if g.widths == nil {
		g.widths = make([]int, len(g.Right))
	}
	for _, row := range rows {
		for i, cell := range row {
			g.widths[i] = max(g.widths[i], min(Width(cell), maxWidth))
		}
	}
}

// Rule returns a row that underlines each column.
func (g *Grid) Rule() []string {
	row := make([]string, len(g.widths))
	for i, width := range g.widths {
		row[i] = strings.Repeat("-", width)
	}
	return row
}

// Append appends a line of cells, after [Grid.Fit].
func (g *Grid) Append(dst []byte, row []string) []byte {
	const gap = 2
	owed := 0 // spaces are written only once something follows them
	for i, cell := range row {
		padding := max(0, g.widths[i]-Width(cell))
		if g.Right[i] {
			owed, padding = owed+padding, 0
		}
		for ; owed > 0 && cell != ""; owed-- {
			dst = append(dst, ' ')
		}
		dst, owed = append(dst, cell...), owed+padding+gap
	}
	return append(dst, '\n')
}
