// Package arrowipc reads and writes the Arrow IPC streams of the plugin protocol: one
// column, with no dictionary, union or compression. It trusts nothing that it reads.
//
// It stands in for arrow-go, which would double the size of every plugin program, and which
// allocates for whatever counts a stream claims. Its tests hold it to that library.
package arrowipc

import (
	"math"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/plugins/exttype/temporal"
)

// kind is a member of the union Type in Arrow's Schema.fbs.
type kind byte

const (
	kindNull kind = 1 + iota
	kindInt
	kindFloat
	kindBinary
	kindText
	kindBool
	kindDecimal
	kindDate
	kindTime
	kindTimestamp
	kindInterval
	kindList
	kindStruct
	_ // union
	kindFixedBinary
	kindFixedList
	kindMap
	kindDuration
	kindLargeBinary
	kindLargeText
	kindLargeList
	kindRuns
	kindBinaryView
	kindTextView
	kindListView
	kindLargeListView
)

// param is a number in the table of a type.
type param struct{ bytes, preset int }

var params = map[kind][]param{
	kindInt:         {{4, 0}, {1, 0}},           // bits, signed
	kindFloat:       {{2, 0}},                   // half, single or double
	kindDecimal:     {{4, 0}, {4, 0}, {4, 128}}, // precision, scale, bits
	kindDate:        {{2, 1}},                   // days or milliseconds
	kindTime:        {{2, 1}, {4, 32}},          // unit, bits
	kindTimestamp:   {{2, 0}},                   // unit; the zone follows
	kindInterval:    {{2, 0}},                   // months, or one of intervalParts
	kindFixedBinary: {{4, 0}},                   // bytes
	kindFixedList:   {{4, 0}},                   // elements
	kindMap:         {{1, 0}},                   // keys are sorted
	kindDuration:    {{2, 1}},                   // unit
}

// field is an Arrow field with its type.
type field struct {
	name, zone          string
	nullable            bool
	kind                kind
	params              [3]int
	children            []field
	extension, metadata string
}

const (
	variantName       = "arrow.parquet.variant"
	legacyVariantName = "parquet.variant"
)

// Style says which of the Arrow types of a dtype to write.
type Style struct {
	// PlainStrings writes text and binary with offsets, and not as views.
	PlainStrings bool
	// ByID names extension types by their IDs, which any registry resolves, and not by their Arrow names.
	ByID bool
}

func (s Style) field(name string, dt dtype.DType) (f field, err error) {
	f = field{name: name, nullable: dt.Nullable()}
	var children []dtype.Field
	switch dt.Kind() {
	case dtype.KindExtension:
		return s.extensionField(name, dt)
	case dtype.KindVariant:
		f, err = s.field(name, dt.Storage())
		f.extension, f.children[1].nullable = variantName, true
		return f, err
	case dtype.KindNull:
		f.kind = kindNull
	case dtype.KindBool:
		f.kind = kindBool
	case dtype.KindPrimitive:
		f.kind, f.params = kindInt, [3]int{8 * dt.Width(), flag(dt.PType().IsSigned())}
		if dt.IsFloat() {
			f.kind, f.params = kindFloat, [3]int{dt.Width() / 4}
		}
	case dtype.KindDecimal:
		f.kind, f.params = kindDecimal, [3]int{dt.Precision(), dt.Scale(), 8 * max(leastDecimalWidth, dt.Width())}
	case dtype.KindUTF8:
		f.kind = [2]kind{kindTextView, kindText}[flag(s.PlainStrings)]
	case dtype.KindBinary:
		f.kind = [2]kind{kindBinaryView, kindBinary}[flag(s.PlainStrings)]
	case dtype.KindStruct:
		f.kind, children = kindStruct, dt.Fields()
	case dtype.KindList:
		f.kind, children = kindList, []dtype.Field{{Name: "item", DType: dt.Elem()}}
	case dtype.KindFixedSizeList:
		f.kind, f.params[0], children = kindFixedList, dt.ListSize(), []dtype.Field{{Name: "item", DType: dt.Elem()}}
	case dtype.KindMap:
		f.kind, f.params[0], children = kindMap, flag(dt.KeysSorted()), []dtype.Field{{Name: "entries", DType: dt.Elem()}}
	}
	if uint(dt.ListSize()) > math.MaxInt32 || f.kind == kindMap && dt.Elem().Fields()[0].DType.Nullable() {
		return f, format.Unsupportedf("Arrow has no type for %s", dt)
	}
	f.children = make([]field, len(children))
	for i := 0; err == nil && i < len(children); i++ {
		f.children[i], err = s.field(children[i].Name, children[i].DType)
	}
	return f, err
}

const leastDecimalWidth = 16

func flag(set bool) int {
	if set {
		return 1
	}
	return 0
}

// otherWay turns a [temporal.Unit] into Arrow's number for it, and back: they count in opposite directions.
func otherWay(unit int) int { return int(temporal.Seconds) - unit }

func (s Style) extensionField(name string, dt dtype.DType) (field, error) {
	if t, ok := temporal.Stored(dt); ok {
		f := field{name: name, nullable: dt.Nullable(), zone: t.Zone(), params: [3]int{otherWay(int(t.Unit())), 8 * dt.Storage().Width()}}
		switch t.ID() {
		case temporal.DateID:
			f.kind, f.params[0] = kindDate, flag(t.Unit() != temporal.Days)
		case temporal.TimeID:
			f.kind = kindTime
		case temporal.TimestampID:
			f.kind = kindTimestamp
		default:
			f.kind = kindDuration
		}
		return f, nil
	}
	f, err := s.field(name, dt.Storage())
	if err == nil && f.extension != "" {
		err = format.Unsupportedf("Arrow has no extension type over another, as %s is", dt)
	}
	f.extension, f.metadata = string(dt.Ext().ID()), string(dt.Ext().Metadata())
	if named, ok := dt.Ext().(dtype.ArrowExtType); ok && !s.ByID {
		f.extension, f.metadata = named.ArrowExtension()
	}
	if f.extension == "arrow.uuid" && f.kind == kindFixedList {
		f.kind, f.children = kindFixedBinary, nil
	}
	return f, err
}
