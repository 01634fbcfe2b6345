package dtype

import "github.com/vortex/vortex/format"

// MaxPrecision is the most digits that a decimal can have.
const MaxPrecision = 76

// Decimal returns the type of numbers with up to precision digits, scale of them
// after the point. The scale may be negative, but not above the precision.
//
// The precision alone fixes the canonical width: 1 byte up to 2 digits, 2 up to
// 4, 4 up to 9, 8 up to 18, 16 up to 38 and 32 up to 76.
func Decimal(precision, scale int) (DType, error) {
	if precision < 1 || precision > MaxPrecision {
		return DType{}, format.Invalidf("decimal precision %d is not between 1 and %d", precision, MaxPrecision)
	}
	if scale > precision || scale < -128 {
		return DType{}, format.Invalidf("decimal scale %d is not between -128 and the precision, %d", scale, precision)
	}
	return DType{kind: KindDecimal, precision: uint8(precision), scale: int8(scale)}, nil
}

// Precision returns a decimal's number of digits.
func (d DType) Precision() int { return int(d.precision) }

// Scale returns a decimal's number of digits after the point.
func (d DType) Scale() int { return int(d.scale) }

func decimalWidth(precision int) int {
	switch {
	case precision <= 2:
		return 1
	case precision <= 4:
		return 2
	case precision <= 9:
		return 4
	case precision <= 18:
		return 8
	case precision <= 38:
		return 16
	default:
		return 32
	}
}
