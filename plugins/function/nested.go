package function

import (
	"context"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/format/scalar"
)

func hasElements(dt dtype.DType) bool {
	return dt.Kind() == dtype.KindList || dt.Kind() == dtype.KindFixedSizeList || dt.Kind() == dtype.KindMap
}

// listsOf returns lists of either kind, or a map's entries, over just their own elements, which stay encoded.
func listsOf(x *array.Exec, a array.Array) (*array.List, error) {
	a, err := storageOf(x, a)
	if err == nil {
		a, err = compute.Cast(x, a, dtype.List(a.DType().Elem()).WithNullable(a.DType().Nullable()))
	}
	if err != nil {
		return nil, err
	}
	lists, err := whole[*array.List](x, a)
	if err != nil {
		return nil, err
	}
	return lists.Trim(), nil
}

func bindLength(args []expr.Argument) (expr.Kernel, error) {
	switch {
	case are(args, 1, dtype.DType.IsBytes):
		return expr.Kernel{Result: dtype.I64.DType(), Eval: textLength}, nil
	case !are(args, 1, hasElements):
		return refuse(args, "text, binary, a list or a map")
	}
	return expr.Kernel{Result: dtype.I64.DType(), Eval: func(x *array.Exec, args []array.Array) (array.Array, error) {
		lists, err := listsOf(x, args[0])
		if err != nil {
			return nil, err
		}
		return numbers(x, lists.Len(), func(row int) int64 { return int64(lists.Sizes()[row]) })
	}}, nil
}

func bindMapField(field int) bindFunc {
	return func(args []expr.Argument) (expr.Kernel, error) {
		if len(args) != 1 || args[0].DType.Kind() != dtype.KindMap {
			return refuse(args, "a map")
		}
		return descending(dtype.List(args[0].DType.Elem().Fields()[field].DType), expr.IntoElements, field), nil
	}
}

func descending(dt dtype.DType, steps ...int) expr.Kernel {
	return expr.Kernel{Result: dt, Eval: func(x *array.Exec, args []array.Array) (array.Array, error) {
		return expr.Descend(x, args[0], steps)
	}}
}

func bindIndex(args []expr.Argument) (expr.Kernel, error) {
	const takes = "a map and a key, or a list and a position from 1"
	if len(args) != 2 {
		return refuse(args, takes)
	}
	switch dt, index := args[0].DType, args[1]; {
	case dt.Kind() == dtype.KindMap:
		f, err := newFinder(args)
		return expr.Kernel{Result: dt.Elem().Fields()[1].DType.AsNullable(), Params: f.params, PicksMember: true, Eval: f.lookUp}, err
	case hasElements(dt) && index.DType.IsInteger():
		return expr.Kernel{Result: dt.Elem().AsNullable(), PicksMember: true, Eval: element}, nil
	case isText(dt) && index.DType.IsInteger():
		return expr.Kernel{Result: dt, Eval: character}, nil
	case dt.Kind() == dtype.KindStruct && isText(index.DType) && index.Constant:
		field, err := dt.FieldIndex(index.Value.Text())
		if err != nil {
			return expr.Kernel{}, err
		}
		return descending(dt.Fields()[field].DType, field), nil
	}
	return refuse(args, takes)
}

// position turns an index, from 1 or back from -1, into a position among n.
func position(index int64, n int) (int, bool) {
	if index < 0 {
		index += int64(n) + 1
	}
	return int(index - 1), 0 < index && index <= int64(n)
}

func element(x *array.Exec, args []array.Array) (array.Array, error) {
	lists, err := listsOf(x, args[0])
	if err != nil {
		return nil, err
	}
	indexes, err := valuesAs[int64](x, args[1])
	if err != nil {
		return nil, err
	}
	return pick(x, lists.Elements(), lists.Len(), func(row int) (int, bool) {
		i, ok := position(indexes[row], int(lists.Sizes()[row]))
		return int(lists.Offsets()[row]) + i, ok
	})
}

// pick returns, for each of n rows, the value at a position, or a null.
func pick(x *array.Exec, values array.Array, n int, at func(row int) (int, bool)) (array.Array, error) {
	positions, err := array.Make[uint32](x, n)
	if err != nil {
		return nil, err
	}
	found := make([]bool, n)
	for row := range n {
		i, ok := at(row)
		positions[row], found[row] = uint32(i), ok
	}
	nullable, err := array.NewMasked(array.FromSlice(positions), array.ValidWhere(array.PackBools(found)).AsArray())
	if err != nil {
		return nil, err
	}
	return compute.Take(x, values, nullable)
}

// finder looks for the second argument among the elements, or the keys, of the first.
type finder struct {
	params []dtype.DType
	// wanted is the test for a constant.
	wanted *array.Predicate
}

func newFinder(args []expr.Argument) (f finder, err error) {
	among, wanted := args[0].DType.Elem().AsNonNullable(), args[1]
	if args[0].DType.Kind() == dtype.KindMap {
		among = among.Fields()[0].DType
	}
	switch {
	case wanted.Constant && wanted.DType.Equal(among) && among.Equatable():
		value := wanted.Value
		for value.DType().HasStorage() {
			value = value.Storage()
		}
		f.wanted = array.In(value)
	case wanted.Constant && adopts(wanted, among) && among.Equatable():
		f.params = []dtype.DType{args[0].DType, among}
	case !compute.Comparable(among, wanted.DType):
		err = format.Invalidf("cannot look for %s among %s", wanted.DType, among)
	}
	return f, err
}

// adopts reports whether a constant is to be read as a value of dt.
func adopts(constant expr.Argument, dt dtype.DType) bool {
	if !isNumber(constant.DType) || !isNumber(dt) {
		return !isNumber(constant.DType) && !isText(dt) && dt.Kind() != dtype.KindNull
	}
	_, err := compute.CastScalar(array.NewExec(context.Background(), format.Limits{}), constant.Value, dt)
	return err == nil
}

// find returns the lists, and for a row the position of the first element that matches.
func (f finder) find(x *array.Exec, args []array.Array) (lists *array.List, first func(row int) (int, bool), err error) {
	if lists, err = listsOf(x, args[0]); err != nil {
		return nil, nil, err
	}
	var wanted array.Array
	if f.wanted == nil {
		if lists, wanted, err = alongside(x, lists, args[1]); err != nil {
			return nil, nil, err
		}
	}
	among := lists.Elements()
	if args[0].DType().Kind() == dtype.KindMap {
		if among, err = expr.Descend(x, among, []int{0}); err != nil {
			return nil, nil, err
		}
	}
	p := f.wanted
	if p == nil {
		if among, err = compute.Compare(x, among, wanted); err != nil {
			return nil, nil, err
		}
		p = array.In(scalar.Of(int8(0)))
	}
	matches, err := compute.Match(x, among, array.All(among), p)
	return lists, func(row int) (int, bool) {
		start := int(lists.Offsets()[row])
		for i := start; i < start+int(lists.Sizes()[row]); i++ {
			if matches.Get(i) {
				return i, true
			}
		}
		return 0, false
	}, err
}

// alongside lays lists end to end, and repeats each row's value for each of its elements.
func alongside(x *array.Exec, lists *array.List, values array.Array) (*array.List, array.Array, error) {
	elements, offsets, err := compute.Flatten(x, lists)
	if err != nil {
		return nil, nil, err
	}
	var row uint32
	rows, err := numbers(x, elements.Len(), func(i int) uint32 {
		for int(offsets[row+1]) <= i {
			row++
		}
		return row
	})
	if err == nil {
		values, err = compute.Take(x, values, rows)
	}
	if err != nil {
		return nil, nil, err
	}
	lists, err = array.NewListFromOffsets(x, lists.DType(), elements, offsets, lists.Validity())
	return lists, values, err
}

func (f finder) lookUp(x *array.Exec, args []array.Array) (array.Array, error) {
	entries, first, err := f.find(x, args)
	if err != nil {
		return nil, err
	}
	values, err := expr.Descend(x, entries.Elements(), []int{1})
	if err != nil {
		return nil, err
	}
	return pick(x, values, entries.Len(), first)
}

func bindListContains(args []expr.Argument) (expr.Kernel, error) {
	if len(args) != 2 || !hasElements(args[0].DType) {
		return refuse(args, "a list and an element")
	}
	f, err := newFinder(args)
	// An empty list does not contain even a null, so a value that varies is looked at where it is null too.
	varies := !args[1].Constant
	k := expr.Kernel{Result: dtype.Bool().WithNullable(varies), Params: f.params, SeesNulls: varies, Eval: f.contains}
	if args[0].DType.Kind() != dtype.KindMap {
		k.Member = f.wanted
	}
	return k, err
}

func (f finder) contains(x *array.Exec, args []array.Array) (array.Array, error) {
	lists, first, err := f.find(x, args)
	if err != nil {
		return nil, err
	}
	wanted, err := array.DecodeValidity(x, args[1], array.All(args[1]))
	if err != nil {
		return nil, err
	}
	found, err := bools(x, lists.Len(), func(row int) bool { _, found := first(row); return found })
	if err != nil || wanted.AllValid() && lists.Validity().AllValid() {
		return found, err
	}
	known, err := bools(x, lists.Len(), func(row int) bool {
		return lists.Validity().IsValid(row) && (wanted.IsValid(row) || lists.Sizes()[row] == 0)
	})
	if err != nil {
		return nil, err
	}
	return array.NewMasked(found, known)
}
