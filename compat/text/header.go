package text

import (
	"cmp"
	"fmt"
	"slices"
)

// header is the first row of a CSV or TSV file.
type header struct {
	// names has a distinct name for each cell. A row needs cells up to the last that was not blank.
	names  []string
	needed int
	// spelled has the names as the file has them.
	spelled []string
}

func newHeader(cells []cell, isValues bool) header {
	h := header{needed: extent(cells)}
	taken := map[string]bool{}
	for _, c := range cells {
		name := string(pick(c.quoted, c.text, trimmed(c.text)))
		if isValues {
			name = ""
		}
		h.spelled, taken[name] = append(h.spelled, name), true
	}
	used, suffixes := map[string]bool{}, map[string]int{}
	for i, spelled := range h.spelled {
		stem := cmp.Or(spelled, fmt.Sprint("column_", i+1))
		name := stem
		// A name that is made up must not be one that a later column has.
		for used[name] || name != spelled && taken[name] {
			suffixes[stem]++
			name = fmt.Sprint(stem, "_", suffixes[stem])
		}
		h.names, used[name] = append(h.names, name), true
	}
	return h
}

// noteHeader tells of names that were changed, and of a header that may be a row of values.
func (h *header) noteHeader(columns *shape, s *settler) {
	var renamed []int
	for i, spelled := range h.spelled {
		if spelled != "" && spelled != h.names[i] {
			renamed = append(renamed, i)
		}
	}
	if len(renamed) > 0 {
		s.notef("the header repeats %d %s, so column %d, %q, is called %q",
			len(renamed), pick(len(renamed) == 1, "name", "names"), renamed[0]+1, h.spelled[renamed[0]], h.names[renamed[0]])
	}
	if value, found := h.findValue(columns); found {
		s.notef("the header has %.40q for a name; if the first row is values, pass ReadOptions.NoHeader", value)
	}
}

// findValue returns a name that reads as a number, a date or a boolean. Years beside words are
// names, unless there is just one, above numbers of as many digits.
func (h *header) findValue(columns *shape) (value string, found bool) {
	var years []int
	for i, name := range h.spelled {
		switch s := []byte(name); {
		case isYear(s):
			years = append(years, i)
		case isValue(s), isOneOf(s, "true", "false") && columns.fields[i].bools.holds():
			return name, true
		}
	}
	if len(years) == 0 {
		return "", false
	}
	below := &columns.fields[years[0]].point
	likeItsColumn := len(years) == 1 && below.holds() && below.whole == len("2024") && !below.fractional
	onlyYears := !slices.ContainsFunc(h.spelled, func(name string) bool { return name != "" && !isYear([]byte(name)) })
	return h.spelled[years[0]], likeItsColumn || onlyYears
}

func isYear(s []byte) bool { return len(s) == 4 && countDigits(s) == 4 && (s[0] == '1' || s[0] == '2') }

// isValue reports whether s is a number, a date or a time.
func isValue(s []byte) bool {
	var n number
	_, isMoment := parseMoment(s, DayFirst)
	_, isSwapped := parseMoment(s, MonthFirst)
	return isMoment || isSwapped || n.parse(s, '.') || n.parse(s, ',')
}
