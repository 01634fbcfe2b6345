package expr

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"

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

// node is a condition with every NOT pushed down to the tests. That leaves only the rows
// where each node is true to be tracked, and not also those where it is null.
type node struct {
	kind     nodeKind
	children []*node
	column   int
	// predicate is that of a test.
	predicate *array.Predicate
	// other and accepts make a comparison of two columns: which of less, equal and greater pass.
	other     int
	accepts   [3]bool
	condition *Condition
}

type nodeKind uint8

const (
	kindAll nodeKind = iota // true if there are no children
	kindAny                 // false if there are none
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

// Bind checks e against rows of dt. A mistake is a [format.ErrInvalid] that names the column and the types.
func Bind(e Expr, dt dtype.DType) (*Filter, error) {
	b := binder{dt: dt, numbers: map[string]int{}}
	root, err := b.bind(e, false, 0)
	if err != nil {
		return nil, fmt.Errorf("filter: %w", err)
	}
	return &Filter{root, b.columns, root.describe(b.columns, nil)}, nil
}

type binder struct {
	dt      dtype.DType
	columns []Path
	numbers map[string]int
}

func (b *binder) bind(e Expr, negated bool, depth int) (*node, error) {
	// Text that nests to the limit has an OR and an AND at each level.
	if limit := 3 * (format.Limits{}).WithDefaults().MaxDepth; depth > limit {
		return nil, format.Limitf("nested more than %d deep", limit)
	}
	if e.op == opNot {
		return b.bind(e.children[0], !negated, depth+1)
	}
	if e.op != opAnd && e.op != opOr {
		operands := make([]any, len(e.operands))
		for i, v := range e.operands {
			var err error
			if operands[i], err = normalize(v); err != nil {
				return nil, err
			}
		}
		return b.leaf(e.op, operands[0], operands[1:], negated)
	}
	children := make([]*node, len(e.children))
	for i, child := range e.children {
		var err error
		if children[i], err = b.bind(child, negated, depth+1); err != nil {
			return nil, err
		}
	}
	return b.join((e.op == opAnd) != negated, children), nil
}

func (b *binder) column(c Column) (int, error) {
	path, err := c.Find(b.dt)
	if err != nil {
		return 0, err
	}
	if _, ok := b.numbers[path.Name]; !ok {
		b.numbers[path.Name], b.columns = len(b.columns), append(b.columns, path)
	}
	return b.numbers[path.Name], nil
}

// accepted says, for each comparison, which of less, equal and greater make it true.
var accepted = map[op][3]bool{
	opEq: {false, true, false}, opNe: {true, false, true}, opLt: {true, false, false},
	opLe: {true, true, false}, opGt: {false, false, true}, opGe: {false, true, true},
}

func (b *binder) leaf(o op, subject any, values []any, negated bool) (*node, error) {
	if accepts, ok := accepted[o]; ok {
		for i := range accepts {
			accepts[i] = accepts[i] != negated
		}
		return b.comparison(subject, accepts, values[0])
	}
	c, isColumn := subject.(Column)
	switch {
	case o == opIsNull && !isColumn:
		return constant((subject == nil) != negated), nil
	case o == opIn && (!isColumn || slices.ContainsFunc(values, func(v any) bool { _, ok := v.(Column); return ok })):
		alternatives := make([]Expr, len(values))
		for i, v := range values {
			alternatives[i] = Expr{op: opEq, operands: []any{subject, v}}
		}
		return b.bind(Or(alternatives...), negated, 0)
	case !isColumn:
		return nil, format.Invalidf("LIKE needs a column, not %s", describe(subject))
	}
	column, err := b.column(c)
	switch {
	case err != nil:
		return nil, err
	case o == opIsNull && negated:
		return &node{kind: kindNotNull, column: column}, nil
	case o == opIsNull:
		return &node{kind: kindNull, column: column}, nil
	case o == opIn:
		return b.in(column, values, negated)
	}
	return b.like(column, values[0], negated)
}

func test(column int, p *array.Predicate, negated bool) *node {
	if negated {
		p = p.Not()
	}
	return &node{kind: kindTest, column: column, predicate: p}
}

func (b *binder) like(column int, pattern any, negated bool) (*node, error) {
	text, isText := pattern.(string)
	switch path := b.columns[column]; {
	case path.DType.Kind() != dtype.KindUTF8:
		return nil, format.Invalidf("LIKE needs utf8, but column %s is %s", path.Name, path.DType)
	case pattern == nil:
		return constant(false), nil
	case !isText:
		return nil, format.Invalidf("LIKE needs a pattern in single quotes, not %s", describe(pattern))
	}
	p, err := array.Like(text)
	if err != nil {
		return nil, err
	}
	return test(column, p, negated), nil
}

func (b *binder) in(column int, values []any, negated bool) (*node, error) {
	if len(values) == 0 {
		return constant(negated), nil
	}
	var members []scalar.Scalar
	hasNull := false
	for _, v := range values {
		p, err := b.locate(column, v, false)
		if err != nil {
			return nil, err
		}
		if hasNull = hasNull || v == nil; p.exact {
			members = append(members, p.below)
		}
	}
	if hasNull && negated {
		return constant(false), nil // each row is either in the list, or compared with a null
	}
	return test(column, array.In(members...), negated), nil
}

// locate places a literal among a column's values, if the column allows the comparison.
func (b *binder) locate(column int, v any, needsOrder bool) (position, error) {
	path := b.columns[column]
	if err := checkComparable(path, needsOrder); err != nil || v == nil || path.DType.Kind() == dtype.KindNull {
		return position{}, err
	}
	p, ok, err := locate(v, path.DType)
	if err != nil {
		return p, format.Invalidf("cannot compare column %s of type %s with %s: %w", path.Name, path.DType, describe(v), err)
	}
	if !ok {
		return p, format.Invalidf("cannot compare column %s of type %s with %s%s", path.Name, path.DType, describe(v), storageHint(path))
	}
	return p, nil
}

func checkComparable(path Path, needsOrder bool) error {
	if !path.DType.Equatable() {
		return format.Invalidf("column %s of type %s cannot be compared%s", path.Name, path.DType, storageHint(path))
	}
	if needsOrder && !path.DType.Ordered() {
		return format.Invalidf("column %s of type %s has no order%s", path.Name, path.DType, storageHint(path))
	}
	return nil
}

func storageHint(path Path) string {
	if path.DType.Kind() != dtype.KindExtension {
		return ""
	}
	return fmt.Sprintf("; ext_storage(%s) is its storage, %s", path.Name, path.DType.Storage())
}

func (b *binder) comparison(left any, accepts [3]bool, right any) (*node, error) {
	c, leftIsColumn := left.(Column)
	other, rightIsColumn := right.(Column)
	switch {
	case !leftIsColumn && rightIsColumn:
		return b.comparison(right, [3]bool{accepts[2], accepts[1], accepts[0]}, left)
	case !leftIsColumn:
		return compareLiterals(left, accepts, right)
	}
	column, err := b.column(c)
	if err != nil {
		return nil, err
	}
	if rightIsColumn {
		return b.pair(column, accepts, other)
	}
	p, err := b.locate(column, right, accepts[0] != accepts[2])
	if err != nil || right == nil {
		return constant(false), err
	}
	switch less, equal, greater := accepts[0], accepts[1], accepts[2]; {
	case less == greater && p.exact:
		return test(column, array.In(p.below), less), nil
	case less == greater:
		return test(column, array.In(), less), nil
	case less && !p.below.IsNull():
		return test(column, array.Between(array.Bound{}, array.Bound{Value: p.below, Open: p.exact && !equal}), false), nil
	case greater && !p.above.IsNull():
		return test(column, array.Between(array.Bound{Value: p.above, Open: p.exact && !equal}, array.Bound{}), false), nil
	}
	return constant(false), nil
}

func (b *binder) pair(column int, accepts [3]bool, c Column) (*node, error) {
	other, err := b.column(c)
	if err != nil {
		return nil, err
	}
	left, right := b.columns[column], b.columns[other]
	if !left.DType.SameValues(right.DType) {
		return nil, format.Invalidf("cannot compare column %s of type %s with column %s of type %s", left.Name, left.DType, right.Name, right.DType)
	}
	return &node{kind: kindPair, column: column, other: other, accepts: accepts}, checkComparable(left, accepts[0] != accepts[2])
}

func compareLiterals(left any, accepts [3]bool, right any) (*node, error) {
	if left == nil || right == nil {
		return constant(false), nil
	}
	switch l := left.(type) {
	case *big.Rat:
		if r, ok := right.(*big.Rat); ok {
			return constant(accepts[1+l.Cmp(r)]), nil
		}
	case string:
		if r, ok := right.(string); ok {
			return constant(accepts[1+cmp.Compare(l, r)]), nil
		}
	case bool:
		if r, ok := right.(bool); ok {
			return constant(accepts[1+scalar.CompareStorage(scalar.Bool(l), scalar.Bool(r))]), nil
		}
	}
	return nil, format.Invalidf("cannot compare %s with %s", describe(left), describe(right))
}
