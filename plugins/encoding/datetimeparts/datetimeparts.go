// Package datetimeparts stores timestamps as days, seconds and fractions of a second,
// so that a part that never varies costs nothing.
//
//	vortex.datetimeparts
//	  metadata  1, 2 and 3: the integer type of each child
//	  children  the days, which hold the validity; the seconds; the fractions
//
// A timestamp is (days × 86,400 + seconds) × ticks + fractions, where the unit fixes the
// ticks in a second. Division truncates: no part of a time before 1970 is positive.
package datetimeparts

import (
	"time"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/plugins/exttype/temporal"
	"github.com/vortex/vortex/registry"
)

const (
	id       format.WireID  = "vortex.datetimeparts"
	encoding array.Encoding = "datetimeparts"

	secondsInDay = 86_400
)

// Plugin returns the reader, the writer and the scheme "datetimeparts".
func Plugin() registry.Plugin {
	return registry.Plugin{
		Name:    "datetimeparts",
		Readers: []registry.Reader{{ID: id, Read: read}},
		Writers: []registry.Writer{registry.WriterOf(encoding, id, write)},
		Schemes: []registry.Scheme{{
			Name: "datetimeparts", IDs: []format.WireID{id}, Estimate: estimate, Encode: encode,
			Accepts: func(dt dtype.DType) bool { return ticksInSecond(dt) > 0 },
		}},
	}
}

// ticksInSecond returns that of a timestamp type, and zero for any other.
func ticksInSecond(dt dtype.DType) int64 {
	t, ok := temporal.Stored(dt)
	if !ok || t.ID() != temporal.TimestampID {
		return 0
	}
	return int64(time.Second / t.Unit().Duration())
}

// timestamps is the array as stored. It decodes to the extension type over its sum.
type timestamps struct {
	array.Base
	sum *sum
}

func newTimestamps(dt dtype.DType, n int, days, seconds, fractions array.Array) *timestamps {
	return &timestamps{array.NewBase(dt, n), &sum{array.NewBase(dt.Storage(), n), days, seconds, fractions, ticksInSecond(dt)}}
}

func read(_ *array.Exec, n *wire.Node) (array.Array, error) {
	n.Expect(0, 3, 3)
	n.RequireDType(ticksInSecond(n.DType) > 0, "not a timestamp")
	m := n.Fields()
	days := n.Child(0, m.Integer(1).WithNullable(n.DType.Nullable()), n.Len)
	return newTimestamps(n.DType, n.Len, days, n.Child(1, m.Integer(2), n.Len), n.Child(2, m.Integer(3), n.Len)), nil
}

func write(_ *array.Exec, a *timestamps) (*wire.Parts, error) {
	s := a.sum
	return &wire.Parts{
		Metadata: wire.Message{}.PType(1, s.days.DType()).PType(2, s.seconds.DType()).PType(3, s.fractions.DType()),
		Children: wire.Children(s.days, s.seconds, s.fractions),
	}, nil
}

func (*timestamps) Encoding() array.Encoding { return encoding }

func (a *timestamps) Children() []array.Child { return a.sum.Children() }

func (a *timestamps) Decode(_ *array.Exec, rows array.Rows) (array.Array, error) {
	return array.TrustedWrap(a.DType(), array.Select(a.sum, rows))
}

func (a *timestamps) DecodeValidity(x *array.Exec, rows array.Rows) (array.Validity, error) {
	return a.sum.DecodeValidity(x, rows)
}
