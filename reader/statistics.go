package reader

import (
	"slices"

	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/file/fields"
	"github.com/vortex/vortex/internal/file/retype"
	"github.com/vortex/vortex/plugins/layout/encrypted"
)

// Statistics returns what the footer says of a column, which is named as for [Columns].
// The bounds of an extension type may be values of its storage.
func (f *File) Statistics(column string) (compute.Stats, error) {
	path, err := findColumn(f.dt, column)
	if err != nil {
		return compute.UnknownStats(f.NumRows()), err
	}
	if stats := f.fileStats(f.column(path)); stats != nil {
		return *stats, nil
	}
	return compute.UnknownStats(f.NumRows()), nil
}

// fileStats returns what the footer says of a column, or nil if it is not one that the footer covers.
func (f *File) fileStats(c *column) *compute.Stats { return c.converted(f.storedStats(c)) }

func (f *File) storedStats(c *column) *compute.Stats {
	if len(c.parts) == 0 {
		return allNull(f.NumRows())
	}
	dt, index := f.root.DType, 0
	steps := c.Steps
	if dt.Kind() == dtype.KindStruct {
		if len(steps) == 0 || steps[0] < 0 || dt.Nullable() {
			return nil
		}
		dt, index, steps = dt.Fields()[steps[0]].DType, steps[0], steps[1:]
	}
	if slices.ContainsFunc(steps, func(step int) bool { return step != expr.IntoStorage }) || !retype.SameStorage(dt, c.DType) {
		return nil
	}
	// We write none for an encrypted column, and nothing would vouch for them.
	if len(f.mustBeEncrypted) > 0 {
		if sealed, _ := fields.Topmost(c.parts[0].Node, encrypted.ID); sealed != nil {
			return nil
		}
	}
	stats := f.stats.Column(index, dt, f.NumRows())
	if !dt.Storage().IsBytes() {
		return &stats
	}
	// Old releases take the maximum of the zones that have one, so a longer text may lie above it.
	if c.parts[0].Node.Stored.ID == "vortex.stats" {
		stats.Max, stats.MaxExact, stats.MinExact = scalar.Scalar{}, false, false
	}
	stats.MinExact = stats.MinExact && !mayBeCut(stats.Min)
	stats.MaxExact = stats.MaxExact && !mayBeCut(stats.Max)
	return &stats
}

// mayBeCut reports whether a bound of text or binary has the length to which writers cut longer values.
// Some releases call such a bound exact.
func mayBeCut(bound scalar.Scalar) bool {
	// A cut at 64 bytes goes back to the start of a character, and rounding up may drop more.
	const shortestCut = 56
	return len(bound.Text()) >= shortestCut
}

// adjust returns the statistics of a part's node as those of the column, which also has the nulls of its parents.
func (c *column) adjust(p *part, s *compute.Stats) *compute.Stats {
	if len(p.Masks) == 0 {
		return c.converted(s)
	}
	bounds := compute.UnknownStats(s.Rows)
	bounds.Min, bounds.Max = s.Min, s.Max
	if s.NaNs == 0 {
		bounds.NaNs = 0
	}
	return c.converted(&bounds)
}
