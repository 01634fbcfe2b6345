package variant

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func jsonOf(t *testing.T, v Value) string {
	t.Helper()
	metadata, value := v.Encode()
	text, err := AppendJSON(nil, metadata, value)
	require.NoError(t, err)
	parsed, err := Parse(metadata, value)
	require.NoError(t, err)
	_, again := parsed.Encode()
	require.Equal(t, value, again)
	return string(text)
}

func TestBuiltPrimitives(t *testing.T) {
	all := Array(Value{}, Bool(true), Bool(false), Int(-1, 1), Int(-300, 2), Int(1<<20, 4), Int(math.MinInt64, 8),
		Float(uint64(math.Float32bits(1.5)), 4), Float(math.Float64bits(-0.25), 8), Decimal([]byte{5, 0, 0, 0}, 2),
		Decimal(slices.Repeat([]byte{0xff}, 16), 1), String("é"), Binary("\x00"), Date(-1), UUID([16]byte{15: 1}))
	require.Equal(t, `[null,true,false,-1,-300,1048576,-9223372036854775808,1.5,-0.25,0.05,-0.1,"é","AA==","1969-12-31",`+
		`"00000000-0000-0000-0000-000000000001"]`, jsonOf(t, all))
	require.Regexp(t, `^\["00:00:01[.0]*","1970-01-01T00:00:01[.0]*","1970-01-01T00:00:00.0010*(Z|\+00:00)"\]$`,
		jsonOf(t, Array(Time(1e6), Timestamp(1e6, false, false), Timestamp(1e6, true, true))))
}

func TestLargeContainers(t *testing.T) {
	fields, want := map[string]Value{}, []string{}
	for i := range 300 {
		key, text := fmt.Sprintf("key%03d", i), strings.Repeat("x", i*2)
		fields[key], want = String(text), append(want, fmt.Sprintf("%q:%q", key, text))
	}
	require.Equal(t, "{"+strings.Join(want, ",")+"}", jsonOf(t, Object(fields)))
	require.Equal(t, "[null"+strings.Repeat(",null", 299)+"]", jsonOf(t, Array(make([]Value, 300)...)))
}

func TestOverMergesObjectsOnly(t *testing.T) {
	type fields = map[string]Value
	over := Object(fields{"both": Object(fields{"a": Int(1, 1)}), "list": Array()})
	under := Object(fields{"both": Object(fields{"a": Int(2, 1), "b": Int(3, 1)}), "list": Array(Bool(true)), "own": {}})
	require.JSONEq(t, `{"both":{"a":1,"b":3},"list":[],"own":null}`, jsonOf(t, over.Over(under)))
}
