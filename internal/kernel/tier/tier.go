// Package tier says which vector instructions the kernels use.
package tier

// Tier is a set of instructions. Each includes those before it.
type Tier int

const (
	// Plain is Go without assembly.
	Plain Tier = iota
	// AVX2 includes BMI1, BMI2 and POPCNT.
	AVX2
	// AVX512 is the set of Ice Lake and Zen 4: F, BW, CD, DQ, VL, VBMI and VBMI2.
	AVX512
)

// Current is the tier in use, the best that the CPU and the build allow.
var Current = detect()

func (t Tier) String() string { return [...]string{"plain", "avx2", "avx512"}[t] }

// Each yields every tier that can run here, making it current for the while. It is for
// tests and benchmarks, which must run no kernel in parallel with it.
func Each(yield func(Tier) bool) {
	best := detect()
	defer func() { Current = best }()
	for t := range best + 1 {
		Current = t
		if !yield(t) {
			return
		}
	}
}
