package expr

import (
	"cmp"
	"fmt"
	"math/big"
	"reflect"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
)

func (b *binder) comparison(left *value, accepts [3]bool, right *value) (*node, error) {
	switch {
	case left.kind == valueConstant && right.kind != valueConstant:
		return b.comparison(right, [3]bool{accepts[2], accepts[1], accepts[0]}, left)
	case left.kind == valueConstant:
		return b.compareConstants(left, accepts, right)
	case right.kind != valueConstant:
		return pair(left, accepts, right)
	}
	return compareWithConstant(left, accepts, right)
}

func compareWithConstant(left *value, accepts [3]bool, right *value) (*node, error) {
	p, err := place(left, right, accepts[0] != accepts[2])
	if err != nil || right.literal == nil {
		return unknown(), err
	}
	switch less, equal, greater := accepts[0], accepts[1], accepts[2]; {
	case less == greater && p.exact:
		return test(left, array.In(p.below), less), nil
	case less == greater:
		return test(left, array.In(), less), nil
	case less && !p.below.IsNull():
		return test(left, array.Between(array.Bound{}, array.Bound{Value: p.below, Open: p.exact && !equal}), false), nil
	case greater && !p.above.IsNull():
		return test(left, array.Between(array.Bound{Value: p.above, Open: p.exact && !equal}, array.Bound{}), false), nil
	}
	return test(left, array.In(), false), nil
}

// place locates a constant among the values of subject, if the two can be compared.
func place(subject, constant *value, needsOrder bool) (position, error) {
	if err := checkComparable(subject, needsOrder); err != nil || constant.literal == nil || subject.dt.Kind() == dtype.KindNull {
		return position{}, err
	}
	p, ok, err := locateConstant(constant, subject.dt)
	if err != nil {
		return p, format.Invalidf("cannot compare %s of type %s with %s: %w", subject, subject.dt, constant, err)
	}
	if !ok {
		return p, format.Invalidf("cannot compare %s of type %s with %s%s", subject, subject.dt, constant, storageHint(subject))
	}
	return p, nil
}

// locateConstant is locate, which failing it takes the constant as a Go value of dt's own type.
func locateConstant(constant *value, dt dtype.DType) (position, bool, error) {
	p, ok, err := locate(constant.literal, dt)
	if !ok || err != nil {
		if s, own := fromGo(reflect.ValueOf(constant.source), dt); own && !s.IsNull() {
			return at(innermost(s)), true, nil
		}
	}
	return p, ok, err
}

func checkComparable(v *value, needsOrder bool) error {
	if !v.dt.Equatable() {
		return format.Invalidf("%s of type %s cannot be compared%s", v, v.dt, storageHint(v))
	}
	if needsOrder && !v.dt.Ordered() {
		return format.Invalidf("%s of type %s has no order%s", v, v.dt, storageHint(v))
	}
	return nil
}

func storageHint(v *value) string {
	switch text := operandText(v.source); v.dt.Kind() {
	case dtype.KindExtension:
		return fmt.Sprintf("; ext_storage(%s) is its storage, %s", text, v.dt.Storage())
	case dtype.KindMap:
		return fmt.Sprintf("; %s[key] is one of its values", text)
	case dtype.KindList:
		return fmt.Sprintf("; list_contains(%s, value) looks among its elements", text)
	default:
		return ""
	}
}

func pair(left *value, accepts [3]bool, right *value) (*node, error) {
	needsOrder := accepts[0] != accepts[2]
	if err := cmp.Or(checkComparable(left, needsOrder), checkComparable(right, needsOrder)); err != nil {
		return nil, err
	}
	if !compute.Comparable(left.dt, right.dt) {
		return nil, format.Invalidf("cannot compare %s of type %s with %s of type %s", left, left.dt, right, right.dt)
	}
	return &node{kind: kindPair, subject: left, other: right, accepts: accepts}, nil
}

func (b *binder) compareConstants(left *value, accepts [3]bool, right *value) (*node, error) {
	if left.literal == nil || right.literal == nil {
		return unknown(), nil
	}
	if l, r := exactNumber(left.literal), exactNumber(right.literal); l != nil && r != nil {
		return constant(accepts[1+l.Cmp(r)]), nil
	}
	if err := cmp.Or(b.fix(left), b.fix(right)); err != nil {
		return nil, err
	}
	if left.dt.Kind() == dtype.KindUTF8 { // text takes the type of what it meets
		left, right, accepts = right, left, [3]bool{accepts[2], accepts[1], accepts[0]}
	}
	n, err := compareWithConstant(left, accepts, right)
	if err != nil {
		return nil, err
	}
	return constant(n.predicate.Test(innermost(left.fixed))), nil
}

func exactNumber(literal any) *big.Rat {
	if n, ok := literal.(number); ok {
		return n.exact
	}
	r, _ := literal.(*big.Rat)
	return r
}
