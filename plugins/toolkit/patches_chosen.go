package toolkit

import (
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/plugins/internal/deliver"
	"github.com/vortex/vortex/plugins/internal/positions"
)

// ChosenPatches is the patches that fall on some chosen rows. The zero value has none.
type ChosenPatches struct {
	// Rows selects them from [Patches.Values].
	Rows array.Rows
	// window holds, for each, the rank of its row among the chosen ones, plus origin.
	window positions.Window
	origin uint64
	values []byte
	width  int
}

// Choose finds the patches on rows. Unless they are a range it visits each row, so
// callers serve dense rows from their bounds where they can.
func (p *Patches) Choose(x *array.Exec, rows array.Rows) (c ChosenPatches, err error) {
	if p == nil || rows.Len() == 0 || p.values.Len() == 0 {
		return c, nil
	}
	offset := uint64(p.offset)
	last, err := p.index.Last(x)
	if err != nil {
		return c, err
	}
	if last >= offset+uint64(p.rows) {
		return c, format.Corruptf("a patch is at row %d of %d", last-offset, p.rows)
	}
	start, end := rows.Bounds()
	w, err := p.index.Between(x, offset+uint64(start), offset+uint64(end))
	if err != nil {
		return c, err
	}
	if rows.IsRange() || len(w.Positions) == 0 {
		return ChosenPatches{Rows: array.Range(w.First, w.First+len(w.Positions)), window: w, origin: offset + uint64(start)}, nil
	}
	defer w.Free(x)
	var which []int
	i, rank := 0, uint64(0)
	for row := range rows.All() {
		i = positions.Advance(w.Positions, i, offset+uint64(row))
		if i == len(w.Positions) {
			break
		}
		if w.Positions[i] == offset+uint64(row) {
			which, c.window.Positions = append(which, w.First+i), append(c.window.Positions, rank)
		}
		rank++
	}
	c.Rows, err = array.Positions(which)
	return c, err
}

// Load is [Patches.Choose] for values of a fixed width, which it also decodes, plus add.
// The validity is that of the chosen patches.
func (p *Patches) Load(x *array.Exec, rows array.Rows, add uint64) (c ChosenPatches, v array.Validity, err error) {
	if c, err = p.Choose(x, rows); err != nil || c.Len() == 0 {
		return c, v, err
	}
	c.width = p.values.DType().Width()
	c.values, v, err = deliver.Values(x, p.values, c.Rows, add)
	return c, v, err
}

// Len returns the number of chosen patches.
func (c *ChosenPatches) Len() int { return len(c.window.Positions) }

// Rank returns how many chosen rows come before that of patch i.
func (c *ChosenPatches) Rank(i int) int { return int(c.window.Positions[i] - c.origin) }

// Free recycles the memory of c.
func (c *ChosenPatches) Free(x *array.Exec) {
	x.Free(c.values)
	c.window.Free(x)
}

// Apply writes the loaded patches over dst, which holds the chosen rows from rank at.
func (c *ChosenPatches) Apply(at int, dst []byte) {
	if c.Len() == 0 {
		return
	}
	origin, all := c.origin+uint64(at), c.window.Positions
	from := positions.Below(all, origin)
	rows, values := all[from:positions.Advance(all, from, origin+uint64(len(dst)/c.width))], c.values[from*c.width:]
	switch c.width {
	case 1:
		scatter[uint8](dst, values, rows, origin)
	case 2:
		scatter[uint16](dst, values, rows, origin)
	case 4:
		scatter[uint32](dst, values, rows, origin)
	case 8:
		scatter[uint64](dst, values, rows, origin)
	case 16:
		scatter[[16]byte](dst, values, rows, origin)
	default:
		scatter[[32]byte](dst, values, rows, origin)
	}
}

func scatter[T any](dst, values []byte, rows []uint64, origin uint64) {
	to, from := kernel.Cast[T](dst), kernel.Cast[T](values)[:len(rows)]
	for i, row := range rows {
		to[row-origin] = from[i]
	}
}

// ApplyBits gives the row of each patch in dst that patch's bit of src.
func (c *ChosenPatches) ApplyBits(dst, src array.Bitmap) {
	for i := range c.Len() {
		dst.Set(c.Rank(i), src.Get(i))
	}
}
