// Package temporal holds the extension types of dates and times. Each is a count of
// a [Unit], and claims the equality and order of that count.
//
//	vortex.date       unit              days as i32, or milliseconds as i64, since 1970
//	vortex.time       unit              s or ms as i32, or us or ns as i64, since midnight
//	vortex.timestamp  unit | n u16 | n bytes of zone     i64 since 1970, in UTC if zoned
//	vortex.duration   unit              i64
//
// The second column is the metadata, in which a unit is one byte.
package temporal

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/registry"
)

// The IDs of the types.
const (
	DateID      format.ExtID = "vortex.date"
	TimeID      format.ExtID = "vortex.time"
	TimestampID format.ExtID = "vortex.timestamp"
	DurationID  format.ExtID = "vortex.duration"
)

var ids = []format.ExtID{DateID, TimeID, TimestampID, DurationID}

// Unit is what a temporal value counts. The numbers are those stored in files.
type Unit uint8

// The units. Only dates count days.
const (
	Nanoseconds Unit = iota
	Microseconds
	Milliseconds
	Seconds
	Days
)

const day = 24 * time.Hour

// Duration returns the length of the unit, or 0 for an unknown one.
func (u Unit) Duration() time.Duration {
	if u > Days {
		return 0
	}
	return [...]time.Duration{time.Nanosecond, time.Microsecond, time.Millisecond, time.Second, day}[u]
}

func (u Unit) String() string {
	if u > Days {
		return fmt.Sprintf("unit(%d)", uint8(u))
	}
	return [...]string{"ns", "us", "ms", "s", "days"}[u]
}

// Date returns the type of calendar days, counted in [Days] or [Milliseconds].
func Date(unit Unit) (dtype.DType, error) { return dtype.Extension(Type{id: DateID, unit: unit}) }

// Time returns the type of times of day.
func Time(unit Unit) (dtype.DType, error) {
	return dtype.Extension(timeOfDay{Type{id: TimeID, unit: unit}})
}

// Timestamp returns the type of instants, to be shown in the zone, such as
// "Europe/Paris" or "+02:00". With no zone, the values are readings of a local clock.
func Timestamp(unit Unit, zone string) (dtype.DType, error) {
	return dtype.Extension(Type{id: TimestampID, unit: unit, zone: zone, location: lazyLocation(zone)})
}

// Duration returns the type of lengths of time.
func Duration(unit Unit) (dtype.DType, error) {
	return dtype.Extension(Type{id: DurationID, unit: unit})
}

// Type is the declaration of a temporal dtype. See [Of].
type Type struct {
	id       format.ExtID
	unit     Unit
	zone     string
	location *location
}

// Of returns the declaration of dt, if that is one of this package's types.
func Of(dt dtype.DType) (Type, bool) {
	switch t := dt.Ext().(type) {
	case Type:
		return t, true
	case timeOfDay:
		return t.Type, true
	default:
		return Type{}, false
	}
}

// Stored is [Of] by the ID and metadata alone, so it also knows these types where they
// are opaque, or where another plugin has replaced this one.
func Stored(dt dtype.DType) (Type, bool) {
	if t, ok := Of(dt); ok || dt.Ext() == nil || !slices.Contains(ids, dt.Ext().ID()) {
		return t, ok
	}
	t, err := parseMetadata(dt.Ext().ID(), dt.Ext().Metadata())
	return t, err == nil && t.Validate() == nil && dt.Storage().SameValues(t.Storage())
}

// Unit returns what the values count.
func (t Type) Unit() Unit { return t.unit }

// Zone returns a timestamp's zone as it was given, or "" if there is none.
func (t Type) Zone() string { return t.zone }

// ID implements [dtype.ExtType].
func (t Type) ID() format.ExtID { return t.id }

// Claims implements [dtype.ExtType].
func (Type) Claims() dtype.Claims { return dtype.Equality | dtype.Order }

// Metadata implements [dtype.ExtType].
func (t Type) Metadata() []byte {
	metadata := []byte{byte(t.unit)}
	if t.id != TimestampID {
		return metadata
	}
	return append(binary.LittleEndian.AppendUint16(metadata, uint16(len(t.zone))), t.zone...)
}

// Storage implements [dtype.ExtType].
func (t Type) Storage() dtype.DType {
	if t.unit == Days || t.id == TimeID && t.unit >= Milliseconds {
		return dtype.I32.DType()
	}
	return dtype.I64.DType()
}

// Validate implements [dtype.ExtType].
func (t Type) Validate() error {
	switch {
	case t.id == "":
		return errors.New("not made by a constructor")
	case t.unit > Days:
		return fmt.Errorf("unknown unit %d", uint8(t.unit))
	case t.id == DateID && t.unit != Days && t.unit != Milliseconds, t.id != DateID && t.unit == Days:
		return fmt.Errorf("the unit cannot be %s", t.unit)
	case len(t.zone) > math.MaxUint16 || !utf8.ValidString(t.zone):
		return fmt.Errorf("the zone %.40q is too long, or is not UTF-8", t.zone)
	}
	return nil
}

// String returns the type as in "date[days]" or "timestamp[us, UTC]".
func (t Type) String() string {
	name := strings.TrimPrefix(string(t.id), "vortex.")
	switch {
	case t.zone == "":
		return fmt.Sprintf("%s[%s]", name, t.unit)
	case strings.ContainsFunc(t.zone, func(r rune) bool { return !unicode.IsPrint(r) }):
		return fmt.Sprintf("%s[%s, %s]", name, t.unit, strconv.Quote(t.zone))
	default:
		return fmt.Sprintf("%s[%s, %s]", name, t.unit, t.zone)
	}
}

// Plugin returns the plugin that reads the four types.
func Plugin() registry.Plugin {
	p := registry.Plugin{Name: "temporal"}
	for _, id := range ids {
		p.ExtTypes = append(p.ExtTypes, registry.ExtType{
			ID:   id,
			Read: func(metadata []byte, _ dtype.DType) (dtype.ExtType, error) { return read(id, metadata) },
		})
	}
	return p
}

func read(id format.ExtID, metadata []byte) (dtype.ExtType, error) {
	t, err := parseMetadata(id, metadata)
	switch {
	case err != nil:
		return nil, err
	case id == TimeID:
		return timeOfDay{t}, nil
	}
	return t, nil
}

func parseMetadata(id format.ExtID, metadata []byte) (Type, error) {
	if len(metadata) == 0 {
		return Type{}, errors.New("the metadata has no unit")
	}
	t := Type{id: id, unit: Unit(metadata[0])}
	if id == TimestampID {
		const header = 3
		if len(metadata) < header || len(metadata)-header < int(binary.LittleEndian.Uint16(metadata[1:])) {
			return Type{}, errors.New("the metadata is cut short")
		}
		t.zone = string(metadata[header:][:binary.LittleEndian.Uint16(metadata[1:])])
		t.location = lazyLocation(t.zone)
	}
	return t, nil
}
