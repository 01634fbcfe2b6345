package pco

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
)

// shapes are generators of the i-th number of a column. Integers take the whole part.
var shapes = map[string]func(r *rand.Rand, i int) float64{
	"constant": func(*rand.Rand, int) float64 { return 7 },
	"skewed":   func(r *rand.Rand, _ int) float64 { return float64(r.IntN(1<<r.IntN(13)) - 9) },
	"strided":  func(r *rand.Rand, _ int) float64 { return float64(r.IntN(3000)*10 + 3 + r.IntN(16)/15) },
	"rising":   func(r *rand.Rand, i int) float64 { return float64(5*i + r.IntN(4)) },
	"curved":   func(r *rand.Rand, i int) float64 { return float64(i*i*3 + r.IntN(2)) },
	"periodic": func(_ *rand.Rand, i int) float64 { return float64(scramble(scramble(uint64(i%37))) >> 50) },
	"cents":    func(r *rand.Rand, _ int) float64 { return float64(r.IntN(200000)-50000) / 100 },
	"turns":    func(r *rand.Rand, _ int) float64 { return float64(r.IntN(20000)) * math.Pi },
	"narrowed": func(r *rand.Rand, _ int) float64 { return math.Ldexp(float64(r.IntN(1<<11)-1<<10), r.IntN(60)-30) },
	"special": func(r *rand.Rand, i int) float64 {
		special := []float64{math.Inf(1), math.Inf(-1), math.Float64frombits(0x7ff8 << 48), math.Copysign(0, -1), 1e30, -4e3, 1e-7}
		if i%9 == 0 {
			return special[r.IntN(len(special))]
		}
		return float64(r.IntN(20000)-900) / 10
	},
}

// sample returns n numbers of a shape, or random bits for the shape "noise". The files in testdata depend on it.
func sample(shape string, t Type, n int) []byte {
	r := rand.New(rand.NewPCG(1, 2))
	var out []byte
	for i := range n {
		var bits uint64
		switch {
		case shape == "noise":
			bits = r.Uint64()
		case t.isFloat():
			bits = t.floatBits(shapes[shape](r, i))
		default:
			bits = uint64(int64(shapes[shape](r, i)))
		}
		out = binary.LittleEndian.AppendUint64(out, bits)[:len(out)+t.Size()]
	}
	return out
}
