package toolkit

import (
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/plugins/internal/intstats"
)

// LeafSize is what a node with one buffer takes besides the buffer.
const LeafSize = intstats.LeafSize

// PackedSize returns about what n integers of the given width in bytes take when they
// span so many bits: packed in whole blocks, or plain if that is less.
func PackedSize(n, bits, width int) int { return intstats.PackedSize(n, bits, width) }

// IndexSize returns about what count increasing positions among n rows take.
func IndexSize(count, n int) int { return intstats.IndexSize(count, n) }

// ValiditySize returns about what v takes in its best form: bits, runs or positions.
func ValiditySize(v array.Validity) int { return intstats.ValiditySize(v) }

// BestSize returns about what a child of integers, which has at least one, takes under the best of the usual schemes.
func BestSize(x *array.Exec, integers array.Fixed) (int, error) {
	return intstats.New(integers).BestSize(x)
}

// SampleRow returns row i of a sample of count rows from n, at least as many. The
// rows are evenly spread, with a fixed jitter that keeps periodic data from hiding.
func SampleRow(i, count, n int) int { return intstats.SampleRow(i, count, n) }
