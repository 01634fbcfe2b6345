package expr

import (
	"encoding/hex"
	"slices"
	"strings"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/scalar"
)

// levels has the binary operators, from those that bind least.
var levels = [][]string{{"||"}, {"+", "-"}, {"*", "/", "%"}}

// operators returns a Column, a literal or an Expr, as do the methods below it.
func (p *parser) operators(level int) any {
	if level == len(levels) {
		return p.signed()
	}
	left := p.operators(level + 1)
	for n := 1; slices.ContainsFunc(levels[level], p.token.is); n++ {
		p.chained(n)
		name := p.advance().text
		left = Call(name, left, p.operators(level+1))
	}
	return left
}

func (p *parser) signed() any {
	switch {
	case p.accept("+"):
		return nest(p, p.signed)
	case !p.accept("-"):
		return p.postfix()
	case p.token.kind == tokenNumber:
		return p.number("-")
	}
	return Call("-", nest(p, p.signed))
}

func (p *parser) postfix() any {
	operand := p.primary()
	for n := 1; ; n++ {
		switch p.chained(n); {
		case p.accept("."):
			operand = descend(operand, step{field: p.name("a field's name")})
		case p.accept("["):
			operand = Call(indexName, operand, nest(p, p.expression))
			p.expect("]")
		default:
			return operand
		}
	}
}

func (p *parser) primary() any {
	switch {
	case p.accept("NULL"):
		return nil
	case p.accept("TRUE"):
		return true
	case p.accept("FALSE"):
		return false
	case p.accept("("):
		e := nest(p, p.expression)
		p.expect(")")
		return e
	case p.token.kind == tokenNumber:
		return p.number("")
	case p.token.kind == tokenText:
		return p.advance().text
	case p.token.kind == tokenName:
		return Col(p.advance().text)
	case p.token.kind != tokenWord || isReserved(p.token.text):
		p.unexpected("a column or a value")
		return nil
	}
	switch word := p.advance().text; {
	case p.token.kind == tokenText:
		return p.keywordLiteral(strings.ToUpper(word))
	case p.token.is("("):
		return nest(p, func() any { return p.call(strings.ToLower(word)) })
	case strings.EqualFold(word, "INTERVAL") && p.token.kind == tokenNumber:
		count := p.advance().text
		return Literal{"INTERVAL", count + " " + p.name("a unit, such as DAY")}
	case strings.EqualFold(word, "CASE") && p.token.is("WHEN"):
		p.fail(format.Invalidf("there is no CASE; a test is a value too, as in sum(n > 0)"))
	default:
		return Col(word)
	}
	return nil
}

func (p *parser) number(sign string) any {
	text := sign + p.token.text
	r, err := scalar.ParseNumber(text)
	if err != nil {
		p.fail(err)
		return nil
	}
	p.advance()
	return number{r, text}
}

func (p *parser) keywordLiteral(keyword string) any {
	if keyword != "X" {
		return Literal{keyword, p.advance().text}
	}
	data, err := hex.DecodeString(p.token.text)
	if err != nil {
		p.fail(format.Invalidf("%.40q is not pairs of hexadecimal digits", p.token.text))
	}
	p.advance()
	return data
}

// call reads from the parenthesis after a name.
func (p *parser) call(name string) (operand any) {
	first := scan(p.source, p.token.end)
	second := scan(p.source, first.end)
	switch {
	case name == "ext_storage":
		p.advance()
		operand = descend(p.expression(), step{storage: true})
	case name == castName:
		p.advance()
		from := p.expression()
		p.expect("AS")
		operand = Call(name, from, p.typeName())
	case name == "extract" && second.is("FROM"):
		p.fail(format.Invalidf("write %.20s(...) in place of extract", strings.ToLower(first.text)))
	case name == countName && first.is("*"):
		p.token, operand = second, Call(name)
	case name == countName && first.is("DISTINCT") && !second.is(")") && !second.is("."):
		p.token = second
		operand = Call(distinctName, p.expression())
	default:
		return Call(name, p.list()...)
	}
	p.expect(")")
	return operand
}

// typeName returns the text up to the parenthesis that closes a cast.
func (p *parser) typeName() string {
	start, depth := p.token.start, 0
	for i, c := range []byte(p.source[start:]) {
		if c == '(' {
			depth++
		}
		if c != ')' {
			continue
		}
		if depth--; depth < 0 {
			p.token = scan(p.source, start+i)
			return strings.TrimSpace(p.source[start : start+i])
		}
	}
	p.unexpected("a dtype and )")
	return ""
}
