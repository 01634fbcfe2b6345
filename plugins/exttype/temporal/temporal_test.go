package temporal_test

import (
	"math"
	"math/big"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/plugins/exttype/temporal"
	"github.com/vortex/vortex/registry"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

var (
	days     = must(temporal.Date(temporal.Days))
	dateMs   = must(temporal.Date(temporal.Milliseconds))
	clockS   = must(temporal.Time(temporal.Seconds))
	clockNs  = must(temporal.Time(temporal.Nanoseconds))
	localS   = must(temporal.Timestamp(temporal.Seconds, ""))
	localNs  = must(temporal.Timestamp(temporal.Nanoseconds, ""))
	utcMs    = must(temporal.Timestamp(temporal.Milliseconds, "+00:00"))
	parisS   = must(temporal.Timestamp(temporal.Seconds, "Europe/Paris"))
	lengthS  = must(temporal.Duration(temporal.Seconds))
	lengthMs = must(temporal.Duration(temporal.Milliseconds))
)

func value(dt dtype.DType, count int64) scalar.Scalar {
	return must(scalar.Wrap(dt, scalar.FromBits(dt.Storage(), uint64(count))))
}

func typeOf(dt dtype.DType) temporal.Type {
	t, _ := temporal.Of(dt)
	return t
}

func TestStoredForms(t *testing.T) {
	r := must(registry.New(temporal.Plugin()))
	i32, i64 := dtype.I32.DType(), dtype.I64.DType()
	for want, stored := range map[string]dtype.DType{
		"date[days]":         dtype.Opaque(temporal.DateID, []byte{4}, i32),
		"time[ms]?":          dtype.Opaque(temporal.TimeID, []byte{2}, i32.AsNullable()),
		"timestamp[us, UTC]": dtype.Opaque(temporal.TimestampID, []byte("\x01\x03\x00UTC"), i64),
		"duration[ms]":       dtype.Opaque(temporal.DurationID, []byte{2}, i64),
	} {
		dt := must(r.ResolveType(stored))
		assert.Equal(t, want, dt.String())
		assert.True(t, dt.Equal(stored))
	}
	for want, stored := range map[string]dtype.DType{
		"unknown unit 9":      dtype.Opaque(temporal.TimestampID, []byte{9, 0, 0}, i64),
		"cut short":           dtype.Opaque(temporal.TimestampID, []byte{0, 5, 0, 'U'}, i64),
		"no unit":             dtype.Opaque(temporal.DateID, nil, i32),
		"cannot be days":      dtype.Opaque(temporal.TimeID, []byte{4}, i32),
		"i64, but is stored ": dtype.Opaque(temporal.TimestampID, []byte{0, 0, 0}, i32),
	} {
		_, err := r.ResolveType(stored)
		require.ErrorIs(t, err, format.ErrCorrupt)
		require.ErrorContains(t, err, want)
	}
}

func TestText(t *testing.T) {
	for want, s := range map[string]scalar.Scalar{
		"1969-12-31":                    value(days, -1),
		"+5881580-07-11":                value(days, math.MaxInt32),
		"1970-01-01T00:00:00.001":       value(dateMs, 1),
		"23:59:59.999999999":            value(clockNs, 86400e9-1),
		"9999-12-31T23:59:59":           value(localS, 253402300799),
		"+292277026596-12-04T15:30:07":  value(localS, math.MaxInt64),
		"-292277022657-01-27T08:29:52":  value(localS, math.MinInt64),
		"1677-09-21T00:12:43.145224192": value(localNs, math.MinInt64),
		"1969-12-31T23:59:59.5Z":        value(utcMs, -500),
		"2024-07-01T02:00:00+02:00":     value(parisS, 1719792000),
		"1m30s":                         value(lengthS, 90),
		"9223372036854775807s":          value(lengthS, math.MaxInt64),
	} {
		assert.Equal(t, want, s.String())
	}
}

func TestTimesLieWithinADay(t *testing.T) {
	x := array.NewExec(t.Context(), format.Limits{})
	_, err := array.Wrap(x, clockS, array.FromSlice([]int32{0, 86399}))
	require.NoError(t, err)
	_, err = array.Wrap(x, clockS, array.FromSlice([]int32{0, 86400}))
	require.ErrorContains(t, err, "row 1")
	_, err = scalar.Wrap(clockNs, scalar.Of[int64](-1))
	require.ErrorIs(t, err, format.ErrInvalid)
}

func TestCastsAreExact(t *testing.T) {
	x := array.NewExec(t.Context(), format.Limits{})
	for _, pair := range [][2]scalar.Scalar{
		{value(days, -2), value(localS, -172800)},
		{value(days, 1), value(dateMs, 86400000)},
		{value(clockS, 5), value(clockNs, 5e9)},
		{value(parisS, 7), value(utcMs, 7000)},
		{value(lengthS, -3), value(lengthMs, -3000)},
	} {
		assert.True(t, pair[1].Identical(must(compute.CastScalar(x, pair[0], pair[1].DType()))), pair)
		assert.True(t, pair[0].Identical(must(compute.CastScalar(x, pair[1], pair[0].DType()))), pair)
	}
	for _, refused := range []struct {
		from scalar.Scalar
		to   dtype.DType
	}{
		{value(localNs, 1), localS}, {value(localS, 1<<40), localNs}, {value(localS, 1), dateMs}, {value(localS, 86400<<32), days},
		{value(localS, 1), parisS}, {value(localS, 1), lengthS}, {value(localS, 1), dtype.I64.DType()}, {scalar.Of[int64](1), localS},
	} {
		_, err := compute.CastScalar(x, refused.from, refused.to)
		require.ErrorIs(t, err, format.ErrInvalid, refused)
	}
}

func TestGoValues(t *testing.T) {
	for _, s := range []scalar.Scalar{
		value(days, -1), value(dateMs, 86400000), value(clockS, 1), value(localNs, math.MinInt64),
		value(localNs, math.MaxInt64), value(utcMs, -1), value(parisS, 1<<62), value(lengthMs, -7),
	} {
		declared := s.DType().Ext().(scalar.GoValuer)
		assert.True(t, s.Storage().Identical(must(declared.FromGo(must(declared.ToGo(s.Storage()))))), s)
	}
	midnight := time.Date(1970, 1, 3, 0, 0, 0, 0, time.FixedZone("", 7200))
	assert.EqualValues(t, 2, must(typeOf(days).FromGo(midnight)).Int())
	for _, refused := range []struct {
		dt dtype.DType
		v  any
	}{
		{days, midnight.Add(time.Hour)}, {localS, time.Unix(0, 1)}, {localNs, time.Unix(0, math.MaxInt64).Add(1)},
		{clockS, 24 * time.Hour}, {lengthS, time.Millisecond}, {lengthS, midnight}, {localS, time.Second},
	} {
		_, err := typeOf(refused.dt).FromGo(refused.v)
		require.ErrorIs(t, err, format.ErrInvalid, refused)
	}
	for _, dt := range []dtype.DType{localS, lengthS} {
		_, err := typeOf(dt).ToGo(scalar.Of[int64](math.MaxInt64))
		require.ErrorIs(t, err, format.ErrInvalid)
	}
}

func TestLiterals(t *testing.T) {
	for _, test := range []struct {
		dt                  dtype.DType
		keyword, text, want string
	}{
		{days, "DATE", "1970-01-11", "10"},
		{days, "TIMESTAMP", "1970-01-02 12:00:00", "3/2"},
		{localNs, "DATE", "9999-12-31", "253402214400000000000"},
		{utcMs, "TIMESTAMP", "1970-01-01T01:00:00.0005+01:00", "1/2"},
		{parisS, "TIMESTAMP", "1969-12-31T23:59:59Z", "-1"},
		{localS, "TIMESTAMP", "1970-01-02", "86400"},
		{clockNs, "TIME", "00:00:00.0000000001", "1/10"},
		{clockS, "TIME", "06:00", "21600"},
		{lengthS, "INTERVAL", "-1m30.5s", "-181/2"},
		{lengthS, "INTERVAL", "9000000h", "32400000000"},
		{days, "DATE", "2023-02-29", ""},
		{localS, "TIMESTAMP", "2024-01-01 25:00:00", ""},
		{localS, "TIMESTAMP", "2024-01-01 01:00:00+1:2:3", ""},
		{lengthS, "INTERVAL", "90", ""},
		{lengthS, "INTERVAL", "2 Days -1.5 minutes", "172710"},
		{lengthS, "INTERVAL", "1 month", ""},
		{lengthS, "INTERVAL", "1 day 2", ""},
		{clockS, "DATE", "1970-01-01", ""},
		{localS, "INTERVAL", "1s", ""},
	} {
		got, err := typeOf(test.dt).Literal(test.keyword, test.text)
		if test.want == "" {
			require.ErrorIs(t, err, format.ErrInvalid, test)
			continue
		}
		require.NoError(t, err, test)
		assert.Equal(t, test.want, got.(*big.Rat).RatString(), test)
	}
}
