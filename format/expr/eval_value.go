package expr

import (
	"slices"

	"github.com/vortex/vortex/format/array"
)

// value returns v for each of rows.
func (e evaluator) value(v *value, rows array.Rows) (array.Array, error) {
	switch v.kind {
	case valueConstant:
		return v.repeated(rows.Len()), nil
	case valueColumn:
		return e.read(v.column, rows)
	case valueCondition:
		yes, no, err := e.truth(v.condition, rows)
		if err != nil {
			return nil, err
		}
		return array.NewBool(v.dt, yes, array.ValidWhere(yes.Or(no)))
	default:
	}
	args := make([]array.Array, len(v.call.args))
	for i, arg := range v.call.args {
		var err error
		if args[i], err = e.value(arg, rows); err != nil {
			return nil, err
		}
	}
	if v.call.varying >= 0 {
		return v.call.eachValue(e.x, args[v.call.varying])
	}
	return v.call.eachRow(e.x, args, rows.Len())
}

// truth returns a bit for each of rows where n is true, and another where it is false.
func (e evaluator) truth(n *node, rows array.Rows) (yes, no array.Bitmap, err error) {
	none, err := array.NewBitmap(e.x, rows.Len())
	switch {
	case err != nil || n.kind == kindUnknown:
		return none, none, err
	case n.kind != kindAll && n.kind != kindAny:
		yes, valid, err := e.match(n, rows, true)
		return yes, valid.Mask(yes.Not()), err
	}
	// An AND is true where every part is, and false where any is; an OR is the reverse.
	every, some := none.Not(), none
	for _, child := range n.children {
		if yes, no, err = e.truth(child, rows); err != nil {
			return yes, no, err
		}
		if n.kind == kindAny {
			yes, no = no, yes
		}
		every, some = every.And(yes), some.Or(no)
	}
	if n.kind == kindAny {
		return some, every, nil
	}
	return every, some, nil
}

func (n *node) canBeNull() bool {
	switch n.kind {
	case kindUnknown:
		return true
	case kindTest:
		return n.subject.dt.Nullable()
	case kindPair:
		return n.subject.dt.Nullable() || n.other.dt.Nullable()
	default:
		return slices.ContainsFunc(n.children, (*node).canBeNull)
	}
}
