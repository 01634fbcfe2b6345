package exttype_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/registry"
	"github.com/vortex/vortex/writer"
)

// int8Range is the integers from lower up to upper. A null bound is no bound.
type int8Range struct{}

func bounds(bound dtype.DType) dtype.DType {
	return dtype.Struct(dtype.Field{Name: "lower", DType: bound}, dtype.Field{Name: "upper", DType: bound})
}

func (int8Range) ID() format.ExtID     { return "example.int8range" }
func (int8Range) Metadata() []byte     { return nil }
func (int8Range) Storage() dtype.DType { return bounds(dtype.I64.DType().AsNullable()) }
func (int8Range) Validate() error      { return nil }
func (int8Range) Claims() dtype.Claims { return dtype.Equality }
func (int8Range) String() string       { return "int8range" }

// CheckValue makes the type a scalar.Checker.
func (int8Range) CheckValue(storage scalar.Scalar) error {
	lower, upper := storage.Items()[0], storage.Items()[1]
	if !lower.IsNull() && !upper.IsNull() && lower.Int() > upper.Int() {
		return errors.New("the bounds are out of order")
	}
	return nil
}

// FormatValue makes the type a scalar.Formatter.
func (int8Range) FormatValue(storage scalar.Scalar) string {
	text := [2]string{"(", ")"}
	if lower := storage.Items()[0]; !lower.IsNull() {
		text[0] = "[" + lower.String()
	}
	if upper := storage.Items()[1]; !upper.IsNull() {
		text[1] = upper.String() + ")"
	}
	return text[0] + "," + text[1]
}

// olderStorage is from before a range could be unbounded.
var olderStorage = bounds(dtype.I32.DType())

var rangePlugin = registry.Plugin{
	Name: "int8range",
	ExtTypes: []registry.ExtType{{
		ID: int8Range{}.ID(),
		Read: func(_ []byte, stored dtype.DType) (dtype.ExtType, error) {
			if !stored.Equal(int8Range{}.Storage()) && !stored.Equal(olderStorage) {
				return nil, errors.New("not a form that ranges ever had")
			}
			return int8Range{}, nil
		},
		Upgrade: func(x *array.Exec, t dtype.ExtType, stored array.Array) (array.Array, error) {
			return compute.Cast(x, stored, t.Storage().WithNullable(stored.DType().Nullable()))
		},
	}},
	Editions: []format.Edition{{Name: "ranges2026.01.0", ExtTypes: []format.ExtID{int8Range{}.ID()}}},
}

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

func Example() {
	x := array.NewExec(context.Background(), format.Limits{})
	dt := must(dtype.Extension(int8Range{})).AsNullable()
	between := func(lower, upper scalar.Scalar) (scalar.Scalar, error) {
		return scalar.Wrap(dt, must(scalar.Composite(dt.Storage(), lower, upper)))
	}
	five, none := scalar.Of[int64](5), scalar.Null(dtype.I64.DType())

	// The range with no bounds is a value, and differs from a null range.
	ranges := must(builder.FromScalars(x, dt, must(between(five, none)), must(between(none, none)), scalar.Null(dt)))
	fmt.Println(must(array.Scalars(x, ranges)))

	// The type checks its values, and has only the operations that it claims.
	_, err := between(five, scalar.Of[int64](1))
	fmt.Println(err)
	_, err = scalar.Compare(must(between(five, none)), must(between(none, none)))
	fmt.Println(err)
	// Output:
	// [[5,) (,) null]
	// int8range?: the bounds are out of order
	// int8range? has no order
}

func Example_upgrade() {
	ctx := context.Background()
	known := plugins.Default()
	if err := known.Register(rangePlugin); err != nil {
		log.Fatal(err)
	}

	// A file as an older program wrote it.
	storage := must(array.Table(
		array.Child{Name: "lower", Array: array.FromSlice([]int32{1, 10})},
		array.Child{Name: "upper", Array: array.FromSlice([]int32{2, 20})}))
	older := must(array.TrustedWrap(dtype.Opaque(int8Range{}.ID(), nil, olderStorage), storage))
	var data bytes.Buffer
	w := must(writer.New(ctx, &data, older.DType(), writer.Registry(known), writer.Editions("ranges")))
	if err := errors.Join(w.Write(older), w.Close()); err != nil {
		log.Fatal(err)
	}

	// With the plugin it is upgraded. Without, it is opaque.
	for _, r := range []*registry.Registry{known, plugins.Default()} {
		file := must(reader.New(ctx, reader.Bytes(data.Bytes()), reader.Registry(r)))
		values := must(array.Scalars(array.NewExec(ctx, format.Limits{}), must(file.ReadAll(ctx))))
		fmt.Println(file.DType().Storage(), values)
	}
	// Output:
	// struct<lower: i64?, upper: i64?> [[1,2) [10,20)]
	// struct<lower: i32, upper: i32> [{lower: 1, upper: 2} {lower: 10, upper: 20}]
}
