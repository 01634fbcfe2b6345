package gorows

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/bridge/typename"
	"github.com/vortex/vortex/plugins/exttype/temporal"
)

// tag is a field's `vortex:"name,option,..."`.
type tag struct {
	Choices
	inherited
	typeName                       string
	name, zone                     string
	decimal                        dtype.DType
	unit                           temporal.Unit
	hasUnit, hasZone               bool
	date, timeOfDay, uuid, storage bool
}

// inherited is what applies to a type and to all within it.
type inherited struct {
	Leniency
	named typename.Named
}

// Choices is what a tag asks of the writer for its column.
type Choices struct {
	Scheme, KeyID string
	Indexes       []string
}

var (
	// An option ends at a comma, unless that is within parentheses.
	optionPattern = regexp.MustCompile(`[^,(]+(\([^)]*\)?)?`)
	units         = map[string]temporal.Unit{
		"ns": temporal.Nanoseconds, "us": temporal.Microseconds, "ms": temporal.Milliseconds, "s": temporal.Seconds,
	}
)

func parseTag(text string) (t tag, err error) {
	t.name, text, _ = strings.Cut(text, ",")
	flags := map[string]*bool{"date": &t.date, "time": &t.timeOfDay, "uuid": &t.uuid, "storage": &t.storage}
	for _, option := range optionPattern.FindAllString(text, -1) {
		option = strings.TrimSpace(option)
		key, value, hasValue := strings.Cut(option, "=")
		unit, isUnit := units[option]
		var precision, scale int
		switch _, notDecimal := fmt.Sscanf(option, "decimal(%d,%d)", &precision, &scale); {
		case flags[option] != nil:
			*flags[option] = true
		case isUnit:
			t.unit, t.hasUnit = unit, true
		case key == "scheme" && value != "":
			t.Scheme = value
		case key == "index" && value != "":
			t.Indexes = append(t.Indexes, value)
		case key == "encrypt" && value != "":
			t.KeyID = value
		case key == "type" && value != "":
			t.typeName = value
		case key == "zone" && hasValue:
			t.zone, t.hasZone = value, true
		case notDecimal == nil:
			if t.decimal, err = dtype.Decimal(precision, scale); err != nil {
				return t, err
			}
		default:
			return t, format.Invalidf("unknown tag option %q (known: decimal(P,S), s, ms, us, ns, zone=Z, date, time, uuid, type=T, scheme=S, index=I, encrypt=KEY_ID, storage)", option)
		}
	}
	return t, nil
}

func (t tag) instantType() (dtype.DType, error) {
	switch {
	case t.date:
		return temporal.Date(temporal.Days)
	case t.hasZone:
		return temporal.Timestamp(t.unit, t.zone)
	}
	return temporal.Timestamp(t.unit, "UTC")
}

func (t tag) durationType() (dtype.DType, error) {
	if t.timeOfDay {
		return temporal.Time(t.unit)
	}
	return temporal.Duration(t.unit)
}

// check refuses an option that the shape has no use for, which would otherwise be ignored in silence.
func (t tag) check(s *Shape) error {
	isTime, isDuration := s.kind == kindTime, s.kind == kindDuration
	if t.uuid || t.hasUnit && !isTime && !isDuration || (t.date || t.hasZone) && !isTime || t.date && (t.hasUnit || t.hasZone) ||
		t.timeOfDay && !isDuration || t.decimal.Kind() == dtype.KindDecimal && s.kind != kindDecimal && s.kind != kindUnscaled {
		return format.Invalidf("the tag's options do not suit Go type %s", s.typ)
	}
	return nil
}
