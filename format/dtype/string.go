package dtype

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// String returns the type as in "i32", "decimal(9,2)?" or "list<utf8?>", with a
// question mark after a nullable one.
func (d DType) String() string {
	if d.nullable {
		return d.name() + "?"
	}
	return d.name()
}

func (d DType) name() string {
	switch d.kind {
	case KindBool:
		return "bool"
	case KindPrimitive:
		return d.ptype.String()
	case KindDecimal:
		return fmt.Sprintf("decimal(%d,%d)", d.precision, d.scale)
	case KindUTF8:
		return "utf8"
	case KindBinary:
		return "binary"
	case KindStruct:
		parts := make([]string, len(d.Fields()))
		for i, f := range d.Fields() {
			parts[i] = quoteOdd(f.Name) + ": " + f.DType.String()
		}
		return "struct<" + strings.Join(parts, ", ") + ">"
	case KindList:
		return fmt.Sprintf("list<%s>", d.Elem())
	case KindFixedSizeList:
		return fmt.Sprintf("fixed_size_list<%s, %d>", d.Elem(), d.ListSize())
	case KindMap:
		entry := d.Elem().Fields()
		return fmt.Sprintf("map<%s, %s>", entry[0].DType, entry[1].DType)
	case KindExtension:
		return d.Ext().String()
	case KindVariant:
		return "variant"
	default:
		return "null"
	}
}

// quoteOdd quotes a name that could be mistaken for syntax or holds control characters.
func quoteOdd(name string) string {
	odd := func(r rune) bool { return r != '_' && r != '.' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	if name == "" || strings.ContainsFunc(name, odd) {
		return strconv.Quote(name)
	}
	return name
}
