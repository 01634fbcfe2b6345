package temporal

import (
	"math/big"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/scalar"
)

// Literal reads a filter's literal as a *big.Rat count of the type's unit, which may
// be fractional or out of range. DATE and TIMESTAMP suit dates and timestamps, TIME
// suits times, and INTERVAL, in the syntax of [time.ParseDuration] or as "1 day 2 hours", suits durations.
// A TIMESTAMP is in UTC unless it gives an offset.
func (t Type) Literal(keyword, text string) (any, error) {
	var parse func(string) (*big.Rat, bool)
	var example string
	switch {
	case keyword == "DATE" && t.isCalendar():
		parse, example = parseDate, "2024-01-31"
	case keyword == "TIMESTAMP" && t.isCalendar():
		parse, example = parseTimestamp, "2024-01-31 06:00:00"
	case keyword == "TIME" && t.id == TimeID:
		parse, example = parseClock, "06:00:00"
	case keyword == "INTERVAL" && t.id == DurationID:
		parse, example = parseInterval, "1h30m"
	default:
		return nil, format.Invalidf("cannot compare %s with a %s literal", t, keyword)
	}
	const longest = 1000
	if len(text) <= longest {
		if seconds, ok := parse(strings.TrimSpace(text)); ok {
			return seconds.Mul(seconds, big.NewRat(int64(time.Second), int64(t.unit.Duration()))), nil
		}
	}
	return nil, format.Invalidf("%.60q is not a valid %s: write it as '%s'", text, keyword, example)
}

// Each parser returns seconds. They take fractions apart, as package time would round them.
var (
	clockPattern     = regexp.MustCompile(`^(\d\d?:\d\d)(?:(:\d\d)(\.\d+)?)?$`)
	timestampPattern = regexp.MustCompile(`^([^ Tt]+)(?:[ Tt]([\d:.]+) ?([Zz]|[+-][\d:]+)?)?$`)
	intervalPattern  = regexp.MustCompile(`^([\d.]+)([^\d.]+)`)
)

func parseDate(text string) (*big.Rat, bool) {
	at, err := time.Parse(time.DateOnly, text)
	return big.NewRat(at.Unix(), 1), err == nil
}

func parseClock(text string) (*big.Rat, bool) {
	m := clockPattern.FindStringSubmatch(text)
	if m == nil {
		return nil, false
	}
	if m[2] == "" {
		m[2] = ":00"
	}
	at, err := time.Parse(time.DateTime, "1970-01-01 "+m[1]+m[2])
	fraction, ok := new(big.Rat).SetString("0" + m[3])
	if err != nil || !ok {
		return nil, false
	}
	return fraction.Add(fraction, big.NewRat(at.Unix(), 1)), true
}

func parseTimestamp(text string) (*big.Rat, bool) {
	m := timestampPattern.FindStringSubmatch(text)
	if m == nil {
		return nil, false
	}
	seconds, ok := parseDate(m[1])
	if !ok || m[2] == "" {
		return seconds, ok
	}
	clock, ok := parseClock(m[2])
	if !ok {
		return nil, false
	}
	offset, ok := parseOffset(strings.ToUpper(m[3]))
	return seconds.Add(seconds, clock).Sub(seconds, big.NewRat(int64(offset), 1)), ok || m[3] == ""
}

// parseOffset returns the seconds that an offset such as "+02:00" is ahead of UTC.
func parseOffset(text string) (int, bool) {
	for _, layout := range []string{"Z07:00", "Z0700", "Z07", "Z07:00:00"} {
		if at, err := time.Parse(layout, text); err == nil {
			_, offset := at.Zone()
			return offset, true
		}
	}
	return 0, false
}

// spelledUnits are those of SQL that have one length.
var spelledUnits = map[string]time.Duration{
	"microsecond": time.Microsecond, "millisecond": time.Millisecond, "second": time.Second,
	"minute": time.Minute, "hour": time.Hour, "day": 24 * time.Hour, "week": 7 * 24 * time.Hour,
}

// parseSpelledInterval reads counts, each followed by its unit.
func parseSpelledInterval(words []string) (*big.Rat, bool) {
	total := new(big.Rat)
	for pair := range slices.Chunk(words, 2) {
		count, err := scalar.ParseNumber(pair[0])
		unit, known := spelledUnits[strings.TrimSuffix(strings.ToLower(pair[len(pair)-1]), "s")]
		if err != nil || !known {
			return nil, false
		}
		total.Add(total, count.Mul(count, big.NewRat(int64(unit), int64(time.Second))))
	}
	return total, true
}

func parseInterval(text string) (*big.Rat, bool) {
	if words := strings.Fields(text); len(words) > 1 {
		return parseSpelledInterval(words)
	}
	rest, negative := strings.CutPrefix(text, "-")
	if !negative {
		rest = strings.TrimPrefix(rest, "+")
	}
	total := new(big.Rat)
	if rest == "" || rest == "0" {
		return total, rest == "0"
	}
	for rest != "" {
		m := intervalPattern.FindStringSubmatch(rest)
		if m == nil {
			return nil, false
		}
		count, err := scalar.ParseNumber(m[1])
		unit, unitErr := time.ParseDuration("1" + m[2])
		if err != nil || unitErr != nil {
			return nil, false
		}
		total.Add(total, count.Mul(count, big.NewRat(int64(unit), int64(time.Second))))
		rest = rest[len(m[0]):]
	}
	if negative {
		total.Neg(total)
	}
	return total, true
}
