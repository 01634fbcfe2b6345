package text

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	jsontype "github.com/vortex/vortex/plugins/exttype/json"
	"github.com/vortex/vortex/plugins/exttype/temporal"
	uuidtype "github.com/vortex/vortex/plugins/exttype/uuid"
)

// ParseSchema reads names and types, as in
//
//	zip: utf8, price: decimal(9,2)?, at: timestamp[ms, UTC], "odd, name": list<i32>
//
// Types are spelled as they print, with "?" after one that admits nulls. The unit of a date
// may be left out, and that of a time, timestamp or duration is then us. "=" serves as ":".
func ParseSchema(text string) ([]dtype.Field, error) { return parseFields(text, 0) }

func parseFields(text string, depth int) (fields []dtype.Field, err error) {
	for rest := strings.TrimSpace(text); rest != ""; {
		var f dtype.Field
		if f.Name, rest, err = cutName(rest); err != nil {
			return nil, err
		}
		var spelled string
		spelled, rest = cutType(rest)
		if f.DType, err = parseType(spelled, depth); err != nil {
			return nil, fmt.Errorf("column %q: %w", f.Name, err)
		}
		fields = append(fields, f)
	}
	return fields, nil
}

func cutName(s string) (name, rest string, err error) {
	quoted, _ := strconv.QuotedPrefix(s)
	at := strings.IndexAny(s[len(quoted):], ":=")
	if at < 0 {
		return "", "", format.Invalidf("%q is not NAME:TYPE", s)
	}
	name, rest = strings.TrimSpace(s[:len(quoted)+at]), s[len(quoted)+at+1:]
	if unquoted, err := strconv.Unquote(name); err == nil {
		name = unquoted
	}
	return name, rest, nil
}

// cutType cuts s at its first comma outside brackets.
func cutType(s string) (spelled, rest string) {
	depth := 0
	for i, c := range s {
		switch {
		case strings.ContainsRune("([<", c):
			depth++
		case strings.ContainsRune(")]>", c):
			depth--
		case c == ',' && depth == 0:
			return s[:i], strings.TrimSpace(s[i+1:])
		}
	}
	return s, ""
}

func parseType(text string, depth int) (dt dtype.DType, err error) {
	if depth > maxShapeDepth {
		return dt, format.Limitf("types nest more than %d deep", maxShapeDepth)
	}
	text, nullable := strings.CutSuffix(strings.TrimSpace(text), "?")
	name, inner := text, ""
	if at := strings.IndexAny(text, "([<"); at >= 0 && strings.ContainsAny(text[len(text)-1:], ")]>") {
		name, inner = text[:at], text[at+1:len(text)-1]
	}
	first, second, _ := strings.Cut(inner, ",")
	first, second = strings.TrimSpace(first), strings.TrimSpace(second)
	switch name {
	case "list":
		dt, err = parseType(inner, depth+1)
		dt = dtype.List(dt)
	case "struct":
		var fields []dtype.Field
		fields, err = parseFields(inner, depth+1)
		dt = dtype.Struct(fields...)
	case "decimal":
		var precision, scale int
		if _, err := fmt.Sscanf(first+" "+second+";", "%d %d;", &precision, &scale); err != nil {
			return dt, format.Invalidf("%q is not decimal(PRECISION,SCALE)", text)
		}
		dt, err = dtype.Decimal(precision, scale)
	case "date", "time", "timestamp", "duration":
		dt, err = temporalType(name, first, second)
	default:
		dt, err = plainType(text)
	}
	return dt.WithNullable(nullable), err
}

func plainType(name string) (dtype.DType, error) {
	types := []dtype.DType{dtype.Bool(), dtype.UTF8(), dtype.Binary(), uuidtype.DType(), jsontype.DType()}
	for p := dtype.U8; p <= dtype.F64; p++ {
		types = append(types, p.DType())
	}
	for _, dt := range types {
		if dt.String() == name {
			return dt, nil
		}
	}
	return dtype.DType{}, format.Invalidf("%q is none of bool, i8 to i64, u8 to u64, f16 to f64, decimal(P,S), utf8, binary, "+
		"date, time, timestamp, duration, uuid, json, list<TYPE> and struct<NAME: TYPE>", name)
}

func temporalType(name, unitName, zone string) (dtype.DType, error) {
	unitName = cmp.Or(unitName, pick(name == "date", temporal.Days, temporal.Microseconds).String())
	unit := temporal.Nanoseconds
	for unit <= temporal.Days && unit.String() != unitName {
		unit++
	}
	switch {
	case unit > temporal.Days:
		return dtype.DType{}, format.Invalidf("%q is none of the units days, s, ms, us and ns", unitName)
	case name == "timestamp":
		return temporal.Timestamp(unit, zone)
	case zone != "":
		return dtype.DType{}, format.Invalidf("a %s has no zone", name)
	case name == "date":
		return temporal.Date(unit)
	case name == "time":
		return temporal.Time(unit)
	}
	return temporal.Duration(unit)
}
