package expr

import (
	"slices"
	"strings"

	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
)

// Value returns a [Column], or any value that a column can be compared with, as an expression.
func Value(v any) Expr {
	if e, ok := v.(Expr); ok {
		return e
	}
	return Expr{op: opValue, operands: []any{v}}
}

// newExpr makes an expression of operands, among which a [Value] stands for what it holds.
func newExpr(o op, name string, operands ...any) Expr {
	e := Expr{op: o, name: name, operands: slices.Clone(operands)}
	for i, operand := range operands {
		if inner, ok := operand.(Expr); ok && inner.op == opValue {
			e.operands[i] = inner.operands[0]
		}
	}
	return e
}

// Call is a call of a [Function] or an aggregate. Each argument is an Expr, a [Column] or a value:
//
//	expr.Call("date_trunc", "hour", expr.Col("ts"))
//	expr.Call("*", expr.Col("price"), 2)
//	expr.Call("count")                              // count(*)
//	expr.Call("count_distinct", expr.Col("user"))   // count(DISTINCT user)
func Call(name string, args ...any) Expr { return newExpr(opCall, strings.ToLower(name), args...) }

// Cast is CAST(v AS dt).
func Cast(v any, dt dtype.DType) Expr { return Call(castName, v, scalar.Zero(dt)) }

const (
	castName     = "cast"
	indexName    = "[]"
	likeName     = "like_escape"
	countName    = "count"
	distinctName = "count_distinct"
)

// Index is c[key]: the value of a map's key, or the element of a list, counting from 1.
func (c Column) Index(key any) Expr { return Call(indexName, c, key) }

// Index is e[key].
func (e Expr) Index(key any) Expr { return Call(indexName, e, key) }

// Field is e.name.
func (e Expr) Field(name string) Expr { return Value(descend(e, step{field: name})) }

// descend returns an operand one step below another.
func descend(operand any, s step) any {
	e := Value(operand)
	if c, ok := e.Column(); ok {
		return c.then(s)
	}
	e = newExpr(opStep, "", e)
	e.step = s
	return e
}

func (e Expr) test(o op, values ...any) Expr { return newExpr(o, "", append([]any{e}, values...)...) }

// Eq is e = v.
func (e Expr) Eq(v any) Expr { return e.test(opEq, v) }

// Ne is e != v.
func (e Expr) Ne(v any) Expr { return e.test(opNe, v) }

// Lt is e < v.
func (e Expr) Lt(v any) Expr { return e.test(opLt, v) }

// Le is e <= v.
func (e Expr) Le(v any) Expr { return e.test(opLe, v) }

// Gt is e > v.
func (e Expr) Gt(v any) Expr { return e.test(opGt, v) }

// Ge is e >= v.
func (e Expr) Ge(v any) Expr { return e.test(opGe, v) }

// Between is e BETWEEN lo AND hi, both included.
func (e Expr) Between(lo, hi any) Expr { return And(e.Ge(lo), e.Le(hi)) }

// In is e IN (values).
func (e Expr) In(values ...any) Expr { return e.test(opIn, values...) }

// Like is e LIKE pattern, as for [Column.Like].
func (e Expr) Like(pattern string) Expr { return e.test(opLike, pattern) }

// IsNull is e IS NULL.
func (e Expr) IsNull() Expr { return e.test(opIsNull) }

// IsNotNull is e IS NOT NULL.
func (e Expr) IsNotNull() Expr { return Not(e.IsNull()) }

// IsDistinctFrom is e IS DISTINCT FROM v: as e != v, but a null equals a null and no value.
func (e Expr) IsDistinctFrom(v any) Expr { return e.test(opDistinct, v) }

// Named is a column of a result. With no name, it takes that of its column, or else its text.
// With no name, the rows themselves, Value(Col()), stand for all their columns, as * does.
type Named struct {
	Name  string
	Value Expr
}

// As is e AS name.
func (e Expr) As(name string) Named { return Named{name, e} }

// As is c AS name.
func (c Column) As(name string) Named { return Named{name, Value(c)} }

// Ordering is one key of an order. Nulls come last in either direction, unless NullsFirst.
type Ordering struct {
	Value                  Expr
	Descending, NullsFirst bool
}

// Asc orders by e from the least.
func (e Expr) Asc() Ordering { return Ordering{Value: e} }

// Desc orders by e from the greatest.
func (e Expr) Desc() Ordering { return Ordering{Value: e, Descending: true} }

// Asc orders by c from the least.
func (c Column) Asc() Ordering { return Value(c).Asc() }

// Desc orders by c from the greatest.
func (c Column) Desc() Ordering { return Value(c).Desc() }

// Column returns the column, if e is no more than one.
func (e Expr) Column() (Column, bool) {
	if e.op != opValue {
		return Column{}, false
	}
	c, ok := e.operands[0].(Column)
	return c, ok
}

// Call returns the function's name and the arguments, if e is a call.
func (e Expr) Call() (name string, args []Expr, ok bool) {
	if e.op != opCall {
		return "", nil, false
	}
	for _, operand := range e.operands {
		args = append(args, Value(operand))
	}
	return e.name, args, true
}

// Rewrite returns e with each outermost part for which replace returns true replaced.
// A field is offered before the column that it lies within.
func (e Expr) Rewrite(replace func(Expr) (Expr, bool)) Expr {
	if replaced, ok := replace(e); ok {
		return replaced
	}
	if c, ok := e.Column(); ok && len(c.steps) > 1 {
		last := len(c.steps) - 1
		return Value(descend(Value(Column{c.steps[:last]}).Rewrite(replace), c.steps[last]))
	}
	if e.op == opValue {
		return e
	}
	operands := make([]any, len(e.operands))
	for i, operand := range e.operands {
		operands[i] = Value(operand).Rewrite(replace)
	}
	out := newExpr(e.op, e.name, operands...)
	out.step = e.step
	for _, child := range e.children {
		out.children = append(out.children, child.Rewrite(replace))
	}
	return out
}

// Conjuncts returns the parts of an AND at any depth, or else e itself. A row passes if it passes each.
func (e Expr) Conjuncts() (terms []Expr) {
	if e.op != opAnd {
		return []Expr{e}
	}
	for _, child := range e.children {
		terms = append(terms, child.Conjuncts()...)
	}
	return terms
}
