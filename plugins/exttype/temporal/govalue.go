package temporal

import (
	"math"
	"time"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/scalar"
)

// ToGo implements [scalar.GoValuer]. It returns what [Type.Instant] does for a date or
// a timestamp, and a [time.Duration] for a duration or the time since midnight.
func (t Type) ToGo(storage scalar.Scalar) (any, error) {
	if t.isCalendar() {
		return t.Instant(storage.Int())
	}
	ns, ok := Type{unit: Nanoseconds}.convert(storage.Int(), t.unit)
	if !ok {
		return nil, format.Invalidf("a time.Duration cannot hold %s", t.FormatValue(storage))
	}
	return time.Duration(ns), nil
}

// FromGo implements [scalar.GoValuer]. It takes the types that [Type.ToGo] returns.
func (t Type) FromGo(v any) (scalar.Scalar, error) {
	var count int64
	var err error
	if instant, ok := v.(time.Time); ok && t.isCalendar() {
		count, err = t.Count(instant)
	} else if length, ok := v.(time.Duration); !ok || t.isCalendar() {
		err = format.Invalidf("a %T is not a value of %s", v, t)
	} else if count, ok = t.convert(int64(length), Nanoseconds); !ok || t.id == TimeID && (length < 0 || length >= day) {
		err = format.Invalidf("%s cannot hold %s exactly", t, length)
	}
	if err != nil {
		return scalar.Scalar{}, err
	}
	return scalar.Exact(t.Storage(), scalar.Int256Of(count))
}

// Instant returns the time that a date's or timestamp's count stands for, in the
// type's zone. With no zone, or one that this machine does not know, that is UTC.
func (t Type) Instant(count int64) (time.Time, error) {
	const farthest = math.MaxInt64 - 1<<37 // time.Time counts from the year 1, and wraps
	seconds, nanoseconds := t.split(count)
	if seconds > farthest || seconds < -farthest {
		return time.Time{}, format.Invalidf("a time.Time cannot hold %s", t.FormatValue(scalar.Of(count)))
	}
	return time.Unix(seconds, nanoseconds).In(t.location.get()), nil
}

// Count is the inverse of [Type.Instant]. A timestamp takes the instant, so one with
// no zone holds the clock of UTC. A date takes a midnight, in the time's own zone.
func (t Type) Count(instant time.Time) (int64, error) {
	seconds, nanoseconds := instant.Unix(), int64(instant.Nanosecond())
	// Dividing by constants, and only where overflow is out of reach, makes the usual case several times quicker.
	const safeSeconds = math.MaxInt64/int64(time.Second) - 1
	if t.id == TimestampID && -safeSeconds < seconds && seconds < safeSeconds {
		switch count := seconds*1e9 + nanoseconds; {
		case t.unit == Nanoseconds:
			return count, nil
		case t.unit == Microseconds && nanoseconds%1e3 == 0:
			return count / 1e3, nil
		case t.unit == Milliseconds && nanoseconds%1e6 == 0:
			return count / 1e6, nil
		}
	}
	if t.id == DateID {
		_, offset := instant.Zone()
		seconds += int64(offset)
	}
	if seconds < 0 && nanoseconds > 0 { // so that the earliest count does not overflow on the way
		seconds, nanoseconds = seconds+1, nanoseconds-int64(time.Second)
	}
	whole, wholeFits := t.convert(seconds, Seconds)
	part, partFits := t.convert(nanoseconds, Nanoseconds)
	count := whole + part
	if !wholeFits || !partFits || (count < whole) != (part < 0) || t.unit == Days && count != int64(int32(count)) {
		return 0, format.Invalidf("%s cannot hold %s exactly", t, instant.Format(time.RFC3339Nano))
	}
	return count, nil
}
