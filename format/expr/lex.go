package expr

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	tokenEnd tokenKind = iota
	tokenWord
	tokenName // in double quotes
	tokenText // in single quotes
	tokenNumber
	tokenSymbol
	tokenBad
)

type token struct {
	kind tokenKind
	// text is without quotes; for a bad token it says what is wrong.
	text       string
	start, end int
}

// is reports whether the token is the given keyword or symbol.
func (t token) is(text string) bool {
	return (t.kind == tokenWord || t.kind == tokenSymbol) && strings.EqualFold(t.text, text)
}

// habits has what to write in place of the characters of other languages.
var habits = map[rune]string{
	'&': "; write AND", '|': "; write OR", '!': "; write NOT", ':': "; write CAST(x AS i32)", '`': `; a name goes in "double quotes"`,
	'‘': "; text goes in plain 'single quotes'", '“': "; text goes in plain 'single quotes'",
}

var (
	numberPattern = regexp.MustCompile(`^(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?`)
	symbols       = []string{"<=", ">=", "<>", "!=", "==", "=", "<", ">", "(", ")", ",", ".", "-", "+", "*", "/", "%", "[", "]", "||"}
	reserved      = []string{"AND", "OR", "NOT", "IN", "IS", "NULL", "LIKE", "BETWEEN", "TRUE", "FALSE"}
)

func isReserved(word string) bool { return slices.Contains(reserved, strings.ToUpper(word)) }

func identifierLen(text string) int {
	for i, r := range text {
		if r != '_' && !unicode.IsLetter(r) && (i == 0 || !unicode.IsDigit(r) && !unicode.IsMark(r)) {
			return i
		}
	}
	return len(text)
}

// scan returns the first token at or after offset.
func scan(source string, offset int) token {
	rest := strings.TrimLeftFunc(source[offset:], unicode.IsSpace)
	start := len(source) - len(rest)
	take := func(kind tokenKind, n int) token { return token{kind, rest[:n], start, start + n} }
	if rest == "" {
		return take(tokenEnd, 0)
	}
	if rest[0] == '\'' || rest[0] == '"' {
		return scanQuoted(rest, start)
	}
	if n := identifierLen(rest); n > 0 {
		return take(tokenWord, n)
	}
	if number := numberPattern.FindString(rest); number != "" {
		return take(tokenNumber, len(number))
	}
	for _, symbol := range symbols {
		if strings.HasPrefix(rest, symbol) {
			return take(tokenSymbol, len(symbol))
		}
	}
	r, _ := utf8.DecodeRuneInString(rest)
	return token{tokenBad, "unexpected " + strconv.QuoteRune(r) + habits[r], start, len(source)}
}

// scanQuoted reads up to the closing quote. A doubled one stands for itself.
func scanQuoted(rest string, start int) token {
	quote, kind := rest[:1], tokenText
	if quote == `"` {
		kind = tokenName
	}
	for end := 1; ; end++ {
		n := strings.Index(rest[end:], quote)
		if n < 0 {
			return token{tokenBad, "this quote is never closed", start, start + len(rest)}
		}
		if end += n + 1; !strings.HasPrefix(rest[end:], quote) {
			return token{kind, strings.ReplaceAll(rest[1:end-1], quote+quote, quote), start, start + end}
		}
	}
}
