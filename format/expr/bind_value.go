package expr

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/support/safely"
)

// value is an operand that has been checked against a dtype.
type value struct {
	kind valueKind
	// source is the operand as it was given.
	source any
	// dt is that of the rows' values. A constant has none until it is fixed, as it takes that of what it meets.
	dt        dtype.DType
	literal   any           // of a constant, normalized
	fixed     scalar.Scalar // of a constant that is evaluated
	column    int
	call      *call
	condition *node
}

type valueKind uint8

const (
	valueConstant valueKind = iota
	valueColumn
	valueCall
	valueCondition
)

func constantOf(s scalar.Scalar) *value {
	return &value{source: s, dt: s.DType().WithNullable(s.IsNull()), literal: normalize(s), fixed: s}
}

// String names the value for a message.
func (v *value) String() string {
	switch v.kind {
	case valueColumn:
		return "column " + operandText(v.source)
	case valueConstant:
		return describe(v.literal)
	default:
		return fmt.Sprintf("%.200s", operandText(v.source))
	}
}

// maxDepth bounds the nesting of an expression. Each operator of a long sum is a level.
const maxDepth = 1000

func (b *binder) enter() error {
	if b.depth++; b.depth > maxDepth {
		return format.Limitf("nested more than %d deep", maxDepth)
	}
	return nil
}

func (b *binder) value(operand any) (v *value, err error) {
	defer func() { b.depth-- }()
	if err := b.enter(); err != nil {
		return nil, err
	}
	switch operand := operand.(type) {
	case Column:
		return b.column(operand)
	case scalar.Scalar:
		return constantOf(operand), nil
	case Expr:
		if v, err = b.computed(operand); err == nil && v.kind != valueConstant && v.kind != valueColumn {
			v.source = operand
		}
		return v, err
	}
	return &value{source: operand, literal: normalize(operand)}, nil
}

func (b *binder) values(operands []any) ([]*value, error) {
	values := make([]*value, len(operands))
	for i, operand := range operands {
		var err error
		if values[i], err = b.value(operand); err == nil {
			continue
		}
		if c, ok := operand.(Column); ok && i > 0 && len(c.steps) == 1 {
			err = fmt.Errorf("%w (text goes in single quotes: %s)", err, operandText(c.steps[0].field))
		}
		return nil, err
	}
	return values, nil
}

func (b *binder) column(c Column) (*value, error) {
	path, err := c.Find(b.dt)
	if err != nil {
		return nil, err
	}
	if _, ok := b.numbers[path.Name]; !ok {
		b.numbers[path.Name], b.columns = len(b.columns), append(b.columns, path)
	}
	return &value{kind: valueColumn, source: c, dt: path.DType, column: b.numbers[path.Name]}, nil
}

func (b *binder) computed(e Expr) (*value, error) {
	switch e.op {
	case opValue:
		return b.value(e.operands[0])
	case opStep:
		return b.step(e.operands[0], e.step)
	case opCall:
		if part, ok := b.mapPart(e); ok {
			return b.column(part)
		}
		args, err := b.values(b.narrowed(e))
		if err != nil {
			return nil, err
		}
		v, err := b.call(e.name, args)
		if err != nil {
			return nil, fmt.Errorf("%.200s: %w", e, err)
		}
		return v, nil
	default:
		n, err := b.bind(e, false)
		if err != nil {
			return nil, err
		}
		return &value{kind: valueCondition, dt: dtype.Bool().WithNullable(n.canBeNull()), condition: n}, nil
	}
}

// mapPart returns map_keys(m) as m.key, which leaves the values unread, and map_values(m) likewise.
func (b *binder) mapPart(e Expr) (Column, bool) {
	field, isPart := map[string]string{"map_keys": "key", "map_values": "value"}[e.name]
	if !isPart || len(e.operands) != 1 {
		return Column{}, false
	}
	c, isColumn := e.operands[0].(Column)
	path, err := c.Find(b.dt)
	return c.Field(field), isColumn && err == nil && path.DType.Kind() == dtype.KindMap
}

// narrowed returns the arguments of a call, but len(items) as len(items.price), which leaves the other fields unread.
func (b *binder) narrowed(e Expr) []any {
	if e.name != "len" || len(e.operands) != 1 {
		return e.operands
	}
	c, isColumn := e.operands[0].(Column)
	path, err := c.Find(b.dt)
	if !isColumn || err != nil || path.DType.Kind() != dtype.KindList && path.DType.Kind() != dtype.KindMap {
		return e.operands
	}
	fields := path.DType.Elem().Fields()
	if len(fields) == 0 {
		return e.operands
	}
	fixed := slices.IndexFunc(fields, func(f dtype.Field) bool { return f.DType.Width() > 0 })
	field := c.Field(fields[max(0, fixed)].Name)
	if _, err := field.Find(b.dt); err != nil {
		return e.operands // two fields have that name
	}
	return []any{field}
}

func (b *binder) step(operand any, s step) (*value, error) {
	// items[1].price is items.price[1], which leaves the other fields unread.
	if name, args, _ := Value(operand).Call(); name == indexName && len(args) == 2 && !s.storage {
		if c, ok := args[0].Column(); ok {
			if path, err := c.Find(b.dt); err == nil && path.DType.Kind() == dtype.KindList {
				return b.value(c.then(s).Index(args[1]))
			}
		}
	}
	parent, err := b.fixedValue(operand)
	if err != nil {
		return nil, err
	}
	steps, dt, err := s.find(parent.dt)
	if err != nil {
		return nil, format.Invalidf("in %s: %w", parent, err)
	}
	eval := func(x *array.Exec, args []array.Array) (array.Array, error) { return Descend(x, args[0], steps) }
	return b.apply("", Kernel{Result: dt, Eval: eval, SeesNulls: true}, parent)
}

func (b *binder) fixedValue(operand any) (*value, error) {
	v, err := b.value(operand)
	if err != nil {
		return nil, err
	}
	return v, b.fix(v)
}

// fix gives a constant the dtype that it has on its own.
func (b *binder) fix(v *value) (err error) {
	if v.kind != valueConstant || v.literal == nil {
		return nil
	}
	if literal, ok := v.literal.(Literal); ok {
		v.fixed, err = b.typedLiteral(literal)
	} else {
		v.fixed, err = typed(v.literal)
	}
	v.dt = v.fixed.DType().AsNonNullable()
	return err
}

// typedLiteral casts a literal's text to the type that its keyword names.
func (b *binder) typedLiteral(l Literal) (s scalar.Scalar, err error) {
	name := strings.Replace(strings.ToLower(l.Keyword), "interval", "duration", 1)
	for _, spelled := range []string{name, name + "[ns]"} {
		v, castErr := b.call(castName, []*value{{literal: l.Text}, {literal: spelled}})
		if castErr == nil {
			return v.fixed, nil
		}
		err = cmp.Or(err, castErr)
	}
	return s, err
}

func (b *binder) call(name string, args []*value) (*value, error) {
	f, err := b.catalog.Function(name)
	if err != nil {
		return nil, err
	}
	if name == castName && len(args) == 2 {
		if args[1], err = b.pluginType(args[1]); err != nil {
			return nil, err
		}
	}
	for _, arg := range args {
		if _, foreign := arg.literal.(goValue); !foreign {
			if err := b.fix(arg); err != nil {
				return nil, err
			}
		}
	}
	k, err := bindKernel(f, args)
	if err != nil && slices.ContainsFunc(args, (*value).isUntypedNull) {
		return constantOf(scalar.Scalar{}), nil
	}
	if err == nil && k.Params != nil {
		k, err = b.rebind(f, k, args)
	}
	if err != nil {
		return nil, err
	}
	if k.Eval == nil {
		return nil, fmt.Errorf("%w: function %s gave a kernel with no Eval", format.ErrPlugin, name)
	}
	for _, arg := range args {
		if err := b.fix(arg); err != nil {
			return nil, err
		}
	}
	return b.apply(name, k, args...)
}

func (v *value) isUntypedNull() bool { return v.dt.Kind() == dtype.KindNull && v.literal == nil }

// pluginType turns the name of a plugin's type into a value of that type, which is how cast is told of it.
func (b *binder) pluginType(v *value) (*value, error) {
	spelled, ok := v.literal.(string)
	if !ok {
		return v, nil
	}
	dt, known, err := b.catalog.NamedType(spelled)
	if err != nil || !known {
		return v, err
	}
	return constantOf(scalar.Zero(dt)), nil
}

func bindKernel(f Function, args []*value) (k Kernel, err error) {
	known := make([]Argument, len(args))
	for i, arg := range args {
		known[i] = Argument{arg.dt.AsNonNullable(), arg.kind == valueConstant, arg.fixed}
	}
	err = safely.Do(func() (err error) {
		k, err = f.Bind(known)
		return err
	})
	return k, classified(err)
}

// classified files a function's plain error as the caller's mistake.
func classified(err error) error {
	kinds := []error{
		format.ErrInvalid, format.ErrCorrupt, format.ErrUnknownID, format.ErrUnsupported, format.ErrLimit, format.ErrIO, format.ErrPlugin,
		context.Canceled, context.DeadlineExceeded,
	}
	if err == nil || slices.ContainsFunc(kinds, func(kind error) bool { return errors.Is(err, kind) }) {
		return err
	}
	return format.Invalidf("%w", err)
}

// rebind converts args, in place, to the dtypes that k asks for.
func (b *binder) rebind(f Function, k Kernel, args []*value) (_ Kernel, err error) {
	if len(k.Params) != len(args) {
		return k, format.Invalidf("%s takes %d arguments, not %d", f.Name, len(k.Params), len(args))
	}
	changed := false
	for i, dt := range k.Params {
		if args[i].dt.SameValues(dt) {
			continue
		}
		if args[i], err = b.convert(args[i], dt); err != nil {
			return k, err
		}
		changed = true
	}
	if !changed {
		return k, nil
	}
	return bindKernel(f, args)
}

func (b *binder) convert(v *value, dt dtype.DType) (*value, error) {
	dt = dt.AsNonNullable()
	if v.dt.Kind() == dtype.KindNull && v.literal == nil {
		return constantOf(scalar.Null(dt)), nil
	}
	if v.kind == valueConstant && v.literal != nil {
		p, ok, err := locateConstant(v, dt)
		if err != nil {
			return nil, err
		}
		if ok && p.exact {
			s, err := wrapped(p.below, dt)
			return constantOf(s), err
		}
	}
	eval := func(x *array.Exec, args []array.Array) (array.Array, error) { return compute.Cast(x, args[0], dt) }
	if _, err := eval(b.x, []array.Array{builder.NewConstant(scalar.Zero(v.dt.AsNonNullable()), 0)}); err != nil || v.dt.Kind() == dtype.KindNull {
		return nil, format.Invalidf("%s is needed, but %s is %s", dt, v, v.dt)
	}
	converted, err := b.apply("", Kernel{Result: dt, Eval: eval, Increasing: dt.Width() > 0}, v)
	if err == nil && converted.kind != valueConstant {
		converted.source = v.source
	}
	return converted, err
}

// apply returns the call of a kernel, or its result if that is the same for every row.
func (b *binder) apply(name string, k Kernel, args ...*value) (*value, error) {
	c := &call{Kernel: k, name: name, args: args, dt: k.Result, varying: -1}
	varying := 0
	for i, arg := range args {
		if arg.kind != valueConstant {
			c.varying, varying = i, varying+1
		}
		if k.SeesNulls || !arg.dt.Nullable() {
			continue
		}
		if c.dt = c.dt.AsNullable(); arg.kind == valueConstant {
			return constantOf(scalar.Null(c.dt)), nil
		}
	}
	if varying > 1 {
		c.varying = -1
	}
	if varying > 0 {
		return &value{kind: valueCall, dt: c.dt, call: c}, nil
	}
	s, err := c.at(b.x, scalar.Scalar{})
	return constantOf(s), err
}
