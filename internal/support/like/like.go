// Package like matches SQL LIKE patterns: % is any run of characters, _ is any
// one character, and a backslash makes the next character literal.
package like

import (
	"bytes"
	"errors"
	"regexp"
	"strings"
)

// Pattern is a compiled pattern, safe for concurrent use.
type Pattern struct {
	parts  [][]byte       // the literal text between percent signs
	prefix string         // the literal text before the first wildcard
	single *regexp.Regexp // set when the pattern has an underscore
}

// Compile parses a pattern, which must be UTF-8.
func Compile(pattern string) (*Pattern, error) {
	p := &Pattern{parts: [][]byte{nil}}
	var expr strings.Builder
	var escaped, wild, underscore bool
	for _, r := range pattern {
		switch {
		case !escaped && r == '\\':
			escaped = true
		case !escaped && r == '%':
			wild = true
			expr.WriteString(".*")
			if len(p.parts) == 1 || len(p.parts[len(p.parts)-1]) > 0 {
				p.parts = append(p.parts, nil)
			}
		case !escaped && r == '_':
			wild, underscore = true, true
			expr.WriteString(".")
		default:
			escaped = false
			expr.WriteString(regexp.QuoteMeta(string(r)))
			last := &p.parts[len(p.parts)-1]
			*last = append(*last, string(r)...)
			if !wild {
				p.prefix += string(r)
			}
		}
	}
	if escaped {
		return nil, errors.New("a LIKE pattern cannot end with a backslash")
	}
	var err error
	if underscore {
		p.single, err = regexp.Compile(`(?s)\A` + expr.String() + `\z`)
	}
	return p, err
}

// Prefix returns the text that every match starts with, and whether the pattern asks for no more.
func (p *Pattern) Prefix() (prefix string, only bool) {
	return p.prefix, p.single == nil && len(p.parts) == 2 && len(p.parts[1]) == 0
}

// Substring returns the text of a pattern of the form %text%.
func (p *Pattern) Substring() (string, bool) {
	if p.single != nil || len(p.parts) != 3 || len(p.parts[0]) > 0 || len(p.parts[2]) > 0 {
		return "", false
	}
	return string(p.parts[1]), true
}

// Match reports whether the whole of text matches.
func (p *Pattern) Match(text []byte) bool {
	if p.single != nil {
		return p.single.Match(text)
	}
	last := len(p.parts) - 1
	text, ok := bytes.CutPrefix(text, p.parts[0])
	if !ok || last == 0 {
		return ok && len(text) == 0
	}
	for _, part := range p.parts[1:last] {
		if _, text, ok = bytes.Cut(text, part); !ok {
			return false
		}
	}
	return bytes.HasSuffix(text, p.parts[last])
}
