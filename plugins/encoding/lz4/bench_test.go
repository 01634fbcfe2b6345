package lz4_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/test/treetest"
)

// documents returns values of about 2 KB that each repeat most of the one before, as the revisions of a record do.
func documents(b *testing.B, rows int) array.Array {
	r := rand.New(rand.NewPCG(1, 2))
	lines, values := make([]string, 40), make([]string, rows)
	for row := range values {
		for i := range lines {
			if row == 0 || r.IntN(10) == 0 {
				lines[i] = fmt.Sprintf(`"field%d": "%016x%016x",`, i, r.Uint64(), r.Uint64())
			}
		}
		values[row] = strings.Join(lines, "\n")
	}
	return treetest.Strings(b, dtype.UTF8(), values...)
}

func BenchmarkAgainstOtherCodecs(b *testing.B) {
	for _, data := range []struct {
		name string
		a    array.Array
	}{{"prose", treetest.Prose(b, 1, 100_000)}, {"documents", documents(b, 2000)}} {
		size := 0
		for i, values := 0, data.a.(*array.Bytes); i < values.Len(); i++ {
			size += len(values.At(i))
		}
		for _, scheme := range []string{"fsst", "onpair", "lz4", "zstd"} {
			tree, n := treetest.Encode(b, scheme, data.a, nil), data.a.Len()
			a := treetest.Read(b, tree, data.a.DType(), n)
			decode := func(b *testing.B, rows func(turn int) array.Rows) {
				for turn := 0; b.Loop(); turn++ {
					x := treetest.Exec(b)
					if _, err := array.Canonicalize(x, a, rows(turn)); err != nil {
						b.Fatal(err)
					}
					x.Release()
				}
			}
			b.Run(data.name+"/"+scheme+"/scan", func(b *testing.B) {
				b.SetBytes(int64(size))
				decode(b, func(int) array.Rows { return array.All(a) })
				b.ReportMetric(100*float64(tree.Size())/float64(size), "%size")
			})
			b.Run(data.name+"/"+scheme+"/take", func(b *testing.B) {
				const stride = 7919
				decode(b, func(turn int) array.Rows { return array.Range(0, 1).Shift(turn % n * stride % n) })
			})
		}
	}
}
