package text

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	jsontype "github.com/vortex/vortex/plugins/exttype/json"
)

// json returns the printer of a, which is fully decoded, as JSON on one line.
func (p *printing) json(a array.Array) printer {
	value, valid := p.validJSON(a), p.validity(a)
	if valid.AllValid() {
		return value
	}
	return func(dst []byte, row int) []byte {
		if valid.IsValid(row) {
			return value(dst, row)
		}
		return appendNull(dst, row)
	}
}

func appendNull(dst []byte, _ int) []byte { return append(dst, "null"...) }

func (p *printing) validJSON(a array.Array) printer {
	switch a := a.(type) {
	case *array.Bool, *array.Decimal:
		return p.plain(a)
	case *array.Primitive:
		// JSON has no number for NaN or an infinity.
		return quoteUnless(p.plain(a), func(text []byte) bool { return isDigit(text[len(text)-1]) })
	case *array.Bytes:
		if a.DType().Kind() == dtype.KindBinary {
			return func(dst []byte, row int) []byte {
				return append(base64.StdEncoding.AppendEncode(append(dst, '"'), a.At(row)), '"')
			}
		}
		return func(dst []byte, row int) []byte { return appendString(dst, a.At(row)) }
	case *array.Struct:
		return p.object(a)
	case *array.List:
		return printSequence('[', ']', p.json(a.Elements()), listSpans(a))
	case *array.FixedSizeList:
		size := a.DType().ListSize()
		return printSequence('[', ']', p.json(a.Elements()), func(row int) (int, int) { return row * size, size })
	case *array.Wrapper:
		return p.wrapped(a)
	}
	return appendNull
}

func (p *printing) wrapped(a *array.Wrapper) printer {
	dt := a.DType()
	switch storage := a.Storage().(type) {
	case *array.List:
		if entries, ok := storage.Elements().(*array.Struct); ok && dt.Kind() == dtype.KindMap {
			key, value := quoteUnless(p.plain(entries.Fields()[0]), func([]byte) bool { return false }), p.json(entries.Fields()[1])
			entry := func(dst []byte, i int) []byte { return value(append(key(dst, i), ':'), i) }
			return printSequence('{', '}', entry, listSpans(storage))
		}
	case *array.Struct:
		if dt.Kind() == dtype.KindVariant {
			return p.variant(storage)
		}
	case *array.Bytes:
		if isJSON(dt) {
			return printDocuments(storage)
		}
	}
	if _, ok := dt.Ext().(scalar.Formatter); !ok {
		return p.validJSON(a.Storage())
	}
	// A tensor prints as nested lists.
	return quoteUnless(p.plain(a), func(text []byte) bool {
		return bytes.HasPrefix(text, []byte("[")) && !bytes.ContainsAny(text, "\r\n") && json.Valid(text)
	})
}

func isJSON(dt dtype.DType) bool { return dt.Ext() != nil && dt.Ext().ID() == jsontype.ID }

func printDocuments(documents *array.Bytes) printer {
	return func(dst []byte, row int) []byte {
		compact := bytes.NewBuffer(dst)
		if json.Compact(compact, documents.At(row)) != nil {
			return appendString(dst, documents.At(row))
		}
		return compact.Bytes()
	}
}

func (p *printing) object(a *array.Struct) printer {
	keys, values := make([][]byte, len(a.Fields())), make([]printer, len(a.Fields()))
	for i, field := range a.DType().Fields() {
		if i > 0 {
			keys[i] = []byte{','}
		}
		keys[i], values[i] = append(appendString(keys[i], []byte(field.Name)), ':'), p.json(a.Fields()[i])
	}
	return func(dst []byte, row int) []byte {
		dst = append(dst, '{')
		for i, value := range values {
			dst = value(append(dst, keys[i]...), row)
		}
		return append(dst, '}')
	}
}

func listSpans(a *array.List) func(row int) (start, size int) {
	return func(row int) (int, int) { return int(a.Offsets()[row]), int(a.Sizes()[row]) }
}

func printSequence(opening, closing byte, element printer, span func(row int) (start, size int)) printer {
	return func(dst []byte, row int) []byte {
		dst = append(dst, opening)
		start, size := span(row)
		// Lists can share elements, so a small file can hold a row of any size.
		for i := 0; i < size && len(dst) <= maxRowBytes; i++ {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst = element(dst, start+i)
		}
		return append(dst, closing)
	}
}

// quoteUnless makes a JSON string of whatever plain prints, unless that is JSON already.
func quoteUnless(plain printer, isJSON func([]byte) bool) printer {
	var text []byte
	return func(dst []byte, row int) []byte {
		if text = plain(text[:0], row); isJSON(text) {
			return append(dst, text...)
		}
		return appendString(dst, text)
	}
}

func appendString(dst, text []byte) []byte {
	dst = append(dst, '"')
	for _, c := range text {
		switch {
		case c == '"' || c == '\\':
			dst = append(dst, '\\', c)
		case c >= ' ' && c != 0x7f:
			dst = append(dst, c)
		case c == '\n':
			dst = append(dst, `\n`...)
		case c == '\t':
			dst = append(dst, `\t`...)
		default:
			dst = fmt.Appendf(dst, `\u%04x`, c)
		}
	}
	return append(dst, '"')
}
