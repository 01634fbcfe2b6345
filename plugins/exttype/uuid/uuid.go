// Package uuid holds the extension type "vortex.uuid": 16 bytes, stored as a
// fixed-size list of u8, with the equality and order of those bytes.
//
// The metadata is empty, or one byte that names the version of every value.
package uuid

import (
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/registry"
)

// ID names the type in files.
const ID format.ExtID = "vortex.uuid"

const (
	size      = 16
	arrowName = "arrow.uuid"
)

// DType returns the type of UUIDs of any version.
func DType() dtype.DType {
	dt, _ := dtype.Extension(anyVersion{}) // it has no metadata to be wrong
	return dt
}

// Versioned returns the type of UUIDs of one version: 1 to 8, or 0 and 15 for
// the nil and the max UUID. The nil UUID is a value of every version.
func Versioned(version uint8) (dtype.DType, error) {
	return dtype.Extension(oneVersion{version: version})
}

// Plugin returns the plugin that reads the type.
func Plugin() registry.Plugin {
	return registry.Plugin{Name: "uuid", ExtTypes: []registry.ExtType{{ID: ID, Read: read, Parse: parseType, ArrowName: arrowName, FromArrow: fromArrow}}}
}

func read(metadata []byte, _ dtype.DType) (dtype.ExtType, error) {
	switch len(metadata) {
	case 0:
		return anyVersion{}, nil
	case 1:
		return oneVersion{version: metadata[0]}, nil
	default:
		return nil, fmt.Errorf("the metadata has %d bytes, not 0 or 1", len(metadata))
	}
}

// parseType reads "uuid", or one of a version such as "uuid[v4]".
func parseType(spelled string) (dtype.ExtType, error) {
	if spelled == "uuid" || spelled == string(ID) {
		return anyVersion{}, nil
	}
	for version := range uint8(maxNibble + 1) {
		if t := (oneVersion{version: version}); spelled == t.String() {
			return t, nil
		}
	}
	return nil, nil
}

func fromArrow(_ string, storage dtype.DType) (dtype.ExtType, error) {
	if !storage.Equal(anyVersion{}.Storage()) {
		return nil, fmt.Errorf("the storage is not %d bytes", size)
	}
	return anyVersion{}, nil
}

type anyVersion struct{}

func (anyVersion) ID() format.ExtID                        { return ID }
func (anyVersion) Metadata() []byte                        { return nil }
func (anyVersion) Storage() dtype.DType                    { return storageType }
func (anyVersion) Validate() error                         { return nil }
func (anyVersion) Claims() dtype.Claims                    { return dtype.Equality | dtype.Order }
func (anyVersion) String() string                          { return "uuid" }
func (anyVersion) ArrowExtension() (name, metadata string) { return arrowName, "" }

var storageType = dtype.FixedSizeList(dtype.U8.DType(), size)

func (anyVersion) FormatValue(storage scalar.Scalar) string {
	value := bytesOf(storage)
	return formatText(value[:])
}

// ToGo returns a [16]byte.
func (anyVersion) ToGo(storage scalar.Scalar) (any, error) { return bytesOf(storage), nil }

// FromGo takes a [16]byte.
func (anyVersion) FromGo(v any) (scalar.Scalar, error) {
	value, ok := v.([size]byte)
	if !ok {
		return scalar.Scalar{}, format.Invalidf("a %T is not a value of uuid", v)
	}
	items := make([]scalar.Scalar, size)
	for i, b := range value {
		items[i] = scalar.Of(b)
	}
	return scalar.Composite(storageType, items...)
}

// Literal reads a filter's UUID literal as its 16 bytes.
func (anyVersion) Literal(keyword, text string) (any, error) {
	if keyword != "UUID" {
		return nil, format.Invalidf("cannot compare uuid with a %s literal", keyword)
	}
	return parseText(text)
}

// ParseValue implements [scalar.Parser].
func (t anyVersion) ParseValue(text string) (scalar.Scalar, error) {
	b, err := parseText(text)
	if err != nil {
		return scalar.Scalar{}, err
	}
	return t.FromGo([size]byte(b))
}

func bytesOf(storage scalar.Scalar) (value [size]byte) {
	for i, item := range storage.Items() {
		value[i] = byte(item.Bits())
	}
	return value
}

func formatText(b []byte) string {
	digits := hex.EncodeToString(b)
	return digits[:8] + "-" + digits[8:12] + "-" + digits[12:16] + "-" + digits[16:20] + "-" + digits[20:]
}

// parseText takes 32 hexadecimal digits, with the usual hyphens or with none.
func parseText(text string) ([]byte, error) {
	b, err := hex.DecodeString(strings.ReplaceAll(text, "-", ""))
	if err != nil || len(b) != size || len(text) != 2*size && !strings.EqualFold(text, formatText(b)) {
		return nil, format.Invalidf("%.60q is not a valid UUID", text)
	}
	return b, nil
}
