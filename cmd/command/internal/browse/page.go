package browse

import (
	"context"
	"slices"
	"strings"

	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/support/display"
)

const (
	widestCell    = 40
	narrowestCell = 6
	gap           = 2
)

// page is the rows and columns that are on the screen.
type page struct {
	rows
	positions []int64
	// left is the table's position of the first of the columns.
	left    int
	columns []column
	// problem is why some column cannot be read.
	problem error
}

type column struct {
	name, dtype string
	cells       []string
	width       int
	isNumber    bool
}

// load reads the columns from left on that fit a width, and at least up to the one that is needed.
func (p *page) load(ctx context.Context, needed, width int) error {
	fields := p.fields()
	p.left, p.columns, p.problem = min(p.left, needed), nil, nil
	// Until a column is read, its name is all that is known of its width.
	least := func(i int) int { return gap + max(min(display.Width(fields[i].Name), widestCell), narrowestCell) }
	for used, i := 0, needed; i >= p.left && len(fields) > 0; i-- {
		if used += least(i); used > width && i < needed {
			p.left = i + 1
		}
	}
	var wanted []int
	for used, i := 0, p.left; i < len(fields) && (used < width || i <= needed); i++ {
		wanted, used = append(wanted, i), used+least(i)
	}
	texts, err := p.texts(ctx, p.positions, wanted)
	if err != nil {
		texts = p.textsApart(ctx, wanted)
	}
	for i, cells := range texts {
		p.columns = append(p.columns, newColumn(fields[wanted[i]], cells))
	}
	if dropped := p.overflow(needed, width); dropped > 0 && ctx.Err() == nil {
		p.left += dropped
		return p.load(ctx, needed, width)
	}
	return ctx.Err()
}

// textsApart reads each column by itself, so that one that cannot be read leaves the others on show.
func (p *page) textsApart(ctx context.Context, columns []int) (texts [][]string) {
	for _, i := range columns {
		one, err := p.texts(ctx, p.positions, []int{i})
		if err != nil {
			one, p.problem = [][]string{slices.Repeat([]string{"?"}, len(p.positions))}, err
		}
		texts = append(texts, one[0])
	}
	return texts
}

// overflow returns how many of the first columns must go for the needed one to be seen whole.
func (p *page) overflow(needed, width int) int {
	for used, i := 0, min(needed-p.left, len(p.columns)-1); i >= 0; i-- {
		if used += gap + p.columns[i].width; used > width && i < needed-p.left {
			return i + 1
		}
	}
	return 0
}

func newColumn(f dtype.Field, cells []string) column {
	c := column{
		name: oneLine(f.Name, widestCell), dtype: oneLine(f.DType.String(), widestCell),
		isNumber: f.DType.Kind() == dtype.KindPrimitive || f.DType.Kind() == dtype.KindDecimal,
	}
	c.width = max(display.Width(c.name), narrowestCell)
	for _, cell := range cells {
		cell = oneLine(cell, widestCell)
		c.cells, c.width = append(c.cells, cell), max(c.width, display.Width(cell))
	}
	return c
}

// oneLine returns text that is safe to print, and no wider than width.
func oneLine(s string, width int) string {
	const longestCharacter = 32 // in bytes, with what combines with it
	return display.Cut(display.Escape(strings.ToValidUTF8(s[:min(len(s), (width+1)*longestCharacter)], "")), width)
}
