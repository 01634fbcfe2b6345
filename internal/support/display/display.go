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

// Cut returns s, with an ellipsis in place of its end if it is wider than width.
func Cut(s string, width int) string {
	if len(s) <= width {
		return s
	}
	kept, used, state := 0, 0, -1
	for rest := s; rest != ""; {
		var taken int
		_, rest, taken, state = uniseg.FirstGraphemeClusterInString(rest, state)
		if used += taken; used > width {
			return s[:kept] + "…"
		} else if used < width {
			kept = len(s) - len(rest)
		}
	}
	return s
}

// Pad returns s with spaces after it, up to a width.
func Pad(s string, width int) string { return s + strings.Repeat(" ", max(0, width-Width(s))) }

// Grid aligns rows of cells in columns.
type Grid struct {
	// Right says which columns are aligned to the right. It has an element for each.
	Right  []bool
	widths []int
	// squeezed says that the widths are final, and that cells are cut to them.
	squeezed bool
}

// maxWidth keeps one long cell from pushing the rest of every row off the screen.
const maxWidth = 80

// Fit widens the columns to hold the rows.
func (g *Grid) Fit(rows ...[]string) {
	if g.squeezed {
		return
	}
	if g.widths == nil {
		g.widths = make([]int, len(g.Right))
	}
	for _, row := range rows {
		for i, cell := range row {
			g.widths[i] = max(g.widths[i], min(Width(cell), maxWidth))
		}
	}
}

const gap = 2

// Squeeze makes the lines fit a width, by narrowing the widest columns of text and then leaving
// out the last ones. It returns how many it leaves out.
func (g *Grid) Squeeze(width int) (hidden int) {
	const narrowest = 20
	fitting := func(most int) (n int) {
		for used := -gap; n < len(g.widths); n++ {
			if used += gap + g.narrowed(n, most); used > width {
				break
			}
		}
		return n
	}
	shown, most := max(fitting(narrowest), min(1, len(g.widths))), maxWidth
	for most > narrowest && fitting(most) < shown {
		most--
	}
	for i := range g.widths {
		g.widths[i] = min(g.narrowed(i, most), width)
	}
	hidden = len(g.widths) - shown
	g.widths, g.squeezed = g.widths[:shown], true
	return hidden
}

func (g *Grid) narrowed(column, most int) int {
	if g.Right[column] {
		return g.widths[column]
	}
	return min(g.widths[column], most)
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
	owed := 0 // spaces are written only once something follows them
	for i, cell := range row[:len(g.widths)] {
		if g.squeezed {
			cell = Cut(cell, g.widths[i])
		}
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
