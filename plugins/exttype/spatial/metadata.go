package spatial

import (
	"encoding/json"
	"errors"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
)

const crsField = 1

// Metadata implements [dtype.ExtType].
func (t Type) Metadata() []byte {
	if t.crs == "" {
		return nil
	}
	return protowire.AppendString(protowire.AppendTag(nil, crsField, protowire.BytesType), t.crs)
}

func (k Kind) read(metadata []byte, stored dtype.DType) (dtype.ExtType, error) {
	t, _ := k.storedAs(stored) // the registry reports storage that differs
	for len(metadata) > 0 {
		field, kind, n := protowire.ConsumeField(metadata)
		if n < 0 {
			return nil, errors.New("the metadata is damaged")
		}
		if field == crsField && kind == protowire.BytesType {
			_, _, tagLen := protowire.ConsumeTag(metadata)
			t.crs, _ = protowire.ConsumeString(metadata[tagLen:])
		}
		metadata = metadata[n:]
	}
	return t, nil
}

// storedAs returns the type whose storage is the given one, nullability aside.
func (k Kind) storedAs(storage dtype.DType) (Type, bool) {
	storage, _ = withoutNulls(storage)
	for _, dimensions := range allDimensions {
		if t := (Type{kind: k, dimensions: dimensions}); t.Storage().Equal(storage) {
			return t, true
		}
	}
	return Type{kind: k, dimensions: XY}, false
}

func withoutNulls(dt dtype.DType) (dtype.DType, error) {
	return dt.AsNonNullable().MapChildren(withoutNulls)
}

// geoArrow is GeoArrow's metadata. The CRS is a string or a PROJJSON object.
type geoArrow struct {
	CRS   json.RawMessage `json:"crs,omitempty"`
	Edges string          `json:"edges,omitempty"`
}

// ArrowExtension implements [dtype.ArrowExtType].
func (t Type) ArrowExtension() (name, metadata string) {
	switch {
	case t.crs == "":
		return t.kind.arrowName(), "{}"
	case strings.HasPrefix(t.crs, "{") && json.Valid([]byte(t.crs)):
		return t.kind.arrowName(), `{"crs":` + t.crs + "}"
	}
	quoted, _ := json.Marshal(t.crs) //nolint:errchkjson // A string always marshals.
	return t.kind.arrowName(), `{"crs":` + string(quoted) + "}"
}

// fromArrow leaves opaque what the format has no room for, so that nothing is lost.
func (k Kind) fromArrow(metadata string, storage dtype.DType) (dtype.ExtType, error) {
	t, ok := k.storedAs(storage)
	if !ok {
		return nil, format.Unsupportedf("the coordinates are not separate doubles")
	}
	var m geoArrow
	if metadata != "" {
		if err := json.Unmarshal([]byte(metadata), &m); err != nil {
			return nil, err
		}
	}
	if m.Edges != "" && m.Edges != "planar" {
		return nil, format.Unsupportedf("the edges are not planar")
	}
	if json.Unmarshal(m.CRS, &t.crs) != nil {
		t.crs = string(m.CRS)
	}
	return t, nil
}
