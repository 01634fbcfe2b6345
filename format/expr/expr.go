// Package expr is filters: conditions on rows, as in SQL's WHERE.
//
// Build one from [Col], or [Parse] its text:
//
//	expr.And(expr.Col("year").Ge(2020), expr.Col("trip", "from").In("JFK", "LGA"))
//	expr.Parse("year >= 2020 AND trip.from IN ('JFK', 'LGA')")
//
// [Bind] checks it against a dtype, and returns the form that is evaluated.
//
// The logic has three values, and a row passes only if the filter is true. NaN equals
// itself and is above every number, -0.0 equals 0.0, and text orders by its bytes.
// Integers and decimals compare by exact value, whatever the literal's range; against a
// float column a literal becomes the nearest float.
package expr

import (
	"fmt"
	"strings"
)

// Expr is a condition. The zero value is TRUE.
type Expr struct {
	op       op
	children []Expr // of AND, OR and NOT
	// operands are a Column or a Go value. The first is the subject.
	operands []any
}

type op string

const (
	opAnd    op = ""
	opOr     op = "OR"
	opNot    op = "NOT"
	opEq     op = "="
	opNe     op = "!="
	opLt     op = "<"
	opLe     op = "<="
	opGt     op = ">"
	opGe     op = ">="
	opIn     op = "IN"
	opLike   op = "LIKE"
	opIsNull op = "IS NULL"
)

// And is true where all of conditions are.
func And(conditions ...Expr) Expr { return Expr{op: opAnd, children: conditions} }

// Or is true where any of conditions is.
func Or(conditions ...Expr) Expr { return Expr{op: opOr, children: conditions} }

// Not is true where condition is false, and null where it is null.
func Not(condition Expr) Expr { return Expr{op: opNot, children: []Expr{condition}} }

// Column names a column, a field within one, or the storage of either.
//
// Its comparisons take another Column of the same dtype, or a value: nil, a bool, any
// integer or float, a *big.Int or *big.Rat, a string, a []byte, a time.Time, a
// time.Duration, a [16]byte for a UUID, a [Literal], or a scalar.Scalar.
type Column struct{ steps []step }

type step struct {
	field   string
	storage bool
}

// Col names a column, or with more names a field within it. With none, it names the rows themselves.
func Col(names ...string) (c Column) {
	for _, name := range names {
		c = c.Field(name)
	}
	return c
}

// Field names a field of the struct c.
func (c Column) Field(name string) Column { return c.then(step{field: name}) }

// Storage names the storage of the extension column c, as ext_storage(c) does.
func (c Column) Storage() Column { return c.then(step{storage: true}) }

func (c Column) then(s step) Column { return Column{append(c.steps[:len(c.steps):len(c.steps)], s)} }

func (c Column) test(o op, values ...any) Expr {
	return Expr{op: o, operands: append([]any{c}, values...)}
}

// Eq is c = v.
func (c Column) Eq(v any) Expr { return c.test(opEq, v) }

// Ne is c != v.
func (c Column) Ne(v any) Expr { return c.test(opNe, v) }

// Lt is c < v.
func (c Column) Lt(v any) Expr { return c.test(opLt, v) }

// Le is c <= v.
func (c Column) Le(v any) Expr { return c.test(opLe, v) }

// Gt is c > v.
func (c Column) Gt(v any) Expr { return c.test(opGt, v) }

// Ge is c >= v.
func (c Column) Ge(v any) Expr { return c.test(opGe, v) }

// Between is c BETWEEN lo AND hi, both included.
func (c Column) Between(lo, hi any) Expr { return And(c.Ge(lo), c.Le(hi)) }

// In is c IN (values).
func (c Column) In(values ...any) Expr { return c.test(opIn, values...) }

// Like is c LIKE pattern: % is any run of characters, _ is any one, and a backslash makes the next one literal.
func (c Column) Like(pattern string) Expr { return c.test(opLike, pattern) }

// IsNull is c IS NULL.
func (c Column) IsNull() Expr { return c.test(opIsNull) }

// IsNotNull is c IS NOT NULL.
func (c Column) IsNotNull() Expr { return Not(c.IsNull()) }

// String returns the column as a filter spells it.
func (c Column) String() (text string) {
	for i, s := range c.steps {
		switch {
		case s.storage:
			text = "ext_storage(" + text + ")"
		case i > 0:
			text += "." + quoteName(s.field)
		default:
			text = quoteName(s.field)
		}
	}
	return text
}

func quoteName(name string) string {
	if name != "" && identifierLen(name) == len(name) && !isReserved(name) {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

// String returns the condition as text, with names and values quoted so that [Parse] reads them back.
func (e Expr) String() string {
	var parts []string
	for _, child := range e.children {
		parts = append(parts, "("+child.String()+")")
	}
	for _, operand := range e.operands {
		parts = append(parts, operandText(operand))
	}
	switch {
	case len(parts) == 0:
		return operandText(e.op == opAnd)
	case e.op == opAnd:
		return strings.Join(parts, " AND ")
	case e.op == opNot:
		return "NOT " + parts[0]
	case e.op == opIsNull:
		return parts[0] + " IS NULL"
	case e.op == opIn:
		return fmt.Sprintf("%s IN (%s)", parts[0], strings.Join(parts[1:], ", "))
	}
	return strings.Join(parts, " "+string(e.op)+" ")
}
