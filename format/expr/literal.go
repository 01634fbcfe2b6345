package expr

import (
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

// number is a number as it was spelled, which says what type it has on its own.
type number struct {
	exact *big.Rat
	text  string
}

// floatLiteral is a finite Go float.
type floatLiteral struct {
	value float64
	bits  int
	// computed says that the value is meant exactly, and not as the nearest to what someone wrote.
	computed bool
}

// goValue is a Go value that only a column's type can make sense of.
type goValue struct{ value any }

// normalize reduces an operand to a Column, an Expr, nil, a bool, a number, a *big.Rat, a floatLiteral,
// a float64 that is not finite, a string, a []byte, a Literal, a scalar or a goValue.
func normalize(v any) any {
	switch v := v.(type) {
	case nil, Column, Expr, Literal, []byte, number, floatLiteral, goValue:
		return v
	case *big.Rat:
		if v != nil {
			return v
		}
	case *big.Int:
		if v != nil {
			return new(big.Rat).SetInt(v)
		}
	case scalar.Decimal:
		return v.Rat()
	case scalar.Scalar:
		if !v.IsNull() {
			return v
		}
		return nil
	case time.Time:
		return Literal{"TIMESTAMP", v.UTC().Format("2006-01-02 15:04:05.999999999")}
	case time.Duration:
		return Literal{"INTERVAL", v.String()}
	}
	return normalizeKind(reflect.ValueOf(v))
}

func normalizeKind(r reflect.Value) any {
	const uuidLen = 16
	switch {
	case r.CanInt():
		return new(big.Rat).SetInt64(r.Int())
	case r.CanUint():
		return new(big.Rat).SetUint64(r.Uint())
	case r.CanFloat() && (math.IsNaN(r.Float()) || math.IsInf(r.Float(), 0)):
		return r.Float()
	case r.CanFloat():
		return floatLiteral{value: r.Float(), bits: r.Type().Bits()}
	case r.Kind() == reflect.String:
		return r.String()
	case r.Kind() == reflect.Bool:
		return r.Bool()
	case r.Kind() == reflect.Array && isByteArray(r) && r.Len() == uuidLen:
		v := bytesOf(r)
		return Literal{"UUID", fmt.Sprintf("%x-%x-%x-%x-%x", v[:4], v[4:6], v[6:8], v[8:10], v[10:])}
	case r.Kind() == reflect.Array && isByteArray(r):
		return bytesOf(r)
	}
	return goValue{r.Interface()}
}

// rat returns the number that the programmer wrote: 0.05, and not the float nearest to it.
func (f floatLiteral) rat() *big.Rat {
	r := new(big.Rat).SetFloat64(f.value)
	if !r.IsInt() {
		r.SetString(strconv.FormatFloat(f.value, 'e', -1, f.bits))
	}
	return r
}

// untyped returns a scalar as a literal that can meet a column of another dtype.
func untyped(s scalar.Scalar) (any, bool) {
	switch dt := s.DType(); {
	case dt.IsFloat() && (math.IsNaN(s.Float()) || math.IsInf(s.Float(), 0)):
		return s.Float(), true
	case dt.IsFloat():
		return floatLiteral{s.Float(), max(32, 8*dt.Width()), true}, true
	case dt.Width() > 0:
		return s.Rat(), true
	case dt.Kind() == dtype.KindBool:
		return s.Bool(), true
	case dt.Kind() == dtype.KindUTF8:
		return s.Text(), true
	case dt.Kind() == dtype.KindBinary:
		return []byte(s.Text()), true
	}
	_, prints := s.DType().Ext().(scalar.Formatter)
	return s.String(), prints
}

// typed returns a normalized literal, other than a Literal, as a value of the type that it has on its own.
func typed(literal any) (scalar.Scalar, error) {
	switch v := literal.(type) {
	case nil:
		return scalar.Scalar{}, nil
	case scalar.Scalar:
		return v, nil
	case bool:
		return scalar.Bool(v), nil
	case string:
		return scalar.UTF8(v)
	case []byte:
		return scalar.Binary(v), nil
	case float64:
		return scalar.Of(v), nil
	case floatLiteral:
		if v.bits == 32 {
			return scalar.Of(float32(v.value)), nil
		}
		return scalar.Of(v.value), nil
	case *big.Rat:
		scale, exact := v.FloatPrec()
		return typedNumber(v, scale, exact), nil
	case number:
		_, fraction, _ := strings.Cut(v.text, ".")
		return typedNumber(v.exact, len(fraction), !strings.ContainsAny(v.text, "eE")), nil
	}
	return scalar.Scalar{}, format.Invalidf("%s has no type until it is compared with a column", describe(literal))
}

// typedNumber returns an exact number as an i32, an i64 or a decimal, and any other as an f64.
func typedNumber(r *big.Rat, scale int, exact bool) scalar.Scalar {
	if v := r.Num().Int64(); exact && scale == 0 && r.Num().IsInt64() {
		if v == int64(int32(v)) {
			return scalar.Of(int32(v))
		}
		return scalar.Of(v)
	}
	whole := new(big.Int).Quo(r.Num(), r.Denom())
	if dt, err := dtype.Decimal(len(whole.Abs(whole).String())+scale, scale); exact && err == nil {
		if s, err := scalar.FromRat(dt, r); err == nil {
			return s
		}
	}
	f, _ := r.Float64()
	return scalar.Of(f)
}
