package scalar

import (
	"math/big"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
)

// Decimal is the Go value of a decimal: Unscaled × 10^-Scale. The zero value is 0.
type Decimal struct {
	Unscaled Int256
	Scale    int
}

// NewDecimal returns unscaled × 10^-scale, so NewDecimal(1999, 2) is 19.99.
func NewDecimal(unscaled int64, scale int) Decimal { return Decimal{Int256Of(unscaled), scale} }

// Rat returns the exact value.
func (d Decimal) Rat() *big.Rat {
	r := new(big.Rat).SetInt(d.Unscaled.Big())
	return r.Mul(r, powerOfTen(-d.Scale))
}

// As returns d as a value of a decimal dtype. It fails rather than round.
func (d Decimal) As(dt dtype.DType) (Scalar, error) {
	const farthest = 1000
	switch {
	case d.Scale == dt.Scale() || d.Unscaled == Int256{}:
		return Exact(dt, d.Unscaled)
	case d.Scale < -farthest || d.Scale > farthest:
		return Scalar{}, format.Invalidf("%s cannot hold a number of scale %d", dt, d.Scale)
	}
	return FromRat(dt, d.Rat())
}

func (d Decimal) String() string { return string(AppendDecimal(nil, d.Unscaled, d.Scale)) }
