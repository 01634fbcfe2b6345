package expr

import (
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
)

// Function is a function that expressions can call, as a plugin brings it. The operators are
// functions too, named "+", "-", "*", "/", "%", "||" and "[]", and so is "cast".
//
// Equal arguments must give equal results: a call may be worked out once for many rows.
type Function struct {
	// Name is in lower case. Expressions may spell it in any.
	Name string
	// Bind is the rule for dtypes. It returns the kernel of one call, or an error that says
	// what the function takes.
	Bind func(args []Argument) (Kernel, error)
}

// Argument is what is known of an argument before any row is read.
type Argument struct {
	// DType is not nullable, unless it is the null type.
	DType dtype.DType
	// Constant says that every row has Value, which may be null.
	Constant bool
	Value    scalar.Scalar
}

// Kernel computes a call whose dtypes are known. Only Result and Eval are needed.
type Kernel struct {
	// Result is the dtype of what Eval returns.
	Result dtype.DType
	// Eval returns a value for each row of the arguments, which have one length, not zero, and
	// any encoding. A constant is a [builder.Constant]. Many goroutines call it at once.
	//
	// If only one argument varies and it is a dictionary or runs, Eval gets each value once.
	Eval func(x *array.Exec, args []array.Array) (array.Array, error)

	// Params, if set, has the dtype that each argument is to have. Any that differs is converted,
	// as [compute.Cast] does or as a literal is for a comparison, and Bind is called once more.
	Params []dtype.DType
	// SeesNulls gives Eval every row. Otherwise a row with a null argument is null, and Eval
	// gets only the other rows, as arrays that are not nullable.
	SeesNulls bool

	// The rest lets statistics and indexes rule out rows. A false claim loses rows.

	// Increasing claims that the result never falls as the one argument that varies rises.
	Increasing bool
	// Predicate claims that the result is this test of the first argument.
	Predicate *array.Predicate
	// Member claims that the result is true only if an element of the first argument, a list, passes this test.
	Member *array.Predicate
	// PicksMember claims that the result is null, or an element or a value of the first argument, a list or a map.
	PicksMember bool
}

// Catalog gives the names in an expression their meaning. A *registry.Registry is one.
type Catalog interface {
	// Function returns the function of a name, or an error that suggests the nearest.
	Function(name string) (Function, error)
	// NamedType returns the extension type that is spelled so, if there is one.
	NamedType(spelled string) (dt dtype.DType, known bool, err error)
}

// noCatalog stands in for a nil Catalog.
type noCatalog struct{}

func (noCatalog) Function(name string) (Function, error) {
	return Function{}, format.Invalidf("no function %q: functions are plugins, so use BindWith and a registry", name)
}

func (noCatalog) NamedType(string) (dtype.DType, bool, error) { return dtype.DType{}, false, nil }
