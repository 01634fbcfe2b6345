package expr

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/vortex/vortex/format"
)

// Parse reads an expression in a subset of SQL:
//
//	logic       AND  OR  NOT  ( )
//	tests       = != <> < <= > >=   [NOT] BETWEEN   [NOT] IN (...)   [NOT] LIKE, ILIKE ... [ESCAPE '!']
//	            IS [NOT] NULL, TRUE, FALSE or DISTINCT FROM
//	operators   + - * / % ||   f(x, y)   CAST(x AS i32)   attrs['key']   tags[1]
//	columns     a   s.field   "odd name"   ext_storage(a)
//	literals    -1.5   2e-3   'text'   TRUE   NULL   X'ff00'   DATE '2024-01-31'
//
// A literal's keyword is any that the column's type knows. An error gives the position of the
// mistake, counting characters from 1.
func Parse(text string) (Expr, error) {
	p := newParser("filter", text)
	e := p.expression()
	p.expectEnd("an operator, AND, OR or the end")
	return e, p.err
}

// ParseColumn reads a column as a filter spells it.
func ParseColumn(text string) (Column, error) {
	p := newParser("filter", text)
	c, ok := Value(p.postfix()).Column()
	if !ok && p.err == nil {
		p.token = scan(text, 0)
		p.unexpected("a column")
	}
	p.expectEnd("the end")
	return c, p.err
}

// ParseList reads expressions that are separated by commas, as in "service, hour(ts)".
func ParseList(text string) ([]Expr, error) { return parseList("list", text, (*parser).expression) }

// ParseSelect reads the columns of a result, as in "*, price * 2 AS doubled".
func ParseSelect(text string) ([]Named, error) {
	return parseList("select", text, func(p *parser) (item Named) {
		if p.accept("*") {
			return Col().As("")
		}
		if item.Value = p.expression(); p.accept("AS") {
			item.Name = p.name("a name")
		}
		return item
	})
}

// ParseOrder reads the keys of an order, as in "n DESC, service NULLS FIRST".
func ParseOrder(text string) ([]Ordering, error) {
	return parseList("order", text, func(p *parser) (o Ordering) {
		o.Value = p.expression()
		if o.Descending = p.accept("DESC"); !o.Descending {
			p.accept("ASC")
		}
		if p.accept("NULLS") {
			if o.NullsFirst = p.accept("FIRST"); !o.NullsFirst {
				p.expect("LAST")
			}
		}
		return o
	})
}

func parseList[T any](what, text string, item func(*parser) T) (items []T, err error) {
	p := newParser(what, text)
	for more := true; more; more = p.accept(",") {
		items = append(items, item(p))
	}
	if what == "select" {
		p.expectEnd("AS and a name, a comma or the end")
	}
	p.expectEnd("a comma or the end")
	return items, p.err
}

// parser descends recursively. After an error it sees only the end of the text.
type parser struct {
	what, source string
	token        token
	depth        int
	// repeats counts the tests so far that look at their subject more than once.
	repeats int
	err     error
}

func newParser(what, text string) *parser {
	return &parser{what: what, source: text, token: scan(text, 0)}
}

func (p *parser) fail(err error) {
	if p.err == nil {
		p.err = fmt.Errorf("%s, at position %d: %w", p.what, 1+utf8.RuneCountInString(p.source[:p.token.start]), err)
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
	ok := p.token.is(text)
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

func (p *parser) name(want string) string {
	if p.token.kind != tokenName && p.token.kind != tokenWord {
		p.unexpected(want)
	}
	return p.advance().text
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

// chained refuses the nth of a series of operators, each of which is a level, if that is too deep.
func (p *parser) chained(n int) {
	if n > maxDepth/2 {
		p.fail(format.Limitf("more than %d operators in a row", maxDepth/2))
	}
}

func (p *parser) expression() Expr { return p.series("OR", Or, p.and) }
func (p *parser) and() Expr        { return p.series("AND", And, p.not) }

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
	before := p.repeats
	e := p.comparison()
	for n := 1; p.accept("IS"); n++ {
		p.chained(n)
		e = p.is(e, before)
	}
	return e
}

func (p *parser) is(subject Expr, before int) (e Expr) {
	negated := p.accept("NOT")
	switch {
	case p.accept("NULL"):
		e = subject.IsNull()
	case p.token.is("TRUE") || p.token.is("FALSE"):
		e, negated = subject.IsDistinctFrom(p.advance().is("TRUE")), !negated
		p.repeated(before)
	case p.accept("DISTINCT"):
		p.expect("FROM")
		e = subject.IsDistinctFrom(p.comparison())
		p.repeated(before)
	default:
		p.unexpected("NULL, TRUE, FALSE or DISTINCT FROM")
	}
	if negated {
		return Not(e)
	}
	return e
}

// repeated notes a test that looks at its operands more than once. Nesting those multiplies the work.
func (p *parser) repeated(before int) {
	const most = 4
	if p.repeats++; p.repeats-before > most {
		p.fail(format.Limitf("more than %d of BETWEEN, IN and IS within one another", most))
	}
}

var comparisons = map[string]op{"=": opEq, "==": opEq, "!=": opNe, "<>": opNe, "<": opLt, "<=": opLe, ">": opGt, ">=": opGe}

func (p *parser) comparison() Expr {
	e := p.membership()
	if o, ok := comparisons[p.token.text]; ok && p.token.kind == tokenSymbol {
		p.advance()
		return e.test(o, p.membership())
	}
	return e
}

func (p *parser) membership() Expr {
	before := p.repeats
	e := Value(p.operators(0))
	negated := p.accept("NOT")
	switch {
	case p.accept("BETWEEN"):
		p.repeated(before)
		lo := p.operators(0)
		p.expect("AND")
		e = e.Between(lo, p.operators(0))
	case p.token.is("LIKE") || p.token.is("ILIKE"):
		e = p.like(e)
	case p.accept("IN"):
		p.repeated(before)
		e = e.In(p.list()...)
	case negated:
		p.unexpected("BETWEEN, IN, LIKE or ILIKE")
	}
	if negated {
		return Not(e)
	}
	return e
}

func (p *parser) like(subject Expr) Expr {
	name := strings.ToLower(p.advance().text) + "_escape"
	pattern := p.operators(0)
	switch {
	case p.accept("ESCAPE"):
		return Call(name, subject, pattern, p.operators(0))
	case name != likeName:
		return Call(name, subject, pattern, `\`)
	}
	return subject.test(opLike, pattern)
}

func (p *parser) list() (values []any) {
	if p.expect("("); p.accept(")") {
		return nil
	}
	for more := true; more; more = p.accept(",") {
		values = append(values, nest(p, p.expression))
	}
	p.expect(")")
	return values
}
