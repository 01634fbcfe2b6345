package testkit

import (
	"math/rand/v2"
	"testing"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/reader"
)

// RandomColumn returns n values of dt, quickly however many. They are taken from a few thousand, so lists
// are views in any order, and the stretch that they come from may move along the column.
func RandomColumn(tb testing.TB, r *rand.Rand, dt dtype.DType, n int) array.Array {
	kinds := OneOf(r, 1, 3, 100, 3000)
	values := FromScalars(tb, dt, RandomValues(r, dt, kinds))
	positions, spread, stay := make([]uint32, n), OneOf(r, kinds, kinds, 1+kinds/20), OneOf(r, 0, 0, 0.9)
	for i := range positions {
		positions[i] = uint32((int(int64(i)*int64(kinds)/int64(n)) + r.IntN(spread)) % kinds)
		if i > 0 && r.Float64() < stay {
			positions[i] = positions[i-1]
		}
	}
	return Must(compute.Take(Exec(tb), values, array.FromSlice(positions)))
}

// Where returns the option of a filter's text.
func Where(filter string) reader.ScanOption { return reader.Where(Must(expr.Parse(filter))) }

// BytesRead returns what a scan of a newly opened file reads, opening included, with its rows.
func BytesRead(tb testing.TB, file []byte, open []reader.Option, opts ...reader.ScanOption) (int64, array.Array) {
	tb.Helper()
	f := Open(tb, file, open...)
	rows := Read(tb, f, opts...)
	return f.Usage().Bytes, rows
}
