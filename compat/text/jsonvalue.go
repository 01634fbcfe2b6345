package text

import (
	"bytes"
	"encoding/json"
	"errors"
	"iter"
	"regexp"
	"sync"

	"github.com/vortex/vortex/format"
)

// The functions of this file take apart JSON that checkJSON has passed. They allocate next
// to nothing and keep the order of keys and the digits of numbers, which encoding/json would not.

func checkJSON(s []byte) error {
	if json.Valid(s) {
		return nil
	}
	err := json.Unmarshal(s, new(json.RawMessage))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return format.Invalidf("not JSON at byte %d: %v", syntax.Offset, err)
	}
	return format.Invalidf("not JSON: %v", err)
}

// stringOrNonFinite matches strings too, so that nothing within them is taken for a number.
var stringOrNonFinite = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(?:[^"\\]|\\.)*"|NaN|-?Infinity`) })

// strictJSON checks JSON, and quotes the bare NaN and Infinity that Python writes in it.
func strictJSON(s []byte) ([]byte, error) {
	if json.Valid(s) {
		return s, nil
	}
	quoted := stringOrNonFinite().ReplaceAllFunc(s, func(token []byte) []byte {
		if token[0] == '"' {
			return token
		}
		return appendString(nil, token)
	})
	return quoted, checkJSON(quoted)
}

// items yields the elements of an array, or the keys and values of an object in turn.
func items(container []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		rest := container[1 : len(container)-1]
		for at := 0; at < len(rest); {
			if isSeparator(rest[at]) {
				at++
				continue
			}
			size := valueSize(rest[at:])
			if !yield(rest[at : at+size]) {
				return
			}
			at += size
		}
	}
}

// members yields the keys, still quoted, and the values of an object.
func members(object []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		var key []byte
		for item := range items(object) {
			switch {
			case key == nil:
				key = item
			case !yield(key, item):
				return
			default:
				key = nil
			}
		}
	}
}

func isSeparator(c byte) bool { return c <= ' ' || c == ',' || c == ':' }

// valueSize returns the length of the value that s starts with.
func valueSize(s []byte) int {
	depth := 0
	for at := 0; at < len(s); at++ {
		switch s[at] {
		case '"':
			for at++; s[at] != '"'; at++ {
				if s[at] == '\\' {
					at++
				}
			}
		case '[', '{':
			depth++
		case ']', '}':
			depth--
		default:
			if depth == 0 && isSeparator(s[at]) {
				return at
			}
		}
	}
	return len(s)
}

// unquote returns the text of a string.
func unquote(quoted []byte) ([]byte, error) {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1], nil
	}
	var s string
	if err := json.Unmarshal(quoted, &s); err != nil {
		return nil, format.Invalidf("%v", err)
	}
	text, replacement := []byte(s), []byte("\ufffd")
	if n := bytes.Count(text, replacement); n > 0 && n > bytes.Count(quoted, replacement)+bytes.Count(bytes.ToLower(quoted), []byte(`\ufffd`)) {
		return nil, format.Invalidf("%.40s has half of a surrogate pair, which is not Unicode", quoted)
	}
	return text, nil
}
