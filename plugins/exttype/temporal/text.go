package temporal

import (
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/vortex/vortex/format/scalar"
)

const secondsPerDay = int64(day / time.Second)

// The calendar repeats every 400 years, which brings any count within time.Time's range.
const cycleYears, cycleSeconds = 400, 146097 * secondsPerDay

// FormatValue implements [scalar.Formatter]. Dates and times print in ISO 8601, with
// as many digits of a second as they need, and durations as Go prints them. A zoned
// timestamp prints in its zone, or in UTC if this machine does not know the zone.
func (t Type) FormatValue(storage scalar.Scalar) string {
	count := storage.Int()
	if t.id == DurationID {
		if ns, ok := (Type{unit: Nanoseconds}).convert(count, t.unit); ok {
			return time.Duration(ns).String()
		}
		return strconv.FormatInt(count, 10) + t.unit.String()
	}
	const plainCycles = 25
	seconds, nanoseconds := t.split(count)
	var cycles int64
	if c := seconds / cycleSeconds; max(c, -c) > plainCycles {
		cycles = c - c/max(c, -c)*plainCycles
	}
	instant := time.Unix(seconds-cycles*cycleSeconds, nanoseconds).In(t.location.get())
	const clock = "15:04:05.999999999"
	if t.id == TimeID {
		return instant.Format(clock)
	}
	layout := "-01-02T" + clock
	switch _, offset := instant.Zone(); {
	case t.id == DateID && seconds%secondsPerDay == 0 && nanoseconds == 0:
		layout = "-01-02"
	case t.zone != "" && offset%60 != 0:
		layout += "Z07:00:00"
	case t.zone != "":
		layout += "Z07:00"
	}
	return formatYear(int64(instant.Year())+cycles*cycleYears) + instant.Format(layout)
}

func formatYear(year int64) string {
	if year < 0 || year > 9999 {
		return fmt.Sprintf("%+05d", year)
	}
	return fmt.Sprintf("%04d", year)
}

// split returns a count as seconds and a remainder of the same sign.
func (t Type) split(count int64) (seconds, nanoseconds int64) {
	if t.unit == Days {
		return count * secondsPerDay, 0
	}
	perSecond := int64(time.Second / t.unit.Duration())
	return count / perSecond, count % perSecond * int64(t.unit.Duration())
}

// location is a zone that is looked up when first needed, as that reads a file.
type location struct{ load func() *time.Location }

func lazyLocation(zone string) *location {
	if zone == "" {
		return nil
	}
	return &location{sync.OnceValue(func() *time.Location {
		if offset, ok := parseOffset(zone); ok {
			return time.FixedZone(zone, offset)
		}
		if named, err := time.LoadLocation(zone); err == nil && !strings.EqualFold(zone, "local") {
			return named
		}
		return time.UTC
	})}
}

func (l *location) get() *time.Location {
	if l == nil {
		return time.UTC
	}
	return l.load()
}
