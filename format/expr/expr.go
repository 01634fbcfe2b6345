// Package expr is expressions over rows: conditions, as in SQL's WHERE, and computed values.
//
// Build one from [Col] and [Call], or [Parse] its text:
//
//	expr.And(expr.Col("year").Ge(2020), expr.Call("lower", expr.Col("trip", "from")).In("jfk", "lga"))
//	expr.Parse("year >= 2020 AND lower(trip.from) IN ('jfk', 'lga')")
//
// A scan takes them as they are. [BindWith] and [Project] check them against a dtype, and return
// the forms that are evaluated. A [Function] is a plugin; package plugins/function has the built-in ones.
//
// The logic has three values, and a row passes only if the filter is true. NaN equals
// itself and is above every number, -0.0 equals 0.0, and text orders by its bytes.
// Integers and decimals compare by exact value, whatever the literal's range; against a
// float column a literal becomes the nearest float.
package expr

// Expr is a condition or a value. The zero value is TRUE.
type Expr struct {
	op       op
	children []Expr // of AND, OR and NOT
	// operands are each a Column, an Expr or a Go value. The first is the subject.
	operands []any
	name     string // of a call
	step     step
}

type op string

const (
	opAnd      op = ""
	opOr       op = "OR"
	opNot      op = "NOT"
	opEq       op = "="
	opNe       op = "!="
	opLt       op = "<"
	opLe       op = "<="
	opGt       op = ">"
	opGe       op = ">="
	opIn       op = "IN"
	opLike     op = "LIKE"
	opIsNull   op = "IS NULL"
	opDistinct op = "IS DISTINCT FROM"
	opValue    op = "value"
	opCall     op = "call"
	opStep     op = "step"
)

// And is true where all of conditions are.
func And(conditions ...Expr) Expr { return Expr{op: opAnd, children: conditions} }

// Or is true where any of conditions is.
func Or(conditions ...Expr) Expr { return Expr{op: opOr, children: conditions} }

// Not is true where condition is false, and null where it is null.
func Not(condition Expr) Expr { return Expr{op: opNot, children: []Expr{condition}} }

// Column names a column, a field within one, or the storage of either. A field of a list of
// structs is the list of that field, and the fields of a map are the lists key and value.
//
// Its comparisons take another Column, an [Expr], or a value: nil, a bool, any integer or float,
// a *big.Int, *big.Rat or scalar.Decimal, a string, a []byte, a time.Time, a time.Duration, a
// [Literal], a scalar.Scalar, or a Go value of the column's own type, such as an array of bytes,
// a slice, a struct or a [dtype.ExtValue]. A string compares with any type that reads it.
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

func (c Column) test(o op, values ...any) Expr { return Value(c).test(o, values...) }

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
