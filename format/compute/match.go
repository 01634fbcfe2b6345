package compute

import (
	"fmt"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
)

// Match returns a bit for each chosen row of a, set where the value is not null and
// satisfies p. It tests an extension type's storage and does not ask what the
// type claims: package expr does that when it binds a filter.
func Match(x *array.Exec, a array.Array, rows array.Rows, p *array.Predicate) (array.Bitmap, error) {
	if start, end := rows.Bounds(); start < 0 || end > a.Len() {
		return array.Bitmap{}, format.Invalidf("rows %d to %d are outside an array of %d", start, end, a.Len())
	}
	if rows.Len() == 0 {
		return array.Bitmap{}, nil
	}
	switch a := a.(type) {
	case *array.Selection:
		return Match(x, a.Child(), a.Rows().Pick(rows), p)
	case *array.Widen:
		return Match(x, a.Child(), rows, p)
	case *array.Wrapper:
		return Match(x, a.Storage(), rows, p)
	case *array.Masked:
		return matchMasked(x, a, rows, p)
	case *builder.Chunked:
		return matchChunks(x, a, rows, p)
	case array.Matcher:
		matches, ok, err := a.Match(x, rows, p)
		if err == nil && ok && matches.Len() != rows.Len() {
			err = fmt.Errorf("%w: encoding %s matched %d rows of %d", format.ErrPlugin, a.Encoding(), matches.Len(), rows.Len())
		}
		if ok || err != nil {
			return matches, format.Stored(err)
		}
	}
	if _, streams := a.(array.IntoDecoder); !array.IsCanonical(a) && (!streams || a.DType().Width() == 0) {
		// The next step may be an encoding that has a fast path.
		simpler, err := array.Step(x, a, rows)
		if err != nil {
			return array.Bitmap{}, err
		}
		if w, narrow := simpler.(*array.Widen); narrow {
			return Match(x, w, array.All(w), p)
		}
		if a, err = array.Canonicalize(x, simpler, array.All(simpler)); err != nil {
			return array.Bitmap{}, err
		}
		return Match(x, a, array.All(a), p)
	}
	return matchValues(x, a, rows, p)
}

func matchMasked(x *array.Exec, a *array.Masked, rows array.Rows, p *array.Predicate) (array.Bitmap, error) {
	matches, err := Match(x, a.Child(), rows, p)
	if err != nil {
		return matches, err
	}
	v, err := array.ValidityFrom(x, a.Valid(), rows)
	return v.Mask(matches), err
}

func matchChunks(x *array.Exec, a *builder.Chunked, rows array.Rows, p *array.Predicate) (array.Bitmap, error) {
	out, err := array.NewBitmap(x, rows.Len())
	if err != nil {
		return out, err
	}
	at := 0
	for chunk, part := range a.Split(rows) {
		matches, err := Match(x, chunk, part, p)
		if err != nil {
			return out, err
		}
		out.Copy(at, matches)
		at += part.Len()
	}
	return out, nil
}

// matchValues is the general path, for a canonical array or one that streams its values.
func matchValues(x *array.Exec, a array.Array, rows array.Rows, p *array.Predicate) (array.Bitmap, error) {
	out, err := array.NewBitmap(x, rows.Len())
	if err != nil {
		return out, err
	}
	if a.DType().Width() > 0 {
		return matchNumbers(x, out, a, rows, p)
	}
	c, err := array.Canonicalize(x, a, rows)
	if err != nil {
		return out, err
	}
	switch c := c.(type) {
	case *array.Bool:
		if p.Test(scalar.Bool(true)) {
			out = out.Or(c.Bits())
		}
		if p.Test(scalar.Bool(false)) {
			out = out.Or(c.Bits().Not())
		}
		return c.Validity().Mask(out), nil
	case *array.Bytes:
		matchBytes(out, c, p)
		return c.Validity().Mask(out), nil
	case *array.Null:
		return out, nil
	}
	if w, ok := c.(*array.Wrapper); ok {
		return Match(x, w.Storage(), array.All(w), p)
	}
	return matchKeys(x, out, c, p)
}

// MatchNone returns the answer for rows in which no value lies inside p's interval
// or set: none matches, or, if p is negated, all that are not null. It is for an
// [array.Matcher] that can rule a predicate out.
func MatchNone(x *array.Exec, a array.Array, rows array.Rows, p *array.Predicate) (array.Bitmap, error) {
	return matchUniform(x, a, rows, p.Negated())
}

func matchUniform(x *array.Exec, a array.Array, rows array.Rows, all bool) (array.Bitmap, error) {
	out, err := array.NewBitmap(x, rows.Len())
	if err != nil || !all {
		return out, err
	}
	out.Fill(0, out.Len(), true)
	v, err := array.DecodeValidity(x, a, rows)
	return v.Mask(out), err
}

// Compare returns -1, 0 or +1 for each pair of rows of two arrays, as [scalar.Compare]
// orders them, and a null where either is null. The arrays have one length, and
// [dtype.DType.Equatable] dtypes that are both numbers or have a [Common] one. Numbers compare by
// value, except that a decimal equals the float nearest to it. If the dtype has no order, only
// whether a result is zero has meaning.
func Compare(x *array.Exec, a, b array.Array) (array.Fixed, error) {
	if !Comparable(a.DType(), b.DType()) || a.Len() != b.Len() {
		return nil, format.Invalidf("cannot compare %d values of %s with %d of %s", a.Len(), a.DType(), b.Len(), b.DType())
	}
	order, err := x.Alloc(a.Len(), 1)
	if err != nil {
		return nil, err
	}
	v, err := compareUnlike(x, order, a, b)
	if err != nil {
		return nil, err
	}
	return array.NewFixed(dtype.I8.DType().AsNullable(), order, v)
}
