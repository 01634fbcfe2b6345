package variant_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/test/treetest"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/plugins/encoding/variant"
	"github.com/vortex/vortex/plugins/plugintest"
)

var nullable = dtype.Variant().AsNullable()

func TestConformance(t *testing.T) {
	report, err := plugintest.Check(t.Context(), variant.Plugin(), plugintest.Options{})
	require.NoError(t, err)
	require.Empty(t, report.Unread)
}

// describe returns the protobuf form of the dtypes that these tests shred into.
func describe(dt dtype.DType) wire.Message {
	var m wire.Message
	switch dt.Kind() { //nolint:exhaustive // The rest are structs.
	case dtype.KindPrimitive:
		return m.Bytes(3, m.PType(1, dt).Bool(2, dt.Nullable()))
	case dtype.KindDecimal:
		return m.Bytes(4, m.Count(1, dt.Precision()).Count(2, dt.Scale()).Bool(3, dt.Nullable()))
	case dtype.KindUTF8:
		return m.Bytes(5, m.Bool(1, dt.Nullable()))
	case dtype.KindBinary:
		return m.Bytes(6, m.Bool(1, dt.Nullable()))
	case dtype.KindList:
		return m.Bytes(8, m.Bytes(1, describe(dt.Elem())).Bool(2, dt.Nullable()))
	case dtype.KindExtension:
		return m.Bytes(9, m.Bytes(1, []byte(dt.Ext().ID())).Bytes(2, describe(dt.Storage())).Bytes(3, dt.Ext().Metadata()))
	}
	for _, f := range dt.Fields() {
		m = m.Bytes(1, []byte(f.Name)).Bytes(2, describe(f.DType))
	}
	return wire.Message{}.Bytes(7, m.Bool(3, dt.Nullable()))
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// The keys "a" and "b", and the object {"b": true}.
const (
	keys   = "\x01\x02\x00\x01\x02ab"
	object = "\x02\x01\x01\x00\x01\x04"
	null   = treetest.Null
)

func parquet(t *testing.T, typed array.Array, values ...string) *wire.Tree {
	tree := &wire.Tree{ID: "vortex.parquet.variant", Metadata: wire.Message{}.Bool(1, true).Bool(3, true), Children: []*wire.Tree{
		treetest.Plain(t, treetest.Strings(t, dtype.Binary(), slices.Repeat([]string{keys}, len(values))...)),
		treetest.Plain(t, treetest.Strings(t, dtype.Binary().AsNullable(), values...)),
	}}
	if typed != nil {
		tree.Metadata = wire.Message(tree.Metadata).Bytes(2, describe(typed.DType()))
		tree.Children = append(tree.Children, treetest.Plain(t, typed))
	}
	return tree
}

func logical(t *testing.T, typed array.Array, values ...string) *wire.Tree {
	return &wire.Tree{
		ID: "vortex.variant", Metadata: wire.Message{}.Bytes(1, describe(typed.DType())),
		Children: []*wire.Tree{parquet(t, nil, values...), treetest.Plain(t, typed)},
	}
}

func TestShreddedValuesAreReassembled(t *testing.T) {
	column := func(dt dtype.DType, values ...scalar.Scalar) array.Array {
		return must(builder.FromScalars(treetest.Exec(t), dt.AsNullable(), values...))
	}
	of := func(dt dtype.DType, items ...scalar.Scalar) scalar.Scalar {
		return must(scalar.Composite(dt, items...))
	}
	var none scalar.Scalar
	i32, seven, yes := dtype.I32.DType().AsNullable(), scalar.Of[int32](7), scalar.Binary([]byte{4})
	member := dtype.Struct(dtype.Field{Name: "value", DType: dtype.Binary().AsNullable()}, dtype.Field{Name: "typed_value", DType: i32})
	record, list := dtype.Struct(dtype.Field{Name: "a", DType: member}), dtype.List(member)
	plain := dtype.Struct(dtype.Field{Name: "new", DType: dtype.List(dtype.UTF8())}, dtype.Field{Name: "b", DType: i32})
	money := must(dtype.Decimal(12, 2))
	date := must(plugins.Default().ResolveType(dtype.Opaque("vortex.date", []byte{4}, dtype.I32.DType())))
	long := strings.Repeat("x", 300)

	var stored []plugintest.Stored
	for _, c := range []struct {
		tree *wire.Tree
		want []string
	}{
		{parquet(t, column(i32, seven, none, none), null, object, null), []string{`7`, `{"b":true}`, `null`}},
		{parquet(t, column(money, must(scalar.ParseDecimal(money, "-1.5"))), null), []string{`-1.50`}},
		{parquet(t, column(date, must(scalar.Wrap(date, seven))), null), []string{`"1970-01-08"`}},
		{
			parquet(t, column(record, of(record, of(member, none, seven)), of(record, of(member, yes, none)), of(record, of(member, none, none))),
				object, null, null),
			[]string{`{"a":7,"b":true}`, `{"a":true}`, `{}`},
		},
		{
			parquet(t, column(list, of(list, of(member, none, seven), of(member, yes, none), of(member, none, none)), of(list)), null, null),
			[]string{`[7,true,null]`, `[]`},
		},
		{
			logical(t, column(plain, of(plain, of(dtype.List(dtype.UTF8()), must(scalar.UTF8(long))), none), of(plain, of(dtype.List(dtype.UTF8())), seven)),
				object, object),
			[]string{`{"b":true,"new":["` + long + `"]}`, `{"b":7,"new":[]}`},
		},
	} {
		a := treetest.Read(t, c.tree, nullable, len(c.want))
		require.Equal(t, c.want, must(treetest.Print(t, a, array.All(a))))
		stored = append(stored, plugintest.Stored{Tree: c.tree, Want: a})
	}
	readers := variant.Plugin()
	readers.Writers = nil
	_, err := plugintest.Check(t.Context(), readers, plugintest.Options{Stored: stored})
	require.NoError(t, err)
}

func TestValuesAreCheckedWhenDecoded(t *testing.T) {
	a := treetest.Read(t, parquet(t, nil, object, object[:4]), nullable, 2)
	require.Equal(t, []string{`{"b":true}`}, must(treetest.Print(t, a, array.Range(0, 1))))
	treetest.RequireCorrupt(t, a, array.All(a))
}

func TestBadValuesAreNotWritten(t *testing.T) {
	junk := treetest.Strings(t, dtype.Binary(), "junk")
	a := must(array.TrustedWrap(nullable, must(array.NewStruct(nullable.Storage(), 1, []array.Array{junk, junk}, array.Validity{}))))
	_, err := treetest.Target(t).Parts(treetest.Exec(t), a)
	require.ErrorIs(t, err, format.ErrInvalid)
}

func TestSharedValuesCountTowardsTheLimit(t *testing.T) {
	const rows, shortString = 1 << 16, 63<<2 | 1
	tree := parquet(t, nil)
	for i, v := range []string{keys, string([]byte{shortString}) + strings.Repeat("x", 1<<20)} {
		tree.Children[i] = treetest.Plain(t, builder.NewConstant(scalar.Binary([]byte(v)), rows))
	}
	_, err := array.DecodeAll(treetest.Exec(t), treetest.Read(t, tree, nullable, rows))
	require.ErrorIs(t, err, format.ErrLimit)
}
