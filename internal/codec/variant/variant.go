// Package variant checks values in Parquet's Variant binary encoding and renders them as JSON.
//
// A variant is two byte strings, in which all integers are little-endian:
//
//	metadata  header | key count | key offsets, and one more | keys
//	value     header | primitive, short string, object or array
//	object    field count | key IDs | field offsets, and one more | values
//	array     element count | element offsets, and one more | values
//
// The low two bits of a value's header give its kind. The other six give the type of a primitive, the length of a short
// string, or the sizes of a container's integers.
package variant

import (
	"errors"
	"fmt"
)

// MaxDepth is how many objects and arrays may enclose a value.
const MaxDepth = 128

// Each use of a key costs a few bytes of input however long the key is. So that work stays in proportion to input, the
// keys that a value uses may total keyAllowance, plus keyExpansion times the size of the variant.
const (
	keyAllowance = 1 << 20
	keyExpansion = 256
)

var (
	// ErrInvalid is wrapped by errors about bytes that are not a variant that this package knows.
	ErrInvalid = errors.New("invalid variant")
	// ErrLimit is wrapped by errors about variants that nest or expand too much.
	ErrLimit = errors.New("variant exceeds a limit")
)

func invalidf(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrInvalid, fmt.Sprintf(format, args...))
}

// Validate checks a variant. It lets pass two departures from the specification that leave the meaning clear: fields
// that are not in the order of their keys, and unused bytes.
func Validate(metadata, value []byte) error { return walk(metadata, value, nil) }

// Metadata is checked metadata, for the rows that share it.
type Metadata struct {
	keys dictionary
	size int
}

// NewMetadata checks metadata, and keeps it.
func NewMetadata(metadata []byte) (*Metadata, error) {
	keys, err := parseMetadata(metadata)
	return &Metadata{keys, len(metadata)}, err
}

// Validate is [Validate] for a value with this metadata.
func (m *Metadata) Validate(value []byte) error { return walkWith(m.keys, m.size, value, nil) }

// AppendJSON checks a variant as Validate does and appends it to dst as compact JSON. After an error it returns dst.
//
// Decimals are numbers with all their digits. What JSON has no type for is a string: dates and times in ISO 8601,
// binary in base64, UUIDs with hyphens, and "NaN", "Infinity" and "-Infinity".
func AppendJSON(dst, metadata, value []byte) ([]byte, error) {
	out := newPrinter(dst)
	if err := walk(metadata, value, out); err != nil {
		return dst, err
	}
	return out.Bytes(), nil
}
