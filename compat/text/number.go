package text

import (
	"bytes"
	"math"
	"strconv"
	"unicode"
)

// number is a numeral that has been taken apart. Its memory is reused from one to the next.
type number struct {
	// text is the numeral as package strconv reads it.
	text []byte
	// digits are the significant ones, and the value is 0.digits × 10^point.
	digits []byte
	point  int
	// scale is the places after the point that the numeral spells out.
	scale int
	// integer says that it has neither a decimal mark nor an exponent.
	integer bool
}

// plainNumber is a numeral of the usual kind, which is read without being copied: at most 15
// digits, so that a float64 keeps them, with no leading zero, and perhaps a minus and a point.
type plainNumber struct {
	unscaled     int64
	whole, scale int
	negative     bool
}

func parsePlain(s []byte) (n plainNumber, ok bool) {
	const mostDigits = 15
	if len(s) > 0 && s[0] == '-' {
		s, n.negative = s[1:], true
	}
	if len(s) == 0 || len(s) > mostDigits {
		return n, false
	}
	var unscaled int64
	whole := len(s)
	for i, c := range s {
		if c -= '0'; c <= 9 {
			unscaled = 10*unscaled + int64(c)
		} else if s[i] != '.' || whole < len(s) || i == 0 || i == len(s)-1 {
			return n, false
		} else {
			whole = i
		}
	}
	n.unscaled, n.whole, n.scale = unscaled, whole, max(len(s)-1-whole, 0)
	if s[0] != '0' {
		return n, true
	}
	n.whole--
	return n, n.whole == 0
}

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// float is the nearest one, since both sides of the division are exact.
func (n plainNumber) float() float64 {
	v := float64(n.unscaled) / powersOfTen[n.scale]
	return pick(n.negative, -v, v)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func countDigits(s []byte) (n int) {
	for n < len(s) && isDigit(s[n]) {
		n++
	}
	return n
}

// parse reads a numeral with the given decimal mark, a point or a comma. The other may group thousands.
func (n *number) parse(s []byte, mark byte) bool {
	n.text = n.text[:0]
	for _, sign := range []string{"-", "+", "−"} {
		if rest, ok := cutPrefix(s, sign); ok {
			if s = rest; sign != "+" {
				n.text = append(n.text, '-')
			}
			break
		}
	}
	start := len(n.text)
	s = n.takeWhole(s, mark)
	n.point, n.scale, n.integer = len(n.text)-start, 0, len(s) == 0
	n.digits = append(n.digits[:0], n.text[start:]...)
	if len(s) > 0 && s[0] == mark {
		n.scale = countDigits(s[1:])
		fraction := s[1:][:n.scale]
		n.text, n.digits, s = append(append(n.text, '.'), fraction...), append(n.digits, fraction...), s[1+n.scale:]
	}
	if len(n.digits) == 0 || len(s) > 0 && !n.takeExponent(s) {
		return false
	}
	zeros := len(n.digits) - len(bytes.TrimLeft(n.digits, "0"))
	n.digits, n.point = bytes.TrimRight(append(n.digits[:0], n.digits[zeros:]...), "0"), n.point-zeros
	return true
}

func cutPrefix(s []byte, prefix string) ([]byte, bool) {
	if len(s) < len(prefix) || string(s[:len(prefix)]) != prefix {
		return s, false
	}
	return s[len(prefix):], true
}

// takeWhole moves the digits before the decimal mark from s to the text.
func (n *number) takeWhole(s []byte, mark byte) []byte {
	const group = 3
	count := countDigits(s)
	n.text = append(n.text, s[:count]...)
	if count == len(s) || count == 0 || count > group || s[0] == '0' {
		return s[count:]
	}
	s, other := s[count:], ","
	if mark == ',' {
		other = "."
	}
	for _, separator := range []string{other, " ", "\u00a0", "\u202f", "'", "’"} {
		for rest, ok := cutPrefix(s, separator); ok && countDigits(rest) == group; rest, ok = cutPrefix(s, separator) {
			n.text, s = append(n.text, rest[:group]...), rest[group:]
		}
	}
	return s
}

func (n *number) takeExponent(s []byte) bool {
	const longest = len("e-308")
	if s[0] != 'e' && s[0] != 'E' || len(s) > longest {
		return false
	}
	exponent, err := strconv.Atoi(string(s[1:]))
	n.text, n.point, n.scale = append(n.text, s...), n.point+exponent, n.scale-exponent
	return err == nil
}

// fitsFloat reports whether a float64 keeps every digit of the number.
func (n *number) fitsFloat() bool {
	const sureDigits, sureExponent, mostDigits = 15, 300, 800
	if len(n.digits) == 0 || len(n.digits) <= sureDigits && max(n.point, -n.point) < sureExponent {
		return true
	}
	v, err := strconv.ParseFloat(string(n.text), 64)
	if err != nil || len(n.digits) > mostDigits {
		return false
	}
	// Programs print a float with the fewest digits that tell it apart, or with a fixed number.
	var room [32]byte
	for _, precision := range [...]int{-1, len(n.digits) - 1} {
		printed := strconv.AppendFloat(room[:0], math.Abs(v), 'e', precision, 64)
		first, rest := printed[0], printed[1:bytes.IndexByte(printed, 'e')]
		if first == n.digits[0] && bytes.Equal(bytes.TrimRight(bytes.TrimPrefix(rest, []byte(".")), "0"), n.digits[1:]) {
			return true
		}
	}
	return false
}

// fitsInt64 reports whether an integer is within the range of an int64.
func (n *number) fitsInt64() bool {
	const sureDigits = 18
	if n.point <= sureDigits {
		return true
	}
	_, err := strconv.ParseInt(string(n.text), 10, 64)
	return err == nil
}

// isIdentifier reports whether s would lose something as a number, as a postcode with a
// leading zero or a telephone number with a plus would.
func isIdentifier(s []byte) bool {
	const telephoneDigits = 8
	if s[0] == '+' && len(s) > telephoneDigits && countDigits(s[1:]) == len(s)-1 {
		return true
	}
	if s[0] == '+' || s[0] == '-' {
		s = s[1:]
	}
	return len(s) > 1 && s[0] == '0' && isDigit(s[1])
}

// hasUnit reports whether s is a numeral with a currency or percent sign.
func hasUnit(s []byte, scratch *number) bool {
	bare := bytes.TrimFunc(s, func(r rune) bool { return r == '%' || unicode.In(r, unicode.Sc, unicode.Zs) })
	return len(bare) < len(s) && (scratch.parse(bare, '.') || scratch.parse(bare, ','))
}

// isNonFinite reports whether s spells NaN or an infinity.
func isNonFinite(s []byte) bool {
	return isOneOf(s, "nan", "inf", "+inf", "-inf", "infinity", "+infinity", "-infinity")
}

// isOneOf ignores case.
func isOneOf(s []byte, words ...string) bool {
	for _, word := range words {
		if len(s) == len(word) && bytes.EqualFold(s, []byte(word)) {
			return true
		}
	}
	return false
}
