package alp

import (
	"math"
	"unsafe"

	"github.com/vortex/vortex/internal/kernel"
)

// The powers of ten, each the nearest float to the exact value.
var (
	up = [...]float64{
		1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11,
		1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22, 1e23,
	}
	down = [...]float64{
		1e0, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9, 1e-10, 1e-11,
		1e-12, 1e-13, 1e-14, 1e-15, 1e-16, 1e-17, 1e-18, 1e-19, 1e-20, 1e-21, 1e-22, 1e-23,
	}
	down32 = [...]float32{1e0, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9, 1e-10}
)

type exponents struct{ e, f int }

func maxExponent(width int) int {
	if width == 4 {
		return len(down32) - 1
	}
	return len(down) - 1
}

// scale converts between floats and integers under one pair of exponents. Every product
// is converted to F, which keeps the compiler from fusing it with an addition.
type scale[F kernel.Float] struct {
	upE, downF, upF, downE F
	// Adding and taking away rounder rounds to a whole number; limit is the integer type's.
	rounder, limit F
}

func scaleOf[F kernel.Float](p exponents) scale[F] {
	if unsafe.Sizeof(F(0)) == 8 {
		return scale[F]{F(up[p.e]), F(down[p.f]), F(up[p.f]), F(down[p.e]), 3 << 51, 1 << 63}
	}
	e, f := min(p.e, len(down32)-1), min(p.f, len(down32)-1)
	return scale[F]{F(up[e]), F(down32[f]), F(up[f]), F(down32[e]), 3 << 22, 1 << 31}
}

//nolint:unconvert // The conversions force each rounding, where arm64 would fuse two steps.
func (s *scale[F]) decode(i int64) F { return F(F(F(i)*s.upF) * s.downE) }

// encode returns the integer of v, and whether it gives v back. Rust Vortex compares by
// encoding its constant, so this has to be the very integer that it would choose.
func (s *scale[F]) encode(v F) (int64, bool) {
	rounded := F(F(F(v*s.upE)*s.downF)+s.rounder) - s.rounder //nolint:unconvert // As in decode.
	i := int64(rounded)
	return i, math.Float64bits(float64(s.decode(i))) == math.Float64bits(float64(v)) && rounded < s.limit && rounded > -s.limit
}
