package text

import (
	"bytes"
	"encoding/binary"
	"strings"
	"time"
)

// DateOrder says which comes first in a date such as 03/04/2024.
type DateOrder string

// The orders. With neither, the other dates of the file must settle it.
const (
	DayFirst   DateOrder = "dmy"
	MonthFirst DateOrder = "mdy"
)

// moment is a date, a time of day, or both.
type moment struct {
	hasDate, hasClock, zoned bool
	// ordered says that the order of day and month was taken on trust; shortYear, that the century was.
	ordered, shortYear bool
	// seconds count from 1970, or from midnight if there is no date.
	seconds, nanoseconds int64
	// places is the digits after the seconds.
	places int
}

func (m moment) isLike(other moment) bool {
	return m.hasDate == other.hasDate && m.zoned == other.zoned
}

// cursor takes the pieces of a moment from the front of some text.
type cursor []byte

// digits takes from least to most digits, and returns -1 if there are more or fewer.
func (c *cursor) digits(least, most int) (v int) {
	n := countDigits(*c)
	if n < least || n > most {
		return -1
	}
	for _, digit := range (*c)[:n] {
		v = 10*v + int(digit-'0')
	}
	*c = (*c)[n:]
	return v
}

// oneOf takes one of the given bytes, and returns 0 if another comes next.
func (c *cursor) oneOf(set string) (taken byte) {
	if len(*c) > 0 && strings.IndexByte(set, (*c)[0]) >= 0 {
		taken, *c = (*c)[0], (*c)[1:]
	}
	return taken
}

// word takes the given word in any case, and any space before it.
func (c *cursor) word(word string) bool {
	rest := []byte(*c)
	if len(rest) > 0 && (rest[0] == ' ' || rest[0] > '~') {
		rest = bytes.TrimLeft(rest, " \u202f")
	}
	if len(rest) < len(word) || rest[0]|0x20 != word[0]|0x20 || !isOneOf(rest[:len(word)], word) {
		return false
	}
	*c = rest[len(word):]
	return true
}

// month takes a month's English name, or its first three letters, and returns -1 if there is none.
func (c *cursor) month() int {
	for month := time.January; month <= time.December; month++ {
		if c.word(month.String()) || month == time.September && c.word("sept") || c.word(month.String()[:3]) {
			c.oneOf(".")
			return int(month)
		}
	}
	return -1
}

// skipWeekday drops a weekday's English name, or its first three letters, and what sets it off.
func (c *cursor) skipWeekday() {
	for day := time.Sunday; day <= time.Saturday; day++ {
		if c.word(day.String()) || c.word(day.String()[:3]) {
			c.oneOf(",")
			c.oneOf(" ")
			return
		}
	}
}

// day takes the day of a month, as in 31 or 31st.
func (c *cursor) day() int {
	day := c.digits(1, 2)
	if len(*c) >= 2 && isOneOf((*c)[:2], "st", "nd", "rd", "th") {
		*c = (*c)[2:]
	}
	return day
}

func parseMoment(s []byte, order DateOrder) (m moment, ok bool) {
	c := cursor(s)
	if n := countDigits(s); n < len(s) && s[n] == ':' {
		ok = m.takeClock(&c)
		return m, ok && len(c) == 0
	}
	if !m.takeDate(&c, order) {
		return m, false
	}
	if len(c) == 0 {
		return m, true
	}
	c.oneOf(",")
	ok = c.oneOf("Tt ") != 0 && m.takeClock(&c) && m.takeZone(&c)
	return m, ok && len(c) == 0
}

func (m *moment) takeDate(c *cursor, order DateOrder) bool {
	if s := *c; startsWithISODate(s) {
		*c = s[len(time.DateOnly):]
		return m.setDate(100*twoDigits(s)+twoDigits(s[2:]), twoDigits(s[5:]), twoDigits(s[8:]))
	}
	var year, month int
	day := -1
	if countDigits(*c) == 0 {
		c.skipWeekday()
	}
	switch countDigits(*c) {
	case 4: // 2024-01-31
		year = c.digits(4, 4)
		separator := c.oneOf("-/.")
		least := pick(separator == '.', 2, 1) // 2024.1.3 is more often a version
		if month = c.digits(least, 2); separator != 0 && c.oneOf("-/.") == separator {
			day = c.digits(least, 2)
		}
	case 0: // Jan 31, 2024
		if month = c.month(); month > 0 && c.oneOf(" -") != 0 {
			day = c.day()
			c.oneOf(",")
			c.oneOf(" -")
			year = c.digits(4, 4)
		}
	default: // 31/01/2024, 31.01.2024 or 31 Jan 2024
		day = c.day()
		separator := c.oneOf("/-. ")
		if countDigits(*c) == 0 {
			month = c.month()
			c.oneOf("/- ")
		} else if month = c.digits(1, 2); separator == ' ' || c.oneOf("/-.") != separator {
			return false
		} else if m.ordered = separator != '.'; order == MonthFirst && m.ordered {
			day, month = month, day
		}
		year = m.takeYear(c)
	}
	return m.setDate(year, month, day)
}

// startsWithISODate tests all the bytes at once, since most dates are spelled so.
func startsWithISODate(s []byte) bool {
	if len(s) < len(time.DateOnly) {
		return false
	}
	// "0000-00-" and "00-00-00" leave digits below 10, and zero for the hyphens.
	first, second := binary.LittleEndian.Uint64(s)^0x2d30302d30303030, binary.LittleEndian.Uint64(s[2:])^0x30302d30302d3030
	const highHalves, sixes, hyphens = 0xf0f0f0f0f0f0f0f0, 0x0606060606060606, 0xff0000ff00000000
	digits := (first|(first+sixes)|second|(second+sixes))&highHalves == 0
	return digits && first&hyphens == 0 && countDigits(s[len(time.DateOnly):]) == 0
}

func (m *moment) setDate(year, month, day int) bool {
	if year < 0 || month < 1 || month > 12 || day < 1 {
		return false
	}
	const shortestMonth = 28
	days := monthStart(year, month) + day - 1
	m.hasDate, m.seconds = true, int64(days)*secondsPerDay
	return day <= shortestMonth || days < monthStart(year, month+1)
}

// monthStart returns the days from 1970 to the first of a month, from 1 to 13. It takes a tenth of the time of time.Date.
func monthStart(year, month int) int {
	// Years are counted from March, which puts the leap day last, and from the year -400, so that none is negative.
	const daysTo1970 = 719468 + 146097
	y, m := uint(year+400), uint(month+9)
	if month > 2 {
		m -= 12
	} else {
		y--
	}
	return int(365*y+y/4-y/100+y/400+(153*m+2)/5) - daysTo1970
}

func twoDigits(s []byte) int { return 10*int(s[0]-'0') + int(s[1]-'0') }

func (m *moment) takeYear(c *cursor) int {
	if m.shortYear = countDigits(*c) == 2; !m.shortYear {
		return c.digits(4, 4)
	}
	const first = 1969 // as in POSIX
	return first + (c.digits(2, 2)+100-first%100)%100
}

func (m *moment) takeClock(c *cursor) bool {
	padded := countDigits(*c) == 2
	hour, second := c.digits(1, 2), 0
	if c.oneOf(":") == 0 {
		return false
	}
	minute := c.digits(2, 2)
	if c.oneOf(":") != 0 {
		if second = c.digits(2, 2); c.oneOf(".,") != 0 {
			m.places = countDigits(*c)
			m.nanoseconds = int64(c.digits(1, 9))
			for range 9 - m.places {
				m.nanoseconds *= 10
			}
		}
	}
	switch pm := c.word("pm"); {
	case pm || c.word("am"):
		if hour < 1 || hour > 12 {
			return false
		}
		if hour %= 12; pm {
			hour += 12
		}
	case !padded && !m.hasDate:
		return false // 1:30 is as often a length of time, or a score
	}
	m.hasClock, m.seconds = true, m.seconds+int64(3600*hour+60*minute+second)
	return min(hour, minute, second) >= 0 && m.nanoseconds >= 0 && hour < 24 && minute < 60 && second < 60
}

func (m *moment) takeZone(c *cursor) bool {
	if m.zoned = len(*c) > 0; !m.zoned || c.word("z") || c.word("utc") || c.word("gmt") {
		return true
	}
	c.oneOf(" ")
	sign := c.oneOf("+-")
	var hours, minutes, seconds int
	if both := c.digits(4, 4); both >= 0 {
		hours, minutes = both/100, both%100
	} else if hours = c.digits(2, 2); c.oneOf(":") != 0 {
		if minutes = c.digits(2, 2); c.oneOf(":") != 0 {
			seconds = c.digits(2, 2)
		}
	}
	offset := int64(3600*hours + 60*minutes + seconds)
	if sign == '-' {
		offset = -offset
	}
	m.seconds -= offset
	return sign != 0 && min(hours, minutes, seconds) >= 0 && hours < 24 && minutes < 60 && seconds < 60
}
