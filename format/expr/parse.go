package expr

import (
	"encoding/hex"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/scalar"
)

// Parse reads a filter in a subset of SQL: = != <> < <= > >=, [NOT] BETWEEN, [NOT] IN (...),
// IS [NOT] NULL, [NOT] LIKE, AND, OR, NOT and parentheses. Columns are written a, s.field,
// "odd name" or ext_storage(a). Literals are as in -1.5, 2e-3, 'text', TRUE, NULL, X'ff00'
// and DATE '2024-01-31', where the keyword is any that the column's type knows.
//
// An error gives the position of the mistake, counting characters from 1.
func Parse(text string) (Expr, error) {
	p := parser{source: text, token: scan(text, 0)}
	e := p.or()
	p.expectEnd("AND, OR or the end")
	return e, p.err
}

// ParseColumn reads a column as a filter spells it.
func ParseColumn(text string) (Column, error) {
	p := parser{source: text, token: scan(text, 0)}
	c := p.column()
	p.expectEnd("the end")
	return c, p.err
}

// parser descends recursively. After an error it sees only the end of the text.
type parser struct {
	source string
	token  token
	depth  int
	err    error
}

func (p *parser) fail(err error) {
	if p.err == nil {
		p.err = fmt.Errorf("filter, at position %d: %w", 1+utf8.RuneCountInString(p.source[:p.token.start]), err)
	}
	p.token = token{start: len(p.source), end: len(p.source)}
}

func (p *parser) unexpected(want string) {
	switch p.token.kind {
	case tokenBad:
		p.fail(format.Invalidf("%s", p.token.text))
	case tokenEnd:
		p.fail(format.Invalidf("expected %s, but it ends there", want))
	default:
		p.fail(format.Invalidf("expected %s, but found %.40q", want, p.source[p.token.start:p.token.end]))
	}
}

func (p *parser) advance() (t token) {
	t, p.token = p.token, scan(p.source, p.token.end)
	return t
}

// accept consumes the given keyword or symbol, if it comes next.
func (p *parser) accept(text string) bool {
	ok := (p.token.kind == tokenWord || p.token.kind == tokenSymbol) && strings.EqualFold(p.token.text, text)
	if ok {
		p.advance()
	}
	return ok
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.unexpected(text)
	}
}

func (p *parser) expectEnd(want string) {
	if p.token.kind != tokenEnd {
		p.unexpected(want)
	}
}

// nest parses one level deeper.
func nest[T any](p *parser, parse func() T) (v T) {
	limit := format.Limits{}.WithDefaults().MaxDepth
	if p.depth++; p.depth > limit {
		p.fail(format.Limitf("nested more than %d deep", limit))
	} else {
		v = parse()
	}
	p.depth--
	return v
}

func (p *parser) or() Expr  { return p.series("OR", Or, p.and) }
func (p *parser) and() Expr { return p.series("AND", And, p.not) }

func (p *parser) series(keyword string, join func(...Expr) Expr, term func() Expr) Expr {
	terms := []Expr{term()}
	for p.accept(keyword) {
		terms = append(terms, term())
	}
	if len(terms) == 1 {
		return terms[0]
	}
	return join(terms...)
}

func (p *parser) not() Expr {
	if p.accept("NOT") {
		return Not(nest(p, p.not))
	}
	if p.accept("(") {
		e := nest(p, p.or)
		p.expect(")")
		return e
	}
	return p.condition()
}

var comparisons = map[string]op{"=": opEq, "==": opEq, "!=": opNe, "<>": opNe, "<": opLt, "<=": opLe, ">": opGt, ">=": opGe}

func (p *parser) condition() Expr {
	subject := p.operand()
	test := func(o op, values ...any) Expr { return Expr{op: o, operands: append([]any{subject}, values...)} }
	if o, ok := comparisons[p.token.text]; ok && p.token.kind == tokenSymbol {
		p.advance()
		return test(o, p.operand())
	}
	is := p.accept("IS")
	negated := p.accept("NOT")
	var e Expr
	switch {
	case is:
		p.expect("NULL")
		e = test(opIsNull)
	case p.accept("BETWEEN"):
		lo := p.operand()
		p.expect("AND")
		e = And(test(opGe, lo), test(opLe, p.operand()))
	case p.accept("LIKE"):
		e = test(opLike, p.operand())
	case p.accept("IN"):
		e = test(opIn, p.list()...)
	case negated:
		p.unexpected("BETWEEN, IN or LIKE")
	default: // a bool on its own
		e = test(opEq, true)
	}
	if negated {
		return Not(e)
	}
	return e
}

func (p *parser) list() (values []any) {
	if p.expect("("); p.accept(")") {
		return nil
	}
	for more := true; more; more = p.accept(",") {
		values = append(values, p.operand())
	}
	p.expect(")")
	return values
}

func (p *parser) operand() any {
	switch next := scan(p.source, p.token.end); {
	case p.accept("NULL"):
		return nil
	case p.accept("TRUE"):
		return true
	case p.accept("FALSE"):
		return false
	case p.accept("-"):
		return p.number("-")
	case p.accept("+") || p.token.kind == tokenNumber:
		return p.number("")
	case p.token.kind == tokenText:
		return p.advance().text
	case p.token.kind == tokenWord && !isReserved(p.token.text) && next.kind == tokenText:
		return p.keywordLiteral()
	}
	return p.column()
}

func (p *parser) number(sign string) any {
	if p.token.kind != tokenNumber {
		p.unexpected("a number")
		return nil
	}
	r, err := scalar.ParseNumber(sign + p.token.text)
	if err != nil {
		p.fail(err)
	}
	p.advance()
	return r
}

func (p *parser) keywordLiteral() any {
	keyword := strings.ToUpper(p.advance().text)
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

func (p *parser) column() (c Column) {
	next := scan(p.source, p.token.end)
	switch {
	case next.kind == tokenSymbol && next.text == "(" && p.accept("ext_storage"):
		p.advance()
		c = nest(p, p.column).Storage()
		p.expect(")")
	case p.token.kind == tokenName || p.token.kind == tokenWord && !isReserved(p.token.text):
		c = Col(p.advance().text)
	default:
		p.unexpected("a column or a value")
	}
	for p.accept(".") {
		if p.token.kind != tokenName && p.token.kind != tokenWord {
			p.unexpected("a field's name")
		}
		c.steps = append(c.steps, step{field: p.advance().text})
	}
	return c
}
