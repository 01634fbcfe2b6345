package text

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"math"
	"strconv"
	"time"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/plugins/exttype/temporal"
)

// filler appends to a builder the value that some text spells, and reports whether there is one.
type filler func(s []byte) bool

// newFiller returns the filler of a builder whose values are not nested, or else nil.
func newFiller(b builder.Builder, sp spelling) filler {
	switch b := b.(type) {
	case *builder.Bool:
		return func(s []byte) bool {
			v := isOneOf(s, "true", "t", "yes", "1")
			b.Append(v)
			return v || isOneOf(s, "false", "f", "no", "0")
		}
	case *builder.Bytes:
		return fillBytes(b)
	case *builder.Wrapper:
		return fillExtension(b, sp)
	}
	if !isNumeric(b.DType()) {
		return nil
	}
	var n number
	store := storeNumber(b)
	quick := newPlainFiller(b, sp)
	return func(s []byte) bool {
		if plain, ok := parsePlain(s); ok && quick.append(plain) {
			return true
		}
		if n.parse(s, sp.mark) {
			return store(n.text)
		}
		return b.DType().IsFloat() && isNonFinite(s) && store(s)
	}
}

// plainFiller appends plain numbers to a column of one of the types that are inferred.
type plainFiller struct {
	ints     *builder.Primitive[int64]
	doubles  *builder.Primitive[float64]
	hasPoint bool
}

func newPlainFiller(b builder.Builder, sp spelling) (f plainFiller) {
	f.ints, _ = b.(*builder.Primitive[int64])
	f.doubles, _ = b.(*builder.Primitive[float64])
	f.hasPoint = sp.mark == '.'
	return f
}

// append may decline.
func (f *plainFiller) append(n plainNumber) bool {
	switch {
	case f.ints != nil && n.scale == 0:
		f.ints.Append(pick(n.negative, -n.unscaled, n.unscaled))
	case f.doubles != nil && (n.scale == 0 || f.hasPoint):
		f.doubles.Append(n.float())
	default:
		return false
	}
	return true
}

func fillBytes(b *builder.Bytes) filler {
	if b.DType().Kind() == dtype.KindUTF8 {
		return func(s []byte) bool {
			b.Append(s)
			return true
		}
	}
	return func(s []byte) bool {
		digits, ok := cutPrefix(s, "0x")
		value, err := hex.AppendDecode(nil, digits)
		b.Append(value)
		return ok && err == nil
	}
}

// storeNumber returns the filler of numerals in their plain spelling.
func storeNumber(b builder.Builder) filler {
	dt := b.DType()
	if dt.IsFloat() {
		return storeFloat(b)
	}
	exactly := func(s []byte) bool {
		v, err := scalar.ParseDecimal(dt, string(s))
		return err == nil && b.AppendScalar(v, 1) == nil
	}
	ints, ok := b.(*builder.Primitive[int64])
	if !ok {
		return func(s []byte) bool { return storeSmall(b, s) || exactly(s) }
	}
	return func(s []byte) bool {
		v, err := strconv.ParseInt(string(s), 10, 64)
		if err != nil {
			return exactly(s)
		}
		ints.Append(v)
		return true
	}
}

// storeSmall appends a numeral that has just the places of its type, and is short enough to need no big number.
func storeSmall(b builder.Builder, s []byte) bool {
	whole, fraction, _ := bytes.Cut(s, []byte{'.'})
	if len(fraction) != b.DType().Scale() {
		return false
	}
	unscaled, err := strconv.ParseInt(string(whole)+string(fraction), 10, 64)
	if err != nil {
		return false
	}
	v, err := scalar.Exact(b.DType(), scalar.Int256Of(unscaled))
	return err == nil && b.AppendScalar(v, 1) == nil
}

func storeFloat(b builder.Builder) filler {
	doubles, isDouble := b.(*builder.Primitive[float64])
	return func(s []byte) bool {
		v, err := strconv.ParseFloat(string(s), pick(isDouble, 64, 32))
		if isDouble {
			doubles.Append(v)
			return err == nil
		}
		nearest := scalar.Float(b.DType(), v)
		return err == nil && math.IsInf(nearest.Float(), 0) == math.IsInf(v, 0) && b.AppendScalar(nearest, 1) == nil
	}
}

func fillExtension(b *builder.Wrapper, sp spelling) filler {
	dt := b.DType()
	if t, ok := temporal.Of(dt); ok {
		return fillTemporal(b.Storage(), t, sp.order)
	}
	if documents, ok := b.Storage().(*builder.Bytes); ok && isJSON(dt) {
		return func(s []byte) bool {
			documents.Append(s)
			return json.Valid(s)
		}
	}
	if _, parses := dt.Ext().(scalar.Parser); parses {
		return func(s []byte) bool {
			value, err := scalar.Parse(dt, string(s))
			return err == nil && b.AppendScalar(value, 1) == nil
		}
	}
	// A type with no text form of its own prints as its storage.
	if _, prints := dt.Ext().(scalar.Formatter); prints || dt.Kind() != dtype.KindExtension {
		return nil
	}
	return newFiller(b.Storage(), sp)
}

func fillTemporal(counts builder.Builder, t temporal.Type, order DateOrder) filler {
	wide, isWide := counts.(*builder.Primitive[int64])
	narrow, _ := counts.(*builder.Primitive[int32])
	return func(s []byte) bool {
		count, err := parseCount(t, s, order)
		if isWide {
			wide.Append(count)
		} else {
			narrow.Append(int32(count))
		}
		return err == nil
	}
}

const secondsPerDay = 24 * 60 * 60

var errMisfit = format.Invalidf("the value does not fit")

// parseCount returns the storage of the value of t that s spells.
func parseCount(t temporal.Type, s []byte, order DateOrder) (int64, error) {
	var length time.Duration
	var err error
	switch m, ok := parseMoment(s, order); {
	case t.ID() == temporal.DurationID:
		if length, err = time.ParseDuration(string(s)); err != nil {
			return 0, err
		}
	case !ok || m.hasDate == (t.ID() == temporal.TimeID) || m.zoned && t.Zone() == "":
		return 0, errMisfit
	case t.Unit() == temporal.Days && !m.hasClock:
		return m.seconds / secondsPerDay, nil
	case m.hasDate:
		return t.Count(instantOf(m, t))
	default:
		length = time.Duration(m.seconds)*time.Second + time.Duration(m.nanoseconds)
	}
	storage, err := t.FromGo(length)
	return storage.Int(), err
}

// instantOf takes a moment that has no offset to be in the zone of t.
func instantOf(m moment, t temporal.Type) time.Time {
	at := time.Unix(m.seconds, m.nanoseconds).UTC()
	if m.zoned || t.Zone() == "" {
		return at
	}
	epoch, _ := t.Instant(0)
	return time.Date(at.Year(), at.Month(), at.Day(), at.Hour(), at.Minute(), at.Second(), at.Nanosecond(), epoch.Location())
}
