package spatial

import (
	"strconv"
	"strings"

	"github.com/vortex/vortex/format/scalar"
)

// FormatValue implements [scalar.Formatter] with well-known text, as in "POINT (1 2)".
// A box prints its two corners, and [WKB] its bytes.
func (t Type) FormatValue(storage scalar.Scalar) string {
	if t.kind == WKB {
		return storage.String()
	}
	name := strings.TrimSpace(string(t.kind) + " " + strings.TrimPrefix(string(t.dimensions), "xy"))
	name, items := strings.ToUpper(name)+" ", storage.Items()
	switch t.kind {
	case Point:
		return name + "(" + coordinate(items) + ")"
	case Box:
		return name + "(" + coordinate(items[:len(items)/2]) + ", " + coordinate(items[len(items)/2:]) + ")"
	default:
		return name + nested(items, listDepth[t.kind])
	}
}

func nested(items []scalar.Scalar, depth int) string {
	if depth == 0 {
		return coordinate(items)
	}
	if len(items) == 0 {
		return "EMPTY"
	}
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = nested(item.Items(), depth-1)
	}
	return "(" + strings.Join(parts, ", ") + ")"
}

func coordinate(ordinates []scalar.Scalar) string {
	parts := make([]string, len(ordinates))
	for i, ordinate := range ordinates {
		parts[i] = strconv.FormatFloat(ordinate.Float(), 'f', -1, 64)
	}
	return strings.Join(parts, " ")
}
