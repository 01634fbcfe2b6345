// Package typename reads dtypes as they print.
package typename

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

// Named finds a plugin's type by its spelling, as a registry's NamedType does. It may be nil.
type Named func(spelled string) (dt dtype.DType, known bool, err error)

// Parse reads a dtype, with "?" after one that admits nulls.
func Parse(text string, named Named) (dtype.DType, error) { return named.parseType(text, 0) }

// ParseFields reads names and dtypes, as in "zip: utf8, price: decimal(9,2)?".
func ParseFields(text string, named Named) ([]dtype.Field, error) { return named.parseFields(text, 0) }

const maxDepth = 32

func (named Named) parseFields(text string, depth int) (fields []dtype.Field, err error) {
	for rest := strings.TrimSpace(text); rest != ""; {
		var f dtype.Field
		if f.Name, rest, err = cutName(rest); err != nil {
			return nil, err
		}
		var spelled string
		spelled, rest = cutType(rest)
		if f.DType, err = named.parseType(spelled, depth); err != nil {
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

func (named Named) parseType(text string, depth int) (dt dtype.DType, err error) {
	if depth > maxDepth {
		return dt, format.Limitf("types nest more than %d deep", maxDepth)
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
		dt, err = named.parseType(inner, depth+1)
		dt = dtype.List(dt)
	case "struct":
		var fields []dtype.Field
		fields, err = named.parseFields(inner, depth+1)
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
		dt, err = named.plainType(text)
	}
	return dt.WithNullable(nullable), err
}

func (named Named) plainType(name string) (dtype.DType, error) {
	types := []dtype.DType{dtype.Bool(), dtype.UTF8(), dtype.Binary(), uuidtype.DType(), jsontype.DType()}
	for p := dtype.U8; p <= dtype.F64; p++ {
		types = append(types, p.DType())
	}
	for _, dt := range types {
		if dt.String() == name {
			return dt, nil
		}
	}
	if named != nil {
		if dt, known, err := named(name); known || err != nil {
			return dt, err
		}
	}
	return dtype.DType{}, format.Invalidf("%q is none of bool, i8 to i64, u8 to u64, f16 to f64, decimal(P,S), utf8, binary, "+
		"date, time, timestamp, duration, uuid, json, list<TYPE> and struct<NAME: TYPE>", name)
}

func temporalType(name, unitName, zone string) (dtype.DType, error) {
	if name == "date" {
		unitName = cmp.Or(unitName, temporal.Days.String())
	}
	unitName = cmp.Or(unitName, temporal.Microseconds.String())
	unit := temporal.Nanoseconds
	for unit <= temporal.Days && unit.String() != unitName {
		unit++
	}
	switch {
	case unit > temporal.Days:
		return dtype.DType{}, format.Invalidf("%q is none of the units days, s, ms, us and ns", unitName)
	case name == "timestamp" && zone != "" && !temporal.IsZone(zone):
		return dtype.DType{}, format.Invalidf("%q is no time zone: name one such as UTC, Europe/Oslo or +01:00", zone)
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
