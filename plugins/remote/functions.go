package remote

import (
	"fmt"
	"slices"
	"strconv"

	"google.golang.org/protobuf/proto"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/plugins/internal/arrowipc"
	"github.com/vortex/vortex/plugins/remote/internal/pb"
	"github.com/vortex/vortex/registry"
)

// This file has both ends of the service Functions.

func (c *client) addFunctions(p *registry.Plugin) {
	for _, name := range c.description.GetFunctions() {
		bind := func(args []expr.Argument) (expr.Kernel, error) { return c.bind(name, args) }
		p.Functions = append(p.Functions, expr.Function{Name: name, Bind: bind})
	}
}

func (c *client) bind(name string, args []expr.Argument) (k expr.Kernel, err error) {
	x, arguments := unbounded(), make([]*pb.Argument, len(args))
	for i, arg := range args {
		arguments[i] = &pb.Argument{Constant: arg.Constant}
		if arg.Constant {
			arguments[i].Values, err = c.style().WriteValues(x, builder.NewConstant(arg.Value, 1))
		} else {
			arguments[i].Values, err = c.style().WriteType(arg.DType)
		}
		if err != nil {
			return k, err
		}
	}
	signature := &pb.Signature{}
	if err := c.once(x, "Functions/Bind", &pb.Call{Name: name, Arguments: arguments}, signature); err != nil {
		return k, err
	}
	k = expr.Kernel{SeesNulls: signature.GetSeesNulls(), Increasing: signature.GetIncreasing()}
	if k.Result, k.Params, err = c.typesOf(signature, args); err != nil {
		return k, c.badReply("Bind", err)
	}
	k.Eval = func(x *array.Exec, columns []array.Array) (array.Array, error) {
		table, err := tableOf(columns)
		if err != nil {
			return nil, err
		}
		reply := &pb.Values{}
		request := func(values []byte) proto.Message { return &pb.Call{Name: name, Arguments: arguments, Values: values} }
		if err := c.withValues(x, "Functions/Eval", table, request, reply); err != nil {
			return nil, err
		}
		return c.values(x, "Eval", reply.GetValues(), k.Result, table.Len())
	}
	return k, nil
}

// typesOf reads the dtypes of a signature. They may be built in, the program's own, or those of the arguments.
func (c *client) typesOf(signature *pb.Signature, args []expr.Argument) (result dtype.DType, params []dtype.DType, err error) {
	var own registry.Plugin
	c.addTypes(&own)
	r := plugins.Default()
	if err := r.Replace(own); err != nil {
		return result, nil, err
	}
	read := func(arrowType []byte) (dtype.DType, error) {
		dt, err := arrowipc.ReadType(r, arrowType)
		return asInArguments(dt, args), err
	}
	if result, err = read(signature.GetResult()); err != nil || len(signature.GetParams()) == 0 {
		return result, nil, err
	}
	all, err := read(signature.GetParams())
	if err == nil && len(all.Fields()) != len(args) {
		err = fmt.Errorf("%d parameters for %d arguments", len(all.Fields()), len(args))
	}
	for _, f := range all.Fields() {
		params = append(params, f.DType)
	}
	return result, params, err
}

// asInArguments gives each part of dt that equals an argument's dtype that very one, whose extension types the caller has resolved.
func asInArguments(dt dtype.DType, args []expr.Argument) dtype.DType {
	for _, arg := range args {
		if arg.DType.SameValues(dt) {
			return arg.DType.WithNullable(dt.Nullable())
		}
	}
	dt, _ = dt.MapChildren(func(child dtype.DType) (dtype.DType, error) { return asInArguments(child, args), nil })
	return dt
}

// tableOf returns columns as the fields of a struct, named by their positions. With none, it has one row.
func tableOf(columns []array.Array) (*array.Struct, error) {
	dtypes, rows := make([]dtype.DType, len(columns)), 1
	for i, column := range columns {
		dtypes[i], rows = column.DType(), column.Len()
	}
	return array.NewStruct(structOf(dtypes), rows, columns, array.Validity{})
}

func structOf(dtypes []dtype.DType) dtype.DType {
	fields := make([]dtype.Field, len(dtypes))
	for i, dt := range dtypes {
		fields[i] = dtype.Field{Name: strconv.Itoa(i), DType: dt}
	}
	return dtype.Struct(fields...)
}

// kernel binds a call. Each Eval does so anew, since no call may depend on an earlier one.
func (s *server) kernel(x *array.Exec, call *pb.Call) (k expr.Kernel, args []expr.Argument, err error) {
	f, err := s.Registry.Function(call.GetName())
	if err != nil {
		return k, nil, err
	}
	for _, argument := range call.GetArguments() {
		values, err := readValues(x, s.Registry, argument.GetValues())
		if err != nil {
			return k, nil, err
		}
		arg := expr.Argument{DType: values.DType().AsNonNullable(), Constant: argument.GetConstant()}
		if arg.Constant {
			if arg.Value, err = array.ScalarAt(x, values, 0); err != nil {
				return k, nil, err
			}
		}
		args = append(args, arg)
	}
	if k, err = f.Bind(args); err != nil {
		err = format.Invalidf("%w", err)
	}
	return k, args, err
}

func (s *server) bind(x *array.Exec, call *pb.Call) (proto.Message, error) {
	k, _, err := s.kernel(x, call)
	if err != nil {
		return nil, err
	}
	signature := &pb.Signature{SeesNulls: k.SeesNulls, Increasing: k.Increasing}
	signature.Result, err = replyStyle.WriteType(k.Result)
	if err == nil && k.Params != nil {
		signature.Params, err = replyStyle.WriteType(structOf(k.Params))
	}
	return signature, err
}

func (s *server) eval(x *array.Exec, call *pb.Call) (proto.Message, error) {
	k, args, err := s.kernel(x, call)
	if err != nil {
		return nil, err
	}
	values, err := readValues(x, s.Registry, call.GetValues())
	if err != nil {
		return nil, err
	}
	columns := slices.Clone(values.(*array.Struct).Fields())
	for i, arg := range args {
		if v, err := arg.Value.As(columns[i].DType()); arg.Constant && err == nil {
			columns[i] = builder.NewConstant(v, values.Len())
		}
	}
	result, err := k.Eval(x, columns)
	if err != nil {
		return nil, err
	}
	stream, err := replyStyle.WriteValues(x, result)
	return &pb.Values{Values: stream}, err
}
