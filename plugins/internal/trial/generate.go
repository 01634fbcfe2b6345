// Package trial makes arrays to try plugins on, and puts arrays through every call
// that a scan can make. The conformance kit and the fuzz target share it.
package trial

import (
	"fmt"
	"iter"
	"math/rand/v2"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/plugins/exttype/temporal"
	"github.com/vortex/vortex/registry"
)

// DTypes returns a non-nullable dtype of each kind and width, with the extension types
// as r reads them.
func DTypes(r *registry.Registry) []dtype.DType {
	list := []dtype.DType{dtype.Null(), dtype.Bool(), dtype.UTF8(), dtype.Binary(), dtype.Variant()}
	for p := dtype.U8; p <= dtype.F64; p++ {
		list = append(list, p.DType())
	}
	add := func(dt dtype.DType, err error) {
		if err == nil {
			list = append(list, dt)
		}
	}
	for _, precision := range []int{2, 9, 15, 38, 76} {
		add(dtype.Decimal(precision, 2))
	}
	i32, i64 := dtype.I32.DType(), dtype.I64.DType()
	addStored := func(dt dtype.DType, err error) {
		if err == nil {
			add(r.ResolveType(dtype.Opaque(dt.Ext().ID(), dt.Ext().Metadata(), dt.Storage())))
		}
	}
	addStored(temporal.Timestamp(temporal.Nanoseconds, ""))
	addStored(temporal.Timestamp(temporal.Milliseconds, "UTC"))
	addStored(temporal.Date(temporal.Days))
	add(dtype.Map(dtype.UTF8(), i32.AsNullable(), false))
	return append(list,
		dtype.List(i32.AsNullable()), dtype.FixedSizeList(dtype.F32.DType(), 3),
		dtype.Struct(dtype.Field{Name: "id", DType: i64}, dtype.Field{Name: "name", DType: dtype.UTF8().AsNullable()}))
}

// Recipe describes an array. Equal recipes give equal arrays.
type Recipe struct {
	DType dtype.DType
	Len   int
	shape shape
	nulls nulls
	seed  uint64
}

func (r Recipe) String() string {
	return fmt.Sprintf("%d rows of %s (%s, %s)", r.Len, r.DType, r.shape.name, r.nulls.name)
}

type nulls struct {
	name   string
	isNull func(r *rand.Rand, row int) bool // nil if the dtype stays non-nullable
}

var (
	never   = nulls{name: "no nulls"}
	allNull = nulls{"all null", func(*rand.Rand, int) bool { return true }}
	// Their number shares no factor with that of the lengths, so that all pairs occur.
	nullPatterns = []nulls{
		never,
		{"scattered nulls", func(r *rand.Rand, _ int) bool { return r.IntN(8) == 0 }},
		{"no nulls", func(*rand.Rand, int) bool { return false }},
		{"runs of nulls", func(_ *rand.Rand, row int) bool { return row/100%3 == 0 }},
		{"mostly null", func(r *rand.Rand, _ int) bool { return r.IntN(25) != 0 }},
	}
	lengths = []int{1024, 2, 1025, 300, 2500, 1023, 33}
)

// Recipes yields arrays of dt, nullable or not, in many shapes and lengths.
func Recipes(dt dtype.DType, seed uint64) iter.Seq[Recipe] {
	return func(yield func(Recipe) bool) {
		emit := func(s shape, v nulls, n int) bool {
			seed++
			return yield(Recipe{dt.WithNullable(v.isNull != nil), n, s, v, seed})
		}
		turn := uint64(dt.Kind()) + uint64(dt.PType()) + uint64(dt.Width()) + seed%1000
		for i, s := range shapes {
			at := int(turn) + i
			// Every shape comes once without nulls and long enough to compress.
			if !emit(s, never, 1000+at%3*24) || !emit(s, nullPatterns[at%len(nullPatterns)], lengths[at%len(lengths)]) {
				return
			}
		}
		_ = emit(shapes[0], allNull, 1100) && emit(shapes[0], allNull, 1) && emit(shapes[1], never, 1) &&
			emit(shapes[1], nullPatterns[1], 9000)
	}
}

// Make returns the canonical array. It is a slice of a longer one, so its buffers and
// children hold more than its rows use.
func (r Recipe) Make(x *array.Exec) (array.Array, error) {
	const margin = 3
	rng := rand.New(rand.NewPCG(r.seed, uint64(r.Len)))
	next := r.shape.start(rng)
	values := make([]scalar.Scalar, r.Len+2*margin)
	for i := range values {
		var err error
		if r.nulls.isNull != nil && r.nulls.isNull(rng, i) {
			values[i] = scalar.Null(r.DType)
		} else if values[i], err = valueOf(r.DType, next(i)); err != nil {
			return nil, err
		}
	}
	a, err := builder.FromScalars(x, r.DType, values...)
	if err != nil {
		return nil, err
	}
	return array.Canonicalize(x, a, array.Range(margin, margin+r.Len))
}
