package toolkit

import (
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/plugins/internal/intstats"
	"github.com/vortex/vortex/registry"
)

// Stats describes an input of primitives. Floats count as the unsigned integers with
// their bits. Values are words: their bits, extended with zeros.
type Stats struct {
	Array array.Fixed
	// Least is the least value, and Span what the greatest is above it.
	Least, Span uint64
	// Runs counts the stretches of equal values, whether or not they are null.
	Runs int
	// ValiditySize is about what the validity takes once it is compressed.
	ValiditySize int

	shared *intstats.Stats
}

// StatsOf returns the statistics of an input of primitives. They are found once for all schemes.
func StatsOf(in *registry.Input) Stats {
	s := intstats.Of(in)
	return Stats{s.Array, s.Least, s.Span, s.Runs, s.ValiditySize, s}
}

// Word returns value i.
func (s Stats) Word(i int) uint64 { return s.shared.Word(i) }

// Bits returns how many bits tell the values apart.
func (s Stats) Bits() int { return s.shared.Bits() }

// Dominant returns a value that seems to fill more than half of the rows, if there is one.
func (s Stats) Dominant() (word uint64, ok bool) { return s.shared.Dominant() }

// Step returns the greatest number that seems to divide every distance between values, or 1.
func (s Stats) Step() uint64 { return s.shared.Step() }

// ValuesSize returns about what count of the values take, drawn in order from all through the array.
func (s Stats) ValuesSize(count int) int { return s.shared.ValuesSize(count) }

// RunsSize returns about what the values take as runs: the ends, and one value for each.
func (s Stats) RunsSize() int { return s.shared.RunsSize() }
