package text

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/vortex/vortex/format"
)

// tokens is a JSON value taken apart. Unlike encoding/json it allocates next to nothing, keeps the
// order of keys and the digits of numbers, and takes the bare NaN and Infinity that Python writes.
type tokens struct {
	// multiline says that a line end is a space.
	multiline bool
	data      []byte
	// list has the value first. After an array come its elements, and after an object its keys and values in turn.
	list []token
}

// maxTokens bounds the memory of a long row of short values.
const maxTokens = 1 << 24

// token is a value or a key.
type token struct {
	start, end uint32
	// next is the position in the list of what follows the token and all that it holds.
	next    uint32
	kind    jsonKinds // none for null
	escaped bool
}

// parse takes apart the value at a position of data, and returns its end.
func (t *tokens) parse(data []byte, at int) (end int, err error) {
	t.data, t.list = data, t.list[:0]
	end, ok := t.value(at, 0)
	switch {
	case ok:
		return end, nil
	case len(t.list) > maxTokens:
		return end, format.Limitf("a row has more than %d keys and values", maxTokens)
	case end >= len(data) || data[end] == '\n' || data[end] == '\r':
		return end, format.Invalidf("not JSON at byte %d: the value is cut short", end-at+1)
	case (data[end] == '}' || data[end] == ']') && bytes.HasSuffix(bytes.TrimSpace(data[at:end]), []byte(",")):
		return end, format.Invalidf("not JSON at byte %d: a comma comes before the closing %c", end-at+1, data[end])
	}
	return end, format.Invalidf("not JSON at byte %d: %.20q is unexpected", end-at+1, data[end:min(len(data), end+80)])
}

// value appends the tokens of a value. If it is not JSON, end is where that shows.
func (t *tokens) value(at, depth int) (end int, ok bool) {
	const deepest = 10_000 // as in encoding/json
	if at >= len(t.data) || depth > deepest || len(t.list) > maxTokens {
		return at, false
	}
	made := token{start: uint32(at)}
	switch c := t.data[at]; c {
	case '"':
		made.kind = jsonString
		end, made.escaped, ok = stringEnd(t.data, at+1)
	case '{', '[':
		i := len(t.list)
		t.list = append(t.list, made)
		end, ok = t.container(at, depth)
		t.list[i] = token{start: made.start, end: uint32(end), next: uint32(len(t.list)), kind: pick(c == '{', jsonObject, jsonArray)}
		return end, ok
	default:
		if end, ok = numberEnd(t.data, at); ok {
			made.kind = jsonNumber
		} else {
			end, made.kind, ok = wordEnd(t.data, at)
		}
	}
	made.end, made.next = uint32(end), uint32(len(t.list)+1)
	t.list = append(t.list, made)
	return end, ok
}

func (t *tokens) container(at, depth int) (end int, ok bool) {
	isObject := t.data[at] == '{'
	closing := pick(isObject, byte('}'), ']')
	at, c := t.skip(at + 1)
	if c == closing {
		return at + 1, true
	}
	for {
		if isObject {
			if c != '"' {
				return at, false
			}
			if at, ok = t.value(at, depth); !ok {
				return at, false
			}
			if at, c = t.skip(at); c != ':' {
				return at, false
			}
			at, _ = t.skip(at + 1)
		}
		if at, ok = t.value(at, depth+1); !ok {
			return at, false
		}
		if at, c = t.skip(at); c == closing {
			return at + 1, true
		} else if c != ',' {
			return at, false
		}
		at, c = t.skip(at + 1)
	}
}

// skip returns the next byte that is not a space, or 0 at the end.
func (t *tokens) skip(at int) (int, byte) {
	for ; at < len(t.data); at++ {
		if c := t.data[at]; c > ' ' || c != ' ' && c != '\t' && !(t.multiline && (c == '\n' || c == '\r')) {
			return at, c
		}
	}
	return at, 0
}

// stringEnd returns the position after the quote that closes a string.
func stringEnd(data []byte, at int) (end int, escaped, ok bool) {
	for at < len(data) {
		if at+8 <= len(data) {
			word := binary.LittleEndian.Uint64(data[at:])
			found := matches(word, '"') | matches(word, '\\') | (word-lowBits*' ')&^word&highBits
			if at += bits.TrailingZeros64(found) / 8; found == 0 {
				continue
			}
		}
		switch c := data[at]; {
		case c == '"':
			return at + 1, escaped, true
		case c < ' ':
			return at, escaped, false
		case c != '\\':
			at++
		case !isEscape(data[at+1:]):
			return at, escaped, false
		default:
			at, escaped = at+2, true
		}
	}
	return len(data), escaped, false
}

// isEscape reports whether s may follow a backslash.
func isEscape(s []byte) bool {
	if len(s) > 4 && s[0] == 'u' {
		return len(bytes.TrimLeft(s[1:5], "0123456789abcdefABCDEF")) == 0
	}
	return len(s) > 0 && bytes.IndexByte([]byte(`"\/bfnrt`), s[0]) >= 0
}

func numberEnd(data []byte, at int) (end int, ok bool) {
	if data[at] == '-' {
		at++
	}
	n := countDigits(data[at:])
	if n == 0 || n > 1 && data[at] == '0' {
		return at, false
	}
	if at += n; at < len(data) && data[at] == '.' {
		n = countDigits(data[at+1:])
		at += 1 + n
	}
	if n > 0 && at < len(data) && data[at]|0x20 == 'e' {
		if at++; at < len(data) && (data[at] == '+' || data[at] == '-') {
			at++
		}
		n = countDigits(data[at:])
		at += n
	}
	return at, n > 0
}

var jsonWords = []struct {
	text string
	kind jsonKinds
}{{"null", 0}, {"true", jsonBool}, {"false", jsonBool}, {"NaN", jsonNonFinite}, {"Infinity", jsonNonFinite}, {"-Infinity", jsonNonFinite}}

func wordEnd(data []byte, at int) (end int, kind jsonKinds, ok bool) {
	for _, word := range jsonWords {
		if _, ok := cutPrefix(data[at:], word.text); ok {
			return at + len(word.text), word.kind, true
		}
	}
	return at, 0, false
}

// raw returns a token as it is spelled.
func (t *tokens) raw(i int) []byte { return t.data[t.list[i].start:t.list[i].end] }

// text returns the text of a string, and any other token as it is spelled.
func (t *tokens) text(i int) ([]byte, error) {
	switch tk := &t.list[i]; {
	case tk.kind != jsonString:
		return t.data[tk.start:tk.end], nil
	case !tk.escaped:
		return t.data[tk.start+1 : tk.end-1], nil
	}
	return unescapeJSON(t.raw(i))
}

// unescapeJSON returns the text of a string whose escapes are well formed.
func unescapeJSON(quoted []byte) ([]byte, error) {
	text, rest := make([]byte, 0, len(quoted)), quoted[1:len(quoted)-1]
	for {
		before, after, found := bytes.Cut(rest, []byte{'\\'})
		if text = append(text, before...); !found {
			return text, nil
		}
		if after[0] != 'u' {
			text, rest = append(text, "\"\\/\b\f\n\r\t"[strings.IndexByte(`"\/bfnrt`, after[0])]), after[1:]
			continue
		}
		r := hexRune(after[1:5])
		if rest = after[5:]; utf16.IsSurrogate(r) {
			low, paired := cutPrefix(rest, `\u`)
			if paired {
				r, rest = utf16.DecodeRune(r, hexRune(low[:4])), low[4:]
			}
			if !paired || r == utf8.RuneError {
				return nil, format.Invalidf("%.40s has half of a surrogate pair, which is not Unicode", quoted)
			}
		}
		text = utf8.AppendRune(text, r)
	}
}

func hexRune(digits []byte) rune {
	v, _ := strconv.ParseUint(string(digits), 16, 16)
	return rune(v)
}

// stringOrNonFinite matches strings too, so that nothing within them is taken for a number.
var stringOrNonFinite = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(?:[^"\\]|\\.)*"|NaN|-?Infinity`) })

// document returns a value as strict JSON, with any NaN and Infinity in quotes.
func (t *tokens) document(i int) []byte {
	if !slices.ContainsFunc(t.list[i:t.list[i].next], func(tk token) bool { return tk.kind == jsonNonFinite }) {
		return t.raw(i)
	}
	return stringOrNonFinite().ReplaceAllFunc(t.raw(i), func(match []byte) []byte {
		return pick(match[0] == '"', match, appendString(nil, match))
	})
}
