package scalar

import (
	"encoding/hex"
	"math/big"
	"strconv"
	"strings"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/codec/variant"
)

// Formatter is an extension type that prints its own values. Others print their storage.
type Formatter interface {
	dtype.ExtType
	// FormatValue returns the text of a non-null storage value.
	FormatValue(storage Scalar) string
}

// String returns the value as people read it. Text is quoted, decimals are exact, and variants are JSON.
func (s Scalar) String() string {
	if !s.valid {
		return "null"
	}
	if f, ok := s.dt.Ext().(Formatter); ok {
		return f.FormatValue(s.Storage())
	}
	switch s.dt.Kind() {
	case dtype.KindBool:
		return strconv.FormatBool(s.Bool())
	case dtype.KindPrimitive:
		if s.dt.IsFloat() {
			return strconv.FormatFloat(s.Float(), 'g', -1, max(32, 8*s.dt.Width()))
		}
		return string(AppendDecimal(nil, s.word, 0))
	case dtype.KindDecimal:
		return string(AppendDecimal(nil, s.word, s.dt.Scale()))
	case dtype.KindUTF8:
		return strconv.Quote(s.data)
	case dtype.KindBinary:
		return "0x" + hex.EncodeToString([]byte(s.data))
	case dtype.KindStruct:
		return s.join("{", "}", func(i int) string { return s.dt.Fields()[i].Name + ": " + s.items[i].String() })
	case dtype.KindList, dtype.KindFixedSizeList:
		s.items = s.Items()
		return s.join("[", "]", func(i int) string { return s.items[i].String() })
	case dtype.KindMap:
		return s.join("{", "}", func(i int) string { return s.items[i].items[0].String() + ": " + s.items[i].items[1].String() })
	case dtype.KindVariant:
		if text, err := variant.AppendJSON(nil, []byte(s.items[0].data), []byte(s.items[1].data)); err == nil {
			return string(text)
		}
		return s.Storage().String()
	default:
		return s.Storage().String()
	}
}

func (s Scalar) join(opening, closing string, item func(int) string) string {
	parts := make([]string, len(s.items))
	for i := range parts {
		parts[i] = item(i)
	}
	return opening + strings.Join(parts, ", ") + closing
}

// AppendDecimal appends unscaled × 10^-scale in full, with no exponent.
func AppendDecimal(dst []byte, unscaled Int256, scale int) []byte {
	var buf [80]byte
	var digits []byte
	if small, ok := unscaled.Int64(); ok {
		digits = strconv.AppendInt(buf[:0], small, 10)
	} else {
		digits = unscaled.Big().Append(buf[:0], 10)
	}
	if digits[0] == '-' {
		dst, digits = append(dst, '-'), digits[1:]
	}
	whole := len(digits) - scale
	switch {
	case scale <= 0 && unscaled == Int256{}:
		return append(dst, '0')
	case scale <= 0:
		return append(append(dst, digits...), strings.Repeat("0", -scale)...)
	case whole <= 0:
		return append(append(append(dst, "0."...), strings.Repeat("0", -whole)...), digits...)
	default:
		return append(append(append(dst, digits[:whole]...), '.'), digits[whole:]...)
	}
}

// Rat returns the exact value of an integer or a decimal.
func (s Scalar) Rat() *big.Rat { return Decimal{s.word, s.dt.Scale()}.Rat() }

// Unscaled returns r in units of the last digit of dt, an integer or decimal dtype.
func Unscaled(dt dtype.DType, r *big.Rat) *big.Rat {
	return new(big.Rat).Mul(r, powerOfTen(dt.Scale()))
}

// FromRat returns r as a value of an integer or decimal dtype. It fails rather than round.
func FromRat(dt dtype.DType, r *big.Rat) (Scalar, error) {
	unscaled := Unscaled(dt, r)
	v, fits := Int256FromBig(unscaled.Num())
	if !fits || !unscaled.IsInt() {
		return Scalar{}, format.Invalidf("%s cannot hold %s exactly", dt, new(big.Float).SetRat(r).Text('g', -1))
	}
	return Exact(dt, v)
}

// ParseNumber reads a number such as "-1.5" or "2e-3" exactly.
func ParseNumber(text string) (*big.Rat, error) {
	// The limit is on the value, so that any number that is read can be read again once it is
	// written out in full. Those on the text keep 1e999999999 from taking minutes.
	const mostBits, longest, exponentDigits = 1 << 13, 1 << 14, 4
	_, exponent, _ := strings.Cut(strings.ToLower(text), "e")
	plain := strings.Trim(text, "+-.0123456789eE") == ""
	if plain && len(text) <= longest && len(strings.TrimLeft(exponent, "+-0")) <= exponentDigits {
		if r, ok := new(big.Rat).SetString(text); ok && max(r.Num().BitLen(), r.Denom().BitLen()) <= mostBits {
			return r, nil
		}
	}
	return nil, format.Invalidf("%.40q is not a number of a usable size", text)
}

// ParseDecimal reads text as a value of an integer or decimal dtype. It fails rather than round.
func ParseDecimal(dt dtype.DType, text string) (Scalar, error) {
	r, err := ParseNumber(text)
	if err != nil {
		return Scalar{}, err
	}
	return FromRat(dt, r)
}

func powerOfTen(n int) *big.Rat {
	r := new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(max(n, -n))), nil))
	if n < 0 {
		r.Inv(r)
	}
	return r
}
