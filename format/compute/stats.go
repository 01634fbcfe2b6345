package compute

import (
	"strings"
	"unicode/utf8"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
)

// Unknown stands for a count in [Stats] that was not recorded.
const Unknown = -1

// Stats summarises some rows of one column.
type Stats struct {
	Rows int64
	// Nulls and NaNs count such rows, or are [Unknown].
	Nulls, NaNs int64
	// Min and Max bound the values that are neither null nor NaN. Each is null if
	// it is unknown, or there is no such value.
	Min, Max scalar.Scalar
	// MinExact and MaxExact say that the bound is itself one of the values.
	MinExact, MaxExact bool
	// Sum is as [Sum] gives it, or null if it is unknown.
	Sum scalar.Scalar
}

// UnknownStats returns the statistics that say nothing of that many rows.
func UnknownStats(rows int64) Stats { return Stats{Rows: rows, Nulls: Unknown, NaNs: Unknown} }

// HasBounds reports whether [Summarize] finds a minimum and maximum for dt: an ordered
// type whose values, or storage, are not nested or are a fixed number of bytes.
func HasBounds(dt dtype.DType) bool {
	storage := dt.Storage()
	if storage.Kind() == dtype.KindFixedSizeList {
		return dt.Ordered() && dt.HasStorage() && storage.Elem().Equal(dtype.U8.DType())
	}
	return dt.Ordered() && (storage.Width() > 0 || storage.IsBytes() || storage.Kind() == dtype.KindBool)
}

// Summarize returns the statistics of a, without the sum.
func Summarize(x *array.Exec, a array.Array) (Stats, error) {
	s := Stats{Rows: int64(a.Len()), MinExact: true, MaxExact: true}
	v, err := array.DecodeValidity(x, a, array.All(a))
	if s.Nulls = int64(v.NullCount()); err != nil || !HasBounds(a.DType()) {
		return s, err
	}
	if !a.DType().IsFloat() {
		if a.DType().Storage().IsFloat() {
			s.NaNs = Unknown
		}
		s.Min, s.Max, err = MinMax(x, a)
		return s, err
	}
	floats, err := array.As[array.Fixed](x, a, array.All(a))
	if err != nil {
		return s, err
	}
	lo, hi, nans, err := floatExtremes(x, floats)
	s.Min, s.Max, s.NaNs = lo, hi, int64(nans)
	return s, err
}

// Merge returns the statistics of the rows of both, without the sum. Both came from [Summarize].
func (s Stats) Merge(o Stats) Stats {
	count := func(a, b int64) int64 {
		if a == Unknown || b == Unknown {
			return Unknown
		}
		return a + b
	}
	return Stats{
		Rows: s.Rows + o.Rows, Nulls: count(s.Nulls, o.Nulls), NaNs: count(s.NaNs, o.NaNs),
		Min: lesser(s.Min, o.Min), Max: greater(s.Max, o.Max), MinExact: true, MaxExact: true,
	}
}

// Truncate returns s with bounds of text and binary cut to limit bytes. The maximum
// is rounded up, and becomes unknown if no short value is above it.
func (s Stats) Truncate(limit int) Stats {
	if dt := s.Min.DType(); dt.Storage().IsBytes() && len(s.Min.Text()) > limit {
		s.Min, s.MinExact = bound(dt, cut(dt, s.Min.Text(), limit)), false
	}
	if dt := s.Max.DType(); dt.Storage().IsBytes() && len(s.Max.Text()) > limit {
		above := roundUp(dt, cut(dt, s.Max.Text(), limit))
		if s.Max, s.MaxExact = bound(dt, above), false; above == "" {
			s.Max = scalar.Null(dt)
		}
	}
	return s
}

func cut(dt dtype.DType, text string, limit int) string {
	for dt.Storage().Kind() == dtype.KindUTF8 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return strings.Clone(text[:limit])
}

// roundUp returns a string that is above all with the given prefix and no longer, or "" if there is none.
func roundUp(dt dtype.DType, prefix string) string {
	for prefix != "" {
		last, size := utf8.DecodeLastRuneInString(prefix)
		next := string(last + 1)
		ok := utf8.RuneLen(last+1) == size
		if dt.Storage().Kind() == dtype.KindBinary {
			b := prefix[len(prefix)-1]
			size, next, ok = 1, string([]byte{b + 1}), b < 0xff
		}
		if prefix = prefix[:len(prefix)-size]; ok {
			return prefix + next
		}
	}
	return ""
}

// bound returns text as a value of dt, or a null if the type does not admit it.
func bound(dt dtype.DType, text string) scalar.Scalar {
	s := scalar.Binary([]byte(text))
	var err error
	if dt.Storage().Kind() == dtype.KindUTF8 {
		s, err = scalar.UTF8(text)
	}
	if err == nil {
		s, err = retype(s, dt.AsNullable())
	}
	if err != nil {
		return scalar.Null(dt)
	}
	return s
}
