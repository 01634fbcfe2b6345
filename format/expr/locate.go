package expr

import (
	"cmp"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
)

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
	switch s := v.(type) {
	case number:
		v = s.exact
	case scalar.Scalar:
		if s.DType().SameValues(dt) {
			return at(innermost(s)), true, nil
		}
		if v, ok = untyped(s); !ok || s.DType().HasStorage() && !dt.HasStorage() {
			return p, false, nil
		}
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
	if text, ok := v.(string); ok {
		return locateText(text, dt)
	}
	literal, isLiteral := v.(Literal)
	reader, reads := dt.Ext().(LiteralReader)
	if isLiteral && !reads && strings.EqualFold(literal.Keyword, ownKeyword(dt)) {
		return locateText(literal.Text, dt)
	}
	if !isLiteral || !reads {
		return position{}, false, nil
	}
	stored, err := reader.Literal(strings.ToUpper(literal.Keyword), literal.Text)
	if stored = normalize(stored); err != nil || stored == nil {
		return position{}, false, err
	}
	return locate(stored, dt.Storage())
}

// ownKeyword returns the name of an extension type without its parameters.
func ownKeyword(dt dtype.DType) string {
	name := dt.Ext().String()
	return name[:identifierLen(name)]
}

// locateText reads quoted text as an extension type would. As a literal it may lie between two values.
func locateText(text string, dt dtype.DType) (p position, ok bool, err error) {
	if _, reads := dt.Ext().(LiteralReader); reads {
		for _, keyword := range []string{ownKeyword(dt), "TIMESTAMP", "INTERVAL"} {
			p, ok, literalErr := locateInStorage(Literal{keyword, text}, dt)
			if ok && literalErr == nil {
				return p, true, nil
			}
			err = cmp.Or(err, literalErr)
		}
	}
	s, parseErr := scalar.UTF8(text)
	if _, parses := dt.Ext().(scalar.Parser); parses {
		s, parseErr = scalar.Parse(dt, text)
	} else if _, casts := dt.Ext().(compute.Caster); casts && parseErr == nil {
		s, parseErr = compute.CastScalar(newExec(), s, dt)
	} else if dt.Storage().Kind() != dtype.KindUTF8 {
		return p, false, err
	}
	return at(innermost(s)), parseErr == nil, parseErr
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
	exact, computed := exactValue(v)
	lost := exact != nil && (math.IsInf(nearest.Float(), 0) || nearest.Float() == 0 && exact.Sign() != 0)
	if !lost && (!computed || nearest.Float() == f) {
		return at(nearest), true
	}
	// A literal that is too large or too small for the type lies beside infinity or zero, and is neither.
	inner := scalar.Float(dt, math.Copysign(nearest.Float(), float64(exact.Sign()))).Bits()
	if math.IsInf(nearest.Float(), 0) || math.Abs(nearest.Float()) > math.Abs(f) {
		inner--
	}
	outer := inner + 1
	if exact.Sign() < 0 {
		inner, outer = outer, inner
	}
	return position{below: scalar.FromBits(dt, inner), above: scalar.FromBits(dt, outer)}, true
}

// exactValue returns a literal's value if that is finite, and whether it must not be rounded.
func exactValue(v any) (exact *big.Rat, computed bool) {
	if f, ok := v.(floatLiteral); ok {
		return new(big.Rat).SetFloat64(f.value), f.computed
	}
	return exactNumber(v), false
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
