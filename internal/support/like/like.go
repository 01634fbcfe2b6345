// Package like matches SQL LIKE patterns: % is any run of characters, _ is any
// one character, and a backslash makes the next character literal.
package like

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// Pattern is a compiled pattern, safe for concurrent use.
type Pattern struct {
	parts    []part // what lies between percent signs
	prefix   string // the literal text before the first wildcard
	literals []string
}

// part is a fixed number of characters.
type part struct {
	// runes has anyRune for each underscore.
	runes []rune
	// text is the same as bytes, if there is no underscore.
	text       []byte
	underscore bool
	search     *search
}

const anyRune = -1

// MaxSearched is the most characters between two percent signs, if an underscore is among them.
// Searching for those takes a step for each 64 of them at each character of the text.
const MaxSearched = 4096

// Compile parses a pattern, which must be UTF-8.
func Compile(pattern string) (*Pattern, error) {
	p := &Pattern{parts: []part{{}}}
	var run strings.Builder
	escaped, wild := false, false
	endRun := func() {
		if !wild {
			p.prefix = run.String()
		}
		if run.Len() > 0 {
			p.literals = append(p.literals, run.String())
		}
		run.Reset()
		wild = true
	}
	for _, r := range pattern {
		switch last := &p.parts[len(p.parts)-1]; {
		case !escaped && r == '\\':
			escaped = true
		case !escaped && r == '%':
			if endRun(); len(p.parts) == 1 || len(last.runes) > 0 {
				p.parts = append(p.parts, part{})
			}
		case !escaped && r == '_':
			endRun()
			last.runes, last.underscore = append(last.runes, anyRune), true
		default:
			escaped = false
			run.WriteRune(r)
			last.runes, last.text = append(last.runes, r), utf8.AppendRune(last.text, r)
		}
	}
	if endRun(); escaped {
		return nil, errors.New("a LIKE pattern cannot end with a backslash")
	}
	for i := 1; i < len(p.parts)-1; i++ {
		switch inner := &p.parts[i]; {
		case !inner.underscore:
		case len(inner.runes) > MaxSearched:
			return nil, fmt.Errorf("a LIKE pattern may have at most %d characters between two %% if one is a _", MaxSearched)
		default:
			inner.search = newSearch(inner.runes)
		}
	}
	return p, nil
}

// Quote returns the pattern that only text matches.
func Quote(text string) string { return quoter.Replace(text) }

var quoter = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)

// Prefix returns the text that every match starts with, and whether the pattern asks for no more.
func (p *Pattern) Prefix() (prefix string, only bool) {
	return p.prefix, len(p.parts) == 2 && !p.parts[0].underscore && len(p.parts[1].runes) == 0
}

// Substring returns the text of a pattern of the form %text%.
func (p *Pattern) Substring() (string, bool) {
	if len(p.parts) != 3 || p.parts[1].underscore || len(p.parts[0].runes) > 0 || len(p.parts[2].runes) > 0 {
		return "", false
	}
	return string(p.parts[1].text), true
}

// Literals returns the runs of text between wildcards, in order.
func (p *Pattern) Literals() []string { return p.literals }

// Match reports whether the whole of text matches. Taking the first place for each inner
// part leaves the most room for the rest, so nothing is tried twice.
func (p *Pattern) Match(text []byte) bool {
	last := len(p.parts) - 1
	text, ok := p.parts[0].cutPrefix(text)
	if !ok || last == 0 {
		return ok && len(text) == 0
	}
	for i := 1; i < last; i++ {
		if inner := &p.parts[i]; inner.underscore {
			text, ok = inner.search.after(text)
		} else {
			_, text, ok = bytes.Cut(text, inner.text)
		}
		if !ok {
			return false
		}
	}
	return p.parts[last].isSuffix(text)
}

func (p *part) cutPrefix(text []byte) ([]byte, bool) {
	if !p.underscore {
		return bytes.CutPrefix(text, p.text)
	}
	for _, want := range p.runes {
		r, size := utf8.DecodeRune(text)
		if size == 0 || want != anyRune && r != want {
			return nil, false
		}
		text = text[size:]
	}
	return text, true
}

func (p *part) isSuffix(text []byte) bool {
	if !p.underscore {
		return bytes.HasSuffix(text, p.text)
	}
	for _, want := range slices.Backward(p.runes) {
		r, size := utf8.DecodeLastRune(text)
		if size == 0 || want != anyRune && r != want {
			return false
		}
		text = text[:len(text)-size]
	}
	return true
}
