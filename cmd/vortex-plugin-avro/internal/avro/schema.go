package avro

import (
	"encoding/json"
	"fmt"
	"regexp"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/plugins/exttype/temporal"
	"github.com/vortex/vortex/plugins/exttype/uuid"
)

// schemaOf returns the Avro schema that holds every value of dt, and notes what it cannot keep.
func schemaOf(dt dtype.DType, note func(string)) ([]byte, error) {
	schema, err := (&schemaMaker{note: note}).typeOf(dt)
	if err != nil {
		return nil, err
	}
	return json.Marshal(schema)
}

type schemaMaker struct {
	note    func(string)
	records int
}

func (m *schemaMaker) typeOf(dt dtype.DType) (any, error) {
	t, err := m.validType(dt)
	if dt.Nullable() && dt.Storage().Kind() != dtype.KindNull {
		return []any{"null", t}, err
	}
	return t, err
}

func logical(base, name string) object { return object{"type": base, "logicalType": name} }

func decimal(precision, scale int) object {
	return object{"type": "bytes", "logicalType": "decimal", "precision": precision, "scale": scale}
}

var numberTypes = map[dtype.PType]any{
	dtype.I8: "int", dtype.I16: "int", dtype.I32: "int", dtype.U8: "int", dtype.U16: "int",
	dtype.I64: "long", dtype.U32: "long", dtype.U64: decimal(len("18446744073709551615"), 0),
	dtype.F16: "float", dtype.F32: "float", dtype.F64: "double",
}

func (m *schemaMaker) validType(dt dtype.DType) (any, error) {
	switch dt.Kind() {
	case dtype.KindNull:
		return "null", nil
	case dtype.KindBool:
		return "boolean", nil
	case dtype.KindUTF8:
		return "string", nil
	case dtype.KindBinary:
		return "bytes", nil
	case dtype.KindPrimitive:
		return numberTypes[dt.PType()], nil
	case dtype.KindDecimal:
		if dt.Scale() >= 0 && dt.Scale() <= dt.Precision() {
			return decimal(dt.Precision(), dt.Scale()), nil
		}
	case dtype.KindStruct:
		return m.record(dt)
	case dtype.KindMap, dtype.KindList, dtype.KindFixedSizeList:
		if dt.Kind() == dtype.KindMap && dt.Elem().Fields()[0].DType.Kind() == dtype.KindUTF8 {
			values, err := m.typeOf(dt.Elem().Fields()[1].DType)
			return object{"type": "map", "values": values}, err
		}
		items, err := m.typeOf(dt.Elem())
		return object{"type": "array", "items": items}, err
	case dtype.KindExtension:
		return m.extension(dt)
	default:
	}
	return nil, format.Unsupportedf("Avro cannot hold %s", dt.AsNonNullable())
}

func (m *schemaMaker) extension(dt dtype.DType) (any, error) {
	t, _ := temporal.Of(dt)
	unit := map[temporal.Unit]string{temporal.Seconds: "millis", temporal.Milliseconds: "millis", temporal.Microseconds: "micros", temporal.Nanoseconds: "nanos"}[t.Unit()]
	switch id := dt.Ext().ID(); {
	case id == uuid.ID:
		return logical("string", "uuid"), nil
	case id == temporal.DateID:
		return logical("int", "date"), nil
	case id == temporal.TimeID && unit == "millis":
		return logical("int", "time-millis"), nil
	case id == temporal.TimeID && unit == "micros":
		return logical("long", "time-micros"), nil
	case id == temporal.TimestampID && t.Zone() == "":
		return logical("long", "local-timestamp-"+unit), nil
	case id == temporal.TimestampID:
		if t.Zone() != "UTC" {
			m.note(fmt.Sprintf("Avro has no time zones, so the instants of %s are in UTC", dt.AsNonNullable()))
		}
		return logical("long", "timestamp-"+unit), nil
	}
	m.note(fmt.Sprintf("Avro has no type %s, so its values are written as %s", dt.AsNonNullable(), dt.Storage().AsNonNullable()))
	return m.validType(dt.Storage())
}

var notInName = regexp.MustCompile(`[^A-Za-z0-9_]|^$`)

func (m *schemaMaker) record(dt dtype.DType) (any, error) {
	m.records++
	name, fields, taken := fmt.Sprint("record", m.records), []any{}, map[string]bool{}
	for i, f := range dt.Fields() {
		t, err := m.typeOf(f.DType)
		if err != nil {
			return nil, fmt.Errorf("column %q: %w", f.Name, err)
		}
		own := notInName.ReplaceAllString(f.Name, "_")
		if own[0] <= '9' {
			own = "_" + own
		}
		for taken[own] {
			own = fmt.Sprint(own, "_", i+1)
		}
		if taken[own] = true; own != f.Name {
			m.note(fmt.Sprintf("Avro does not allow the name %q here, so it becomes %s", f.Name, own))
		}
		fields = append(fields, object{"name": own, "type": t})
	}
	return object{"type": "record", "name": name, "fields": fields}, nil
}
