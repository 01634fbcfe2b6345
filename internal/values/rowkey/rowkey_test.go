package rowkey_test

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/scalar"
	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/internal/values/rowkey"
)

func TestKeysOrderAsValuesDoAndDecode(t *testing.T) {
	Seeded(t, 300, func(t *testing.T, r *rand.Rand) {
		dt, x := RandomDType(r, 3), Exec(t)
		values := RandomValues(r, dt, 20)
		column := []array.Array{FromScalars(t, dt, values)}
		order := rowkey.Order{Descending: r.IntN(2) == 0, NullsFirst: r.IntN(2) == 0}
		plain := Must(rowkey.Encode(x, len(values), column, nil))
		turned := Must(rowkey.Encode(x, len(values), column, []rowkey.Order{order}))
		decoded := builder.New(x, dt)
		for i, a := range values {
			require.Empty(t, Must(rowkey.Append(decoded, plain.At(i))))
			for j, b := range values {
				want := scalar.CompareStorage(a, b)
				require.Equal(t, want, bytes.Compare(plain.At(i), plain.At(j)), "%s and %s", a, b)
				if nulls := a.IsNull() || b.IsNull(); nulls && order.NullsFirst || !nulls && order.Descending {
					want = -want
				}
				require.Equal(t, want, bytes.Compare(turned.At(i), turned.At(j)), "%s and %s, %+v", a, b, order)
			}
		}
		for i, v := range Scalars(t, Must(decoded.Finish())) {
			require.Zero(t, scalar.CompareStorage(values[i], v), "%s came back as %s", values[i], v)
		}
	})
}
