package toolkit_test

import (
	"context"
	"fmt"
	"log"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/plugins/toolkit"
	"github.com/vortex/vortex/registry"
)

// An encoding of one byte for each value keeps as patches the values that do not fit.
func ExamplePatches() {
	x := array.NewExec(context.Background(), format.Limits{})
	patches, err := toolkit.NewPatches(x, 6, []uint32{1, 4}, array.FromSlice([]int32{1000, -5}))
	if err != nil {
		log.Panic(err)
	}
	// To decode rows 3 to 6, it widens its bytes and then applies the patches that fall there.
	values := array.FromSlice([]int32{7, 0, 9})
	chosen, _, err := patches.Load(x, array.Range(3, 6), 0)
	if err != nil {
		log.Panic(err)
	}
	chosen.Apply(0, values.Data())
	fmt.Println(array.Values[int32](values))
	// Output: [7 -5 9]
}

func ExampleStatsOf() {
	stats := toolkit.StatsOf(&registry.Input{Array: array.FromSlice([]uint32{100, 100, 130, 160})})
	fmt.Println(stats.Least, stats.Span, stats.Bits(), stats.Runs, stats.Step())
	// Output: 100 60 6 3 30
}

func ExampleWordDictionary() {
	codes := make([]uint16, 4)
	distinct := toolkit.WordDictionary(codes, array.FromSlice([]uint32{50, 7, 50, 9}).Data(), 4, 100)
	fmt.Println(distinct, codes)
	// Output: [50 7 9] [0 1 0 2]
}
