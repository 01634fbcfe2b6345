package function

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/plugins/exttype/temporal"
)

func toText(x *array.Exec, a array.Array, to dtype.DType) (array.Array, error) {
	if _, prints := a.DType().Ext().(scalar.Formatter); !prints && isText(a.DType().Storage()) {
		return storageOf(x, a)
	}
	if _, casts := a.DType().Ext().(compute.Caster); casts {
		if cast, err := compute.Cast(x, a, to); err == nil {
			return cast, nil
		}
	}
	values, err := array.Scalars(x, a)
	if err != nil {
		return nil, err
	}
	calendar := isCalendar(a.DType())
	return texts(x, len(values), func(dst []byte, row int) []byte {
		switch v := values[row]; {
		case v.DType().IsFloat():
			return appendFloat(dst, v.Float(), max(32, 8*v.DType().Width()))
		case calendar:
			return append(dst, sqlTime.Replace(v.String())...)
		default:
			return append(dst, v.String()...)
		}
	})
}

var sqlTime = strings.NewReplacer("T", " ", "Z", "+00")

// appendFloat writes the fewest digits that read back, with a point or an exponent.
func appendFloat(dst []byte, f float64, bits int) []byte {
	switch magnitude := math.Abs(f); {
	case math.IsNaN(f):
		return append(dst, "nan"...)
	case math.IsInf(f, 0):
		return append(dst, strings.TrimPrefix(strings.ToLower(fmt.Sprint(f)), "+")...)
	case magnitude >= 1e16 || magnitude < 1e-4 && f != 0:
		return strconv.AppendFloat(dst, f, 'e', -1, bits)
	case f == math.Trunc(f):
		return append(strconv.AppendFloat(dst, f, 'f', -1, bits), ".0"...)
	}
	return strconv.AppendFloat(dst, f, 'f', -1, bits)
}

func fromText(x *array.Exec, a array.Array, to dtype.DType) (array.Array, error) {
	values, err := whole[*array.Bytes](x, a)
	if err != nil {
		return nil, err
	}
	out := builder.New(x, to)
	for row := range a.Len() {
		v, err := parse(string(values.At(row)), to)
		if err == nil {
			err = out.AppendScalar(v, 1)
		}
		if err != nil {
			return nil, format.Invalidf("cannot cast %.60q to %s: %w", values.At(row), to, err)
		}
	}
	return out.Finish()
}

var boolTexts = map[string]bool{"true": true, "t": true, "yes": true, "y": true, "1": true, "false": false, "f": false, "no": false, "n": false, "0": false}

func parse(text string, to dtype.DType) (scalar.Scalar, error) {
	trimmed := strings.TrimSpace(text)
	switch t, _ := temporal.Of(to); {
	case t.ID() == temporal.DateID: // any time of day is cut off
		day, _, _ := strings.Cut(strings.Replace(trimmed, "T", " ", 1), " ")
		return scalar.Parse(to, day)
	case to.HasStorage():
		return scalar.Parse(to, text)
	case to.Kind() == dtype.KindBool:
		if v, ok := boolTexts[strings.ToLower(trimmed)]; ok {
			return scalar.Bool(v), nil
		}
		return scalar.Scalar{}, errors.New("it is neither true nor false")
	case to.IsFloat():
		f, err := strconv.ParseFloat(trimmed, max(32, 8*to.Width()))
		return scalar.Float(to, f), errors.Unwrap(err)
	}
	if v, err := strconv.ParseInt(trimmed, 10, 64); err == nil && to.Scale() == 0 {
		return scalar.Exact(to, scalar.Int256Of(v))
	}
	r, err := scalar.ParseNumber(trimmed)
	if err != nil {
		return scalar.Scalar{}, errors.New("it is not a number")
	}
	v, fits := scalar.Int256FromBig(nearest(scalar.Unscaled(to, r)))
	if !fits {
		return scalar.Scalar{}, errors.New("it is out of range")
	}
	return scalar.Exact(to, v)
}

// nearest returns the integer nearest to r, taking a half away from zero.
func nearest(r *big.Rat) *big.Int {
	shifted := new(big.Rat).Add(r, big.NewRat(int64(r.Sign()), 2))
	return new(big.Int).Quo(shifted.Num(), shifted.Denom())
}
