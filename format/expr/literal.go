package expr

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
)

// Literal is a value that is written as a keyword and text, as in DATE '2024-01-31'. It
// takes the type of the column that it is compared with.
type Literal struct{ Keyword, Text string }

// LiteralReader is an extension type whose values a filter can spell.
type LiteralReader interface {
	dtype.ExtType
	// Literal returns a literal in terms of the storage, as any value that a [Column] can
	// be compared with. A *big.Rat may lie between two stored values, or beyond them all.
	// The keyword is in upper case.
	Literal(keyword, text string) (any, error)
}

// normalize reduces a Go value to nil, a bool, a *big.Rat, a floatLiteral, a float64 that is not finite,
// a string, a []byte, a Literal or a scalar.
func normalize(v any) (any, error) {
	switch v := v.(type) {
	case nil, Column, Literal, []byte, floatLiteral:
		return v, nil
	case *big.Rat:
		if v != nil {
			return v, nil
		}
	case *big.Int:
		if v != nil {
			return new(big.Rat).SetInt(v), nil
		}
	case scalar.Scalar:
		if !v.IsNull() {
			return v, nil
		}
		return nil, nil
	case time.Time:
		return Literal{"TIMESTAMP", v.UTC().Format("2006-01-02 15:04:05.999999999")}, nil
	case time.Duration:
		return Literal{"INTERVAL", v.String()}, nil
	case [16]byte:
		return Literal{"UUID", fmt.Sprintf("%x-%x-%x-%x-%x", v[:4], v[4:6], v[6:8], v[8:10], v[10:])}, nil
	}
	switch r := reflect.ValueOf(v); {
	case r.CanInt():
		return new(big.Rat).SetInt64(r.Int()), nil
	case r.CanUint():
		return new(big.Rat).SetUint64(r.Uint()), nil
	case r.CanFloat() && (math.IsNaN(r.Float()) || math.IsInf(r.Float(), 0)):
		return r.Float(), nil
	case r.CanFloat():
		return floatLiteral{r.Float(), r.Type().Bits()}, nil
	case r.Kind() == reflect.String:
		return r.String(), nil
	case r.Kind() == reflect.Bool:
		return r.Bool(), nil
	}
	return nil, format.Invalidf("a filter cannot compare with a Go %T", v)
}

// floatLiteral is a finite Go float.
type floatLiteral struct {
	value float64
	bits  int
}

// rat returns the number that the programmer wrote: 0.05, and not the float nearest to it.
func (f floatLiteral) rat() *big.Rat {
	r := new(big.Rat).SetFloat64(f.value)
	if !r.IsInt() {
		r.SetString(strconv.FormatFloat(f.value, 'e', -1, f.bits))
	}
	return r
}

func operandText(operand any) string {
	v, err := normalize(operand)
	if err != nil {
		return fmt.Sprint(operand)
	}
	switch v := v.(type) {
	case nil:
		return "NULL"
	case bool:
		return strings.ToUpper(strconv.FormatBool(v))
	case *big.Rat:
		if digits, exact := v.FloatPrec(); exact {
			return v.FloatString(digits)
		}
		return v.RatString()
	case floatLiteral:
		return operandText(v.rat())
	case float64:
		return operandText(strconv.FormatFloat(v, 'g', -1, 64))
	case string:
		return "'" + strings.ReplaceAll(v, "'", "''") + "'"
	case []byte:
		return "X'" + hex.EncodeToString(v) + "'"
	case Literal:
		return v.Keyword + " " + operandText(v.Text)
	default:
		return fmt.Sprint(v)
	}
}

// describe names a normalized literal's type and value for a message.
func describe(v any) string {
	kind := "the literal"
	switch v := v.(type) {
	case bool:
		kind = "the bool"
	case *big.Rat:
		if kind = "the number"; v.IsInt() {
			kind = "the integer (i64)"
		}
	case floatLiteral, float64:
		kind = "the number"
	case string:
		kind = "the text (utf8)"
	case []byte:
		kind = "the binary"
	case scalar.Scalar:
		kind = "the " + v.DType().String()
	}
	return fmt.Sprintf("%s %.60s", kind, operandText(v))
}

// position is where a literal falls among the values of a dtype: on one, or between two.
// Below and above are the nearest values that are at most and at least the literal,
// each null if there is none.
type position struct {
	below, above scalar.Scalar
	exact        bool
}

func at(s scalar.Scalar) position { return position{s, s, true} }

// locate places a normalized literal, not nil, among the values of the innermost storage of dt.
// It returns false if the two cannot be compared.
func locate(v any, dt dtype.DType) (p position, ok bool, err error) {
	if s, isScalar := v.(scalar.Scalar); isScalar && s.DType().SameValues(dt) {
		for s.DType().HasStorage() {
			s = s.Storage()
		}
		return at(s), true, nil
	}
	switch {
	case dt.Kind() == dtype.KindExtension:
		return locateInStorage(v, dt)
	case dt.IsFloat():
		p, ok = locateFloat(v, dt)
		return p, ok, nil
	case dt.Width() > 0:
		p, ok = locateExact(v, dt)
		return p, ok, nil
	}
	return locatePlain(v, dt)
}

func locateInStorage(v any, dt dtype.DType) (position, bool, error) {
	literal, isLiteral := v.(Literal)
	reader, reads := dt.Ext().(LiteralReader)
	if !isLiteral || !reads {
		return position{}, false, nil
	}
	stored, err := reader.Literal(strings.ToUpper(literal.Keyword), literal.Text)
	if err == nil {
		stored, err = normalize(stored)
	}
	if err != nil || stored == nil {
		return position{}, false, err
	}
	return locate(stored, dt.Storage())
}

func locateFloat(v any, dt dtype.DType) (position, bool) {
	var f float64
	switch v := v.(type) {
	case float64:
		f = v
	case floatLiteral:
		f = v.value
	case *big.Rat:
		if f, _ = v.Float64(); dt.PType() == dtype.F32 {
			narrow, _ := v.Float32()
			f = float64(narrow)
		}
	case string: // as SQL spells NaN and the infinities
		var err error
		if f, err = strconv.ParseFloat(v, 64); err != nil || !math.IsNaN(f) && !math.IsInf(f, 0) {
			return position{}, false
		}
	default:
		return position{}, false
	}
	nearest := scalar.Float(dt, f)
	sign, finite := signOf(v)
	if !finite || !math.IsInf(nearest.Float(), 0) && (nearest.Float() != 0 || sign == 0) {
		return at(nearest), true
	}
	// The literal is too large or too small for the type: it lies beside infinity or zero, and is neither.
	inner, outer := nearest.Bits()-1, nearest.Bits()
	if nearest.Float() == 0 {
		inner = scalar.Float(dt, math.Copysign(0, float64(sign))).Bits()
		outer = inner + 1
	}
	if sign < 0 {
		inner, outer = outer, inner
	}
	return position{below: scalar.FromBits(dt, inner), above: scalar.FromBits(dt, outer)}, true
}

// signOf returns the sign of a literal that is a finite number.
func signOf(v any) (sign int, finite bool) {
	switch v := v.(type) {
	case floatLiteral:
		return cmp.Compare(v.value, 0), true
	case *big.Rat:
		return v.Sign(), true
	}
	return 0, false
}

func locateExact(v any, dt dtype.DType) (position, bool) {
	lo, hi := scalar.Bounds(dt)
	value := func(n scalar.Int256) scalar.Scalar {
		s, _ := scalar.Exact(dt, n)
		return s
	}
	var r *big.Rat
	switch v := v.(type) {
	case *big.Rat:
		r = v
	case floatLiteral:
		r = v.rat()
	case float64:
		if v < 0 {
			return position{above: value(lo)}, true
		}
		return position{below: value(hi)}, true
	default:
		return position{}, false
	}
	switch r = scalar.Unscaled(dt, r); {
	case r.Cmp(new(big.Rat).SetInt(lo.Big())) < 0:
		return position{above: value(lo)}, true
	case r.Cmp(new(big.Rat).SetInt(hi.Big())) > 0:
		return position{below: value(hi)}, true
	}
	floor, _ := scalar.Int256FromBig(new(big.Int).Div(r.Num(), r.Denom()))
	if r.IsInt() {
		return at(value(floor)), true
	}
	return position{below: value(floor), above: value(floor.Add(scalar.Int256{1}))}, true
}

func locatePlain(v any, dt dtype.DType) (position, bool, error) {
	switch v := v.(type) {
	case bool:
		return at(scalar.Bool(v)), dt.Kind() == dtype.KindBool, nil
	case string:
		if dt.Kind() != dtype.KindUTF8 {
			return locatePlain([]byte(v), dt)
		}
		s, err := scalar.UTF8(v)
		return at(s), true, err
	case []byte:
		if dt.Kind() != dtype.KindFixedSizeList || dt.ListSize() != len(v) || !dt.Elem().SameValues(dtype.U8.DType()) {
			return at(scalar.Binary(v)), dt.Kind() == dtype.KindBinary, nil
		}
		items := make([]scalar.Scalar, len(v))
		for i, b := range v {
			items[i] = scalar.Of(b)
		}
		s, err := scalar.Composite(dt, items...)
		return at(s), true, err
	}
	return position{}, false, nil
}
