package function

import (
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/plugins/exttype/temporal"
)

const (
	secondsPerMinute = 60
	secondsPerHour   = 3600
	secondsPerDay    = 86400
)

// clock reads the counts of a date, a time or a timestamp in its zone. It serves one goroutine.
type clock struct {
	unit temporal.Unit
	zone *time.Location
	// The zone is offset seconds ahead of UTC from the second from up to until.
	offset, from, until int64
}

func newClock(dt dtype.DType) clock {
	t, _ := temporal.Of(dt)
	epoch, _ := t.Instant(0)
	return clock{unit: t.Unit(), zone: epoch.Location()}
}

// floorDiv divides, rounding down.
func floorDiv(a, b int64) int64 {
	if a%b < 0 {
		return a/b - 1
	}
	return a / b
}

// second returns the second that a count lies in.
func (c *clock) second(count int64) int64 {
	switch c.unit { // dividing by a constant is several times quicker
	case temporal.Nanoseconds:
		return floorDiv(count, 1e9)
	case temporal.Microseconds:
		return floorDiv(count, 1e6)
	case temporal.Milliseconds:
		return floorDiv(count, 1e3)
	case temporal.Seconds:
		return count
	default:
		return count * secondsPerDay
	}
}

// local returns what the zone's clocks show at a second, as seconds since they showed 1970.
func (c *clock) local(second int64) int64 {
	if second < c.from || second >= c.until {
		t := time.Unix(second, 0).In(c.zone)
		_, offset := t.Zone()
		start, end := t.ZoneBounds()
		c.offset, c.from, c.until = int64(offset), start.Unix(), end.Unix()
		if start.IsZero() {
			c.from = math.MinInt64
		}
		if end.IsZero() {
			c.until = math.MaxInt64
		}
	}
	return second + c.offset
}

// keepsOrder reports whether f, which rises with the local time, also rises where the clocks are put back.
func (c *clock) keepsOrder(f func(second int64) int64) bool {
	const firstYear, lastYear = 1800, 2500 // the rules repeat within that
	for t := time.Date(firstYear, 1, 1, 0, 0, 0, 0, c.zone); t.Year() < lastYear; t = t.Add(24 * time.Hour) {
		if _, t = t.ZoneBounds(); t.IsZero() {
			break
		}
		if f(t.Unix()-1) > f(t.Unix()) {
			return false
		}
	}
	return true
}

// bindPart returns the function of a part of the local time, which changes only every so many seconds.
func bindPart(part func(time.Time) int, every int64) bindFunc {
	return func(args []expr.Argument) (expr.Kernel, error) {
		isTime := func(dt dtype.DType) bool { t, _ := temporal.Of(dt); return t.ID() == temporal.TimeID }
		if !are(args, 1, isCalendar) && (every == secondsPerDay || !are(args, 1, isTime)) {
			return refuse(args, "a date or a timestamp")
		}
		return expr.Kernel{Result: dtype.I64.DType(), Eval: func(x *array.Exec, args []array.Array) (array.Array, error) {
			counts, err := valuesAs[int64](x, args[0])
			if err != nil {
				return nil, err
			}
			c := newClock(args[0].DType())
			var from, until, value int64
			return numbers(x, len(counts), func(i int) int64 {
				if local := c.local(c.second(counts[i])); local < from || local >= until {
					from = floorDiv(local, every) * every
					until, value = from+every, int64(part(time.Unix(local, 0).UTC()))
				}
				return value
			})
		}}, nil
	}
}

func bindYear(args []expr.Argument) (expr.Kernel, error) {
	k, err := bindPart(time.Time.Year, secondsPerDay)(args)
	if err == nil {
		c := newClock(args[0].DType)
		k.Increasing = c.keepsOrder(func(second int64) int64 { return int64(time.Unix(second, 0).In(c.zone).Year()) })
	}
	return k, err
}

// period is what date_trunc cuts to: a length below a day, or else whole months, or else days.
type period struct {
	length time.Duration
	months int
	weekly bool
}

var periods = map[string]period{
	"microsecond": {length: time.Microsecond}, "millisecond": {length: time.Millisecond}, "second": {length: time.Second},
	"minute": {length: time.Minute}, "hour": {length: time.Hour}, "day": {}, "week": {weekly: true},
	"month": {months: 1}, "quarter": {months: 3}, "year": {months: 12},
}

// start returns the second at which the period of a second began.
func (p period) start(c *clock, second int64) int64 {
	local := c.local(second)
	if length := int64(p.length / time.Second); p.length > 0 {
		return second - (local - floorDiv(local, max(1, length))*max(1, length))
	}
	t := time.Unix(local, 0).UTC()
	year, month, day := t.Date()
	if p.weekly {
		day -= (int(t.Weekday()) + 6) % 7
	}
	if p.months > 0 {
		month, day = month-(month-1)%time.Month(p.months), 1
	}
	midnight := time.Date(year, month, day, 0, 0, 0, 0, c.zone)
	if midnight.Hour() > 12 { // the clocks skipped midnight, and package time chose the evening before
		_, midnight = midnight.ZoneBounds()
	}
	return midnight.Unix()
}

func bindDateTrunc(args []expr.Argument) (expr.Kernel, error) {
	if len(args) != 2 || !args[0].Constant || !isText(args[0].DType) || !isCalendar(args[1].DType) {
		return refuse(args, "a period, such as 'hour', and a date or a timestamp")
	}
	p, ok := periods[strings.TrimSuffix(strings.ToLower(args[0].Value.Text()), "s")]
	if !ok {
		return expr.Kernel{}, format.Invalidf("%s is none of the periods %s", args[0].Value, strings.Join(slices.Sorted(maps.Keys(periods)), ", "))
	}
	dt := args[1].DType
	if dt.Ext().ID() == temporal.DateID {
		dt, _ = temporal.Timestamp(temporal.Microseconds, "")
	}
	c := newClock(dt)
	return expr.Kernel{
		Result: dt, Params: []dtype.DType{args[0].DType, dt}, Eval: p.truncate,
		Increasing: c.keepsOrder(func(second int64) int64 { return p.start(&c, second) }),
	}, nil
}

func (p period) truncate(x *array.Exec, args []array.Array) (array.Array, error) {
	counts, err := valuesAs[int64](x, args[1])
	if err != nil {
		return nil, err
	}
	c := newClock(args[1].DType())
	perSecond, step := int64(time.Second/c.unit.Duration()), max(1, int64(p.length/c.unit.Duration()))
	day, start, overflows := int64(math.MinInt64), int64(0), false
	out, err := numbers(x, len(counts), func(i int) (count int64) {
		if p.length > 0 && p.length <= time.Second {
			count = floorDiv(counts[i], step) * step
		} else {
			second := c.second(counts[i])
			if today := floorDiv(c.local(second), secondsPerDay); today != day || p.length > 0 {
				day, start = today, p.start(&c, second)
			}
			count = start * perSecond
		}
		overflows = overflows || counts[i] < math.MinInt64/2 && count > 0
		return count
	})
	if overflows {
		err = format.Invalidf("a result is before the first value of %s", args[1].DType())
	}
	if err != nil {
		return nil, err
	}
	return valuesOf(x, args[1].DType(), out)
}
