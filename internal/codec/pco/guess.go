package pco

import (
	"maps"
	"math"
	"math/bits"
	"slices"
)

// guessSample is how many numbers are examined for structure.
const guessSample = 384

// guessModes returns the modes that a sample of latents hints at. Estimates of size decide among them.
func guessModes(t Type, sample []uint64) []mode {
	modes := []mode{{kind: modeClassic}}
	if !t.isFloat() {
		for _, base := range commonStrides(sample) {
			modes = append(modes, mode{kind: modeIntMult, param: base})
		}
		return modes
	}

	w := t.width()
	var magnitudes []float64
	var zeros []int
	for _, x := range sample {
		floatBits := w.unorderFloat(x)
		if f := math.Abs(t.float(floatBits)); f > 0 && f <= math.MaxFloat64 {
			magnitudes = append(magnitudes, f)
			zeros = append(zeros, min(bits.TrailingZeros64(floatBits), int(t.mantissaBits())))
		}
	}
	if len(magnitudes) < 8 {
		return modes
	}
	slices.Sort(zeros)
	for _, k := range slices.Compact([]int{zeros[0], zeros[len(zeros)/4]}) {
		if k >= 2 {
			modes = append(modes, mode{kind: modeFloatQuant, param: uint64(k)})
		}
	}
	if t == Float64 && zeros[len(zeros)/4] < lostBySingle && wereSingles(magnitudes) {
		modes = append(modes, mode{kind: modeFloatQuant, param: lostBySingle})
	}
	for _, base := range append(decimalBases(t, magnitudes), commonDivisor(t, magnitudes)) {
		m := mode{kind: modeFloatMult, param: w.orderFloat(t.floatBits(base))}
		rounded := m.floatBase(t)
		known := slices.ContainsFunc(modes, func(o mode) bool { return o.kind == m.kind && o.param == m.param })
		if rounded > 0x1p-1000 && rounded < 0x1p1000 && !known {
			modes = append(modes, m)
		}
	}
	return modes
}

// lostBySingle is the bits of a float64's mantissa that a float32 lacks.
const lostBySingle = 52 - 23

// wereSingles reports whether most magnitudes are close to a float32, as they are once printed with 15 digits and parsed.
func wereSingles(magnitudes []float64) bool {
	const noise = 1 << 10
	near := 0
	for _, f := range magnitudes {
		if (math.Float64bits(f)+noise)%(1<<lostBySingle) < 2*noise {
			near++
		}
	}
	return near > len(magnitudes)/2
}

// commonStrides returns up to two numbers modulo which triples of the sample agree far more often than by chance.
func commonStrides(sample []uint64) []uint64 {
	seen := make(map[uint64]int)
	third, triples := len(sample)/3, 0
	for i := range third {
		a, b, c := sample[i], sample[i+third], sample[i+2*third]
		if a != b && b != c && a != c {
			low := min(a, b, c)
			seen[gcd(gcd(a-low, b-low), c-low)]++
			triples++
		}
	}
	var strides []uint64
	for _, g := range slices.Backward(slices.Sorted(maps.Keys(seen))) {
		// By chance a share of 0.61/g² of triples has the divisor g.
		small := int(min(g, 100))
		if g > 1 && seen[g] >= max(3, triples/32)+5*triples/(4*small*small) {
			strides = append(strides, g)
		}
	}
	score := func(g uint64) int { return seen[g] * bits.Len64(g) }
	slices.SortStableFunc(strides, func(a, b uint64) int { return score(b) - score(a) })
	return strides[:min(len(strides), 2)]
}

func gcd(a, b uint64) uint64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// decimalBases returns the largest steps of a few decimal digits that divide half, and nearly all, of the magnitudes.
func decimalBases(t Type, magnitudes []float64) []float64 {
	tolerance := math.Ldexp(1, 2-int(t.mantissaBits()))
	var bases []float64
	var multiples []uint64
	needed := len(magnitudes) / 2
	for digits := 0; digits <= 22; digits++ {
		scale := math.Pow10(digits)
		multiples = multiples[:0]
		for _, f := range magnitudes {
			scaled := float64(f * scale)
			if slack := scaled * tolerance; slack < 0.125 && math.Abs(scaled-math.RoundToEven(scaled)) <= slack {
				multiples = append(multiples, uint64(math.RoundToEven(scaled)))
			}
		}
		if len(multiples) < needed {
			continue
		}
		bases = append(bases, 1/scale)
		if strides := commonStrides(multiples); len(strides) > 0 {
			bases = append(bases, float64(strides[0])/scale)
		}
		needed = len(magnitudes) * 63 / 64
		if len(multiples) >= needed {
			break
		}
	}
	return bases
}

// commonDivisor returns a number of which many magnitudes are multiples, but for rounding, or else zero.
func commonDivisor(t Type, magnitudes []float64) float64 {
	epsilon := math.Ldexp(1, -int(t.mantissaBits()))
	var divisors []float64
	for i, half := 0, len(magnitudes)/2; i < min(half, 64); i++ {
		if d := floatGCD(magnitudes[i], magnitudes[i+half], epsilon); d > 0 {
			divisors = append(divisors, d)
		}
	}
	slices.Sort(divisors)
	var divisor float64
	for from, to, most := 0, 0, 5; to < len(divisors); to++ {
		for divisors[to] > divisors[from]*1.001 {
			from++
		}
		if to-from > most {
			divisor, most = divisors[(from+to)/2], to-from
		}
	}
	if divisor == 0 {
		return 0
	}
	// Each magnitude gives the divisor to within rounding; their median is as a rule exact.
	divisors = divisors[:0]
	for _, f := range magnitudes {
		divisors = append(divisors, f/max(math.RoundToEven(f/divisor), 1))
	}
	slices.Sort(divisors)
	return divisors[len(divisors)/2]
}

// floatGCD is Euclid's algorithm with a bound on the error. It returns zero when the error swamps the remainder.
func floatGCD(x, y, epsilon float64) float64 {
	if x == y {
		return 0
	}
	a, b := max(x, y), min(x, y)
	errA, errB := float64(a*epsilon), float64(b*epsilon)
	for range 64 {
		quotient := math.RoundToEven(a / b)
		rest, errRest := math.Abs(math.FMA(-quotient, b, a)), math.FMA(quotient, errB, errA)
		if !(errRest < b/64) {
			break
		}
		if rest <= errRest {
			return y / math.RoundToEven(y/b)
		}
		a, errA, b, errB = b, errB, rest, errRest
	}
	return 0
}
