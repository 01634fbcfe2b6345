package builder_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/writer"
)

// counted is an encoding that counts its decodes.
type counted struct {
	array.Array
	decodes *int
}

func (counted) Encoding() array.Encoding { return "counted" }

func (c counted) Decode(_ *array.Exec, rows array.Rows) (array.Array, error) {
	*c.decodes++
	return array.Select(c.Array, rows), nil
}

func (c counted) DecodeValidity(x *array.Exec, rows array.Rows) (array.Validity, error) {
	return array.DecodeValidity(x, c.Array, rows)
}

func ints(values ...int32) array.Array { return array.FromSlice(values) }

func lists(t testing.TB, elements array.Array, offsets, sizes []uint32) *array.List {
	t.Helper()
	return Must(array.NewList(dtype.List(elements.DType()), elements, offsets, sizes, array.Validity{}))
}

func opaque(storage array.Array) array.Array {
	return Must(array.TrustedWrap(dtype.Opaque("test.id", nil, storage.DType()), storage))
}

func TestNestedBuildersDecodeNoChild(t *testing.T) {
	var decodes int
	count := func(a array.Array) array.Array { return counted{a, &decodes} }
	child := count(ints(1, 2, 3, 4))
	entries := Must(array.Table(array.Child{Name: "key", Array: child}, array.Child{Name: "value", Array: child}))
	for name, a := range map[string]array.Array{
		"struct":          Must(array.Table(array.Child{Name: "a", Array: child})),
		"list":            Must(array.NewListFromOffsets(Exec(t), dtype.List(i32), child, []uint32{0, 1, 4}, array.Validity{})),
		"list view":       lists(t, child, []uint32{2, 0}, []uint32{2, 3}),
		"fixed-size list": Must(array.NewFixedSizeList(dtype.FixedSizeList(i32, 2), 2, child, array.Validity{})),
		"map":             Must(array.TrustedWrap(Must(dtype.Map(i32, i32, false)), lists(t, entries, []uint32{0}, []uint32{4}))),
		"extension":       opaque(child),
	} {
		t.Run(name, func(t *testing.T) {
			want := Scalars(t, a)
			decodes = 0
			b := builder.New(Exec(t), a.DType())
			require.NoError(t, b.AppendArray(a))
			require.NoError(t, b.AppendZeros(1))
			require.NoError(t, b.AppendArray(a))
			built := Must(b.Finish())
			chunked := Must(builder.NewChunked(a.DType(), a, a))
			Must(array.Canonicalize(Exec(t), chunked, array.All(chunked)))
			assert.Zero(t, decodes)

			RequireValues(t, append(append(want[:len(want):len(want)], scalar.Zero(a.DType())), want...), built)
			assert.Positive(t, decodes)
		})
	}
}

func TestEachArrayIsAChunkAndScalarsKeepTheirPlace(t *testing.T) {
	b := builder.New(Exec(t), opaque(ints()).DType())
	storage := func() array.Array { return Must(b.Finish()).(*array.Wrapper).Storage() }

	one := ints(1)
	require.NoError(t, b.AppendArray(opaque(ints())))
	require.NoError(t, b.AppendArray(opaque(one)))
	assert.Same(t, one, storage(), "an empty array makes no chunk, and one chunk is not Chunked")

	require.NoError(t, b.AppendZeros(2))
	require.NoError(t, b.AppendArray(opaque(one)))
	require.NoError(t, b.AppendArray(opaque(ints(2))))
	require.NoError(t, b.AppendZeros(1))
	chunked := storage().(*builder.Chunked)
	assert.Len(t, chunked.Children(), 4)
	assert.Equal(t, []string{"0", "0", "1", "2", "0"}, Strings(t, chunked))
}

func TestValidityMasksEachChunkWithItsSlice(t *testing.T) {
	var decodes int
	nullable := func(values ...int32) array.Array {
		return opaque(counted{Must(array.NewMasked(ints(values...), nil)), &decodes})
	}
	mask := array.ValidWhere(array.PackBools([]bool{true, false, false, true, true, false}))
	b := builder.New(Exec(t), nullable().DType())
	require.NoError(t, b.AppendArray(nullable(1, 2)))
	require.NoError(t, b.AppendArray(nullable(3, 4)))
	require.NoError(t, b.AppendZeros(2))
	require.NoError(t, b.SetValidity(mask))
	require.ErrorContains(t, b.SetValidity(mask), "already have nulls")
	require.ErrorIs(t, b.SetValidity(mask.Select(array.Range(0, 2))), format.ErrInvalid)
	built := Must(b.Finish())
	assert.Zero(t, decodes)
	assert.IsType(t, &array.Masked{}, built.(*array.Wrapper).Storage().(*builder.Chunked).Chunks()[1])
	assert.Equal(t, []string{"1", "null", "null", "4", "0", "null"}, Strings(t, built))
}

func TestValidityIsDroppedOrKeptAsTheDTypeSays(t *testing.T) {
	mask := array.ValidWhere(array.PackBools([]bool{true, false}))
	plain := builder.New(Exec(t), opaque(ints()).DType())
	require.NoError(t, plain.AppendArray(opaque(ints(1, 2))))
	require.NoError(t, plain.SetValidity(mask))
	assert.Equal(t, []string{"1", "2"}, Strings(t, Must(plain.Finish())))

	field := ints(1, 2)
	dt := dtype.Struct(dtype.Field{Name: "a", DType: i32}).AsNullable()
	structs := builder.New(Exec(t), dt)
	require.NoError(t, structs.AppendArray(Must(array.NewStruct(dt, 2, []array.Array{field}, array.Validity{}))))
	require.NoError(t, structs.SetValidity(mask))
	built := Must(structs.Finish()).(*array.Struct)
	assert.Same(t, field, built.Fields()[0], "a struct keeps its validity to itself")
	assert.Equal(t, []string{"{a: 1}", "null"}, Strings(t, built))
}

func TestListViewOffsetsAreRebasedAndNotFlattened(t *testing.T) {
	overlapping := lists(t, ints(1, 2, 3), []uint32{1, 0, 0}, []uint32{2, 3, 1})
	b := builder.New(Exec(t), overlapping.DType())
	require.NoError(t, b.AppendArray(overlapping))
	require.NoError(t, b.AppendArray(overlapping))
	require.NoError(t, b.AppendArray(array.Select(overlapping, array.Range(0, 1))))
	built := Must(b.Finish()).(*array.List)
	assert.Equal(t, []uint32{1, 0, 0, 4, 3, 3, 6}, built.Offsets())
	assert.Equal(t, 8, built.Elements().Len())
	assert.Equal(t, []string{"[2, 3]", "[1, 2, 3]", "[1]", "[2, 3]", "[1, 2, 3]", "[1]", "[2, 3]"}, Strings(t, built))
}

func TestAListStartsAtTheRunningElementCount(t *testing.T) {
	b := builder.New(Exec(t), dtype.List(i32)).(*builder.List)
	require.NoError(t, b.AppendList(ints(1, 2)))
	require.NoError(t, b.AppendList(ints(3)))
	// A list array as a file holds it, with offsets in place of views.
	stored := lists(t, ints(4, 5, 6), []uint32{0, 1}, []uint32{1, 2})
	f := Open(t, Write(t, stored, writer.Registry(plugins.Default())))
	read := Must(f.ReadNode(t.Context(), f.Layout()))
	require.Equal(t, array.Encoding("list"), read.Encoding())
	require.NoError(t, b.AppendArray(read))
	require.ErrorIs(t, b.AppendList(array.FromSlice([]int64{1})), format.ErrInvalid)
	built := Must(b.Finish()).(*array.List)
	assert.Equal(t, []uint32{0, 2, 3, 4}, built.Offsets())
	assert.Equal(t, []string{"[1, 2]", "[3]", "[4]", "[5, 6]"}, Strings(t, built))
}

func TestSizeAndTheWriterHandleChunkedChildren(t *testing.T) {
	part := lists(t, builder.NewConstant(scalar.Of[int32](7), 6), []uint32{0, 3}, []uint32{3, 3})
	built := Must(builder.Concat(Exec(t), part.DType(), part, part))
	assert.Equal(t, 4*8+12*4, Must(array.Size(Exec(t), built)))
	RequireSame(t, built, Read(t, Open(t, Write(t, built))))
	RequireSame(t, built, Read(t, Open(t, Write(t, built, writer.NoCompress()))))
}

// BenchmarkAppendLists sets the builder beside a baseline that decodes and copies the children.
func BenchmarkAppendLists(b *testing.B) {
	for _, shape := range []struct {
		name              string
		lists, size, step int
	}{{"1000x8", 1000, 8, 8}, {"1000x64", 1000, 64, 64}, {"1000x512", 1000, 512, 512}, {"10000x8", 10000, 8, 8}, {"10000x8,overlapping", 10000, 8, 1}} {
		offsets, sizes := make([]uint32, shape.lists), make([]uint32, shape.lists)
		for i := range offsets {
			offsets[i], sizes[i] = uint32(i*shape.step), uint32(shape.size)
		}
		a := lists(b, array.FromSlice(make([]int32, (shape.lists-1)*shape.step+shape.size)), offsets, sizes)
		for _, mode := range []struct {
			name string
			new  func(*array.Exec, dtype.DType) builder.Builder
		}{{"shared", builder.New}, {"copied", builder.NewCopying}} {
			b.Run(fmt.Sprint(shape.name, "/", mode.name), func(b *testing.B) {
				root := Exec(b)
				for b.Loop() {
					x := root.Fork()
					built := mode.new(x, a.DType())
					if err := built.AppendArray(a); err != nil {
						b.Fatal(err)
					}
					Must(built.Finish())
					x.Release()
				}
			})
		}
	}
}

func TestEndListsCutsTheOpenElements(t *testing.T) {
	x := array.NewExec(t.Context(), format.Limits{})
	b := builder.New(x, dtype.List(dtype.I32.DType())).(*builder.List)
	require.NoError(t, b.AppendList(ints(9)))
	b.Elements().(*builder.Primitive[int32]).AppendSlice([]int32{1, 2, 3})
	b.EndLists([]uint32{2, 0, 1})
	assert.Equal(t, "[[9] [1, 2] [] [3]]", fmt.Sprint(Must(array.Scalars(x, Must(b.Finish())))))

	b.EndLists([]uint32{1})
	_, err := b.Finish()
	assert.ErrorIs(t, err, format.ErrInvalid)
}
