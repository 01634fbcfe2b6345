package decimal_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/test/nodetest"
	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/plugins/encoding/decimal"
)

// counted counts the decoding of the array that it holds.
type counted struct {
	array.Array
	decodes *int
}

func (a counted) Decode(x *array.Exec, rows array.Rows) (array.Array, error) {
	*a.decodes++
	return array.Canonicalize(x, a.Array, rows)
}

func (counted) Encoding() array.Encoding { return "counted" }

func TestWidenPluginOnlyWritesPlainDecimals(t *testing.T) {
	p := decimal.WidenPlugin()
	assert.Empty(t, p.Readers)
	require.Len(t, p.Writers, 1)
	assert.Equal(t, []format.WireID{"vortex.decimal"}, p.Writers[0].IDs)

	x, dt := Exec(t), typeOf(20, 2)
	narrow := nodetest.Read(t, stored(t, 0, ints(5, 0, -7), 1), dt, 3)
	parts := Must(p.Writers[0].Write(x, narrow))
	assert.Same(t, &plain(narrow).Data()[0], &parts.Buffers[0].Bytes[0])
	assert.Same(t, &plain(narrow).Validity().Bits().Bytes()[0], &parts.Children[0].Array.(*array.Bool).Bits().Bytes()[0])
	assert.Zero(t, x.Reserved(), "nothing is decoded, so nothing is allocated")

	decodes := 0
	for _, other := range []array.Array{
		Must(array.NewWiden(dt, counted{plain(narrow), &decodes})),
		Must(array.NewWiden(dt, Must(array.NewMasked(plain(narrow), counted{plain(narrow).Validity().AsArray(), &decodes})))),
		Must(array.NewWiden(dtype.I64.DType(), array.FromSlice([]int8{1, 2, 3}))),
	} {
		decodes = 0
		_, err := p.Writers[0].Write(x, other)
		require.ErrorIs(t, err, format.ErrUnsupported)
		require.ErrorContains(t, err, "decimal.Prepare")
		assert.Zero(t, decodes)

		nodetest.RequireHolds(t, nodetest.Plain(t, Must(decimal.Prepare(x, other))), other)
		nodetest.Compress(t, other)
	}
}

func TestWidenHasItsOwnIDOnlyInPreview(t *testing.T) {
	narrow := nodetest.Read(t, stored(t, 0, ints(5, -7)), typeOf(20, 2), 2)
	assert.EqualValues(t, "vortex.decimal", Must(Must(plugins.Default().Target()).Parts(Exec(t), narrow)).ID)

	preview := Must(plugins.Default().Target("preview2026.11.0"))
	parts := Must(preview.Parts(Exec(t), narrow))
	assert.EqualValues(t, "vortex.widen", parts.ID)
	assert.EqualValues(t, wire.Message{}.Count(2, 2), parts.Metadata)

	// A u8 child is type 0, which has to be written all the same.
	parts = Must(preview.Parts(Exec(t), Must(array.NewWiden(dtype.U32.DType(), array.FromSlice([]uint8{1})))))
	assert.Equal(t, []byte{0x08, 0}, parts.Metadata)
}

func TestOperationsStayNarrow(t *testing.T) {
	x := Exec(t)
	a := Must(array.NewWiden(dtype.I64.DType(), Must(array.NewWiden(dtype.I16.DType(), array.FromSlice([]int8{-128, 0, 127})))))
	assert.IsType(t, &array.Primitive{}, a.Child())

	taken := Must(compute.Take(x, a, array.FromSlice([]uint8{2, 0})))
	assert.IsType(t, &array.Widen{}, taken)
	assert.Equal(t, []string{"127", "-128"}, Strings(t, taken))

	lo, hi, err := compute.MinMax(x, a)
	require.NoError(t, err)
	assert.Equal(t, "i64? -128 127", lo.DType().String()+" "+lo.String()+" "+hi.String())

	below := array.Between(array.Bound{}, array.Bound{Value: scalar.Of(int64(1000))})
	assert.Equal(t, 3, Must(compute.Match(x, a, array.All(a), below)).Count())
	assert.Zero(t, Must(compute.Match(x, a, array.All(a), array.In(scalar.Of(int64(256))))).Count())

	for _, to := range []dtype.DType{dtype.U64.DType(), dtype.I8.DType(), dtype.I64.DType().AsNullable(), typeOf(9, 0)} {
		_, err := array.NewWiden(to, a.Child())
		assert.ErrorIs(t, err, format.ErrInvalid, to)
	}
}
