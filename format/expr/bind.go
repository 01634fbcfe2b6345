package expr

import (
	"cmp"
	"context"
	"fmt"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
)

// Filter is a condition that has been checked against a dtype. It is safe for concurrent use.
type Filter struct {
	root       *node
	columns    []Path
	conditions []*Condition
}

// Columns returns the columns that the filter reads. Its other methods number them so.
func (f *Filter) Columns() []Path { return f.columns }

// node is a condition with every NOT pushed down to the tests. That leaves a filter only the
// rows where each node is true to track, and not also those where it is null.
type node struct {
	kind     nodeKind
	children []*node
	subject  *value
	// predicate is that of a test.
	predicate *array.Predicate
	// other and accepts make a comparison of two values: which of less, equal and greater pass.
	other     *value
	accepts   [3]bool
	condition *Condition
}

type nodeKind uint8

const (
	kindAll     nodeKind = iota // true if there are no children
	kindAny                     // false if there are none
	kindUnknown                 // null
	kindTest
	kindNull
	kindNotNull
	kindPair
)

func constant(v bool) *node {
	if v {
		return &node{kind: kindAll}
	}
	return &node{kind: kindAny}
}

func unknown() *node { return &node{kind: kindUnknown} }

// Bind checks e against rows of dt. A mistake is a [format.ErrInvalid] that names the column and the types.
// It knows no function, and so no arithmetic: see [BindWith].
func Bind(e Expr, dt dtype.DType) (*Filter, error) { return BindWith(e, dt, nil) }

// BindWith is [Bind] with the functions of a catalog, such as plugins.Default().
func BindWith(e Expr, dt dtype.DType, catalog Catalog) (*Filter, error) {
	b := newBinder(dt, catalog)
	root, err := b.bind(e, false)
	if err != nil {
		return nil, fmt.Errorf("filter: %w", err)
	}
	return &Filter{root, b.columns, root.describe(b.columns, nil)}, nil
}

type binder struct {
	dt      dtype.DType
	catalog Catalog
	x       *array.Exec // for constants
	columns []Path
	numbers map[string]int
	depth   int
}

func newBinder(dt dtype.DType, catalog Catalog) *binder {
	if catalog == nil {
		catalog = noCatalog{}
	}
	return &binder{dt: dt, catalog: catalog, x: newExec(), numbers: map[string]int{}}
}

func newExec() *array.Exec { return array.NewExec(context.Background(), format.Limits{}) }

func (b *binder) bind(e Expr, negated bool) (*node, error) {
	defer func() { b.depth-- }()
	if err := b.enter(); err != nil {
		return nil, err
	}
	switch e.op {
	case opNot:
		return b.bind(e.children[0], !negated)
	case opValue, opCall, opStep:
		return b.bind(e.Eq(true), negated)
	case opAnd, opOr:
	default:
		operands, err := b.values(e.operands)
		if err != nil {
			return nil, err
		}
		return b.leaf(e.op, operands[0], operands[1:], negated)
	}
	children := make([]*node, len(e.children))
	for i, child := range e.children {
		var err error
		if children[i], err = b.bind(child, negated); err != nil {
			return nil, err
		}
	}
	return join((e.op == opAnd) != negated, children...), nil
}

// accepted says, for each comparison, which of less, equal and greater make it true.
var accepted = map[op][3]bool{
	opEq: {false, true, false}, opNe: {true, false, true}, opLt: {true, false, false},
	opLe: {true, true, false}, opGt: {false, false, true}, opGe: {false, true, true},
}

func (b *binder) leaf(o op, subject *value, values []*value, negated bool) (*node, error) {
	if accepts, ok := accepted[o]; ok {
		for i := range accepts {
			accepts[i] = accepts[i] != negated
		}
		return b.comparison(subject, accepts, values[0])
	}
	switch o {
	case opIsNull:
		return isNull(subject, !negated), nil
	case opDistinct:
		return b.distinct(subject, values[0], negated)
	case opIn:
		return b.in(subject, values, negated)
	default:
		return b.like(subject, values[0], negated)
	}
}

func isNull(v *value, null bool) *node {
	switch {
	case v.kind == valueConstant:
		return constant((v.literal == nil) == null)
	case null:
		return &node{kind: kindNull, subject: v}
	}
	return &node{kind: kindNotNull, subject: v}
}

func (b *binder) distinct(left, right *value, negated bool) (*node, error) {
	compared, err := b.leaf(opNe, left, []*value{right}, negated)
	if err != nil {
		return nil, err
	}
	values := join(true, isNull(left, false), isNull(right, false), compared)
	if negated {
		return join(false, values, join(true, isNull(left, true), isNull(right, true))), nil
	}
	return join(false, values, join(true, isNull(left, true), isNull(right, false)), join(true, isNull(left, false), isNull(right, true))), nil
}

func test(v *value, p *array.Predicate, negated bool) *node {
	if negated {
		p = p.Not()
	}
	if v.kind == valueCall && v.call.Predicate != nil && p.Test(scalar.Bool(true)) != p.Test(scalar.Bool(false)) {
		return test(v.call.args[0], v.call.Predicate, p.Test(scalar.Bool(false)))
	}
	return &node{kind: kindTest, subject: v, predicate: p}
}

func (b *binder) like(subject, pattern *value, negated bool) (*node, error) {
	if err := cmp.Or(b.fix(subject), b.fix(pattern)); err != nil {
		return nil, err
	}
	switch {
	case subject.isUntypedNull():
		return unknown(), nil
	case subject.dt.Kind() != dtype.KindUTF8:
		return nil, format.Invalidf("LIKE needs utf8, but %s is %s", subject, subject.dt)
	case pattern.kind == valueConstant && pattern.literal == nil:
		return unknown(), nil
	case pattern.dt.Kind() != dtype.KindUTF8:
		return nil, format.Invalidf("LIKE needs a pattern in single quotes, not %s", pattern)
	case pattern.kind != valueConstant:
		matches, err := b.call(likeName, []*value{subject, pattern, {literal: `\`}})
		if err != nil {
			return nil, err
		}
		matches.source = newExpr(opLike, "", subject.source, pattern.source)
		return test(matches, array.In(scalar.Bool(true)), negated), nil
	}
	p, err := array.Like(pattern.fixed.Text())
	if err != nil {
		return nil, err
	}
	return test(subject, p, negated), nil
}

func (b *binder) in(subject *value, values []*value, negated bool) (*node, error) {
	var alternatives []*node
	var members []scalar.Scalar
	for _, v := range values {
		if v.kind != valueConstant || v.literal == nil || subject.kind == valueConstant {
			n, err := b.leaf(opEq, subject, []*value{v}, negated)
			if err != nil {
				return nil, err
			}
			alternatives = append(alternatives, n)
			continue
		}
		p, err := place(subject, v, false)
		if err != nil {
			return nil, err
		}
		if p.exact {
			members = append(members, p.below)
		}
	}
	if len(alternatives) < len(values) {
		alternatives = append(alternatives, test(subject, array.In(members...), negated))
	}
	return join(negated, alternatives...), nil
}
