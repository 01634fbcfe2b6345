package variant

import (
	"encoding/binary"
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// keysBA is metadata with the keys "b" and "a".
const keysBA = "\x01\x02\x00\x01\x02ba"

func le(x int64, size int) string {
	return string(binary.LittleEndian.AppendUint64(nil, uint64(x))[:size])
}

func prim(typ byte, data string) string { return string([]byte{typ << 2}) + data }

var valid = map[string]string{
	`null`:                            "\x00",
	`true`:                            "\x04",
	`false`:                           "\x08",
	`-2`:                              prim(3, "\xfe"),
	`-300`:                            prim(4, le(-300, 2)),
	`70000`:                           prim(5, le(70000, 4)),
	`-9223372036854775808`:            prim(6, le(-1<<63, 8)),
	`1.5`:                             prim(7, le(0x3ff8<<48, 8)),
	`"NaN"`:                           prim(7, le(0x7ff8<<48, 8)),
	`0.1`:                             prim(14, le(0x3dcccccd, 4)),
	`"-Infinity"`:                     prim(14, le(0xff800000, 4)),
	`-0.005`:                          prim(8, "\x03"+le(-5, 4)),
	`12.50`:                           prim(9, "\x02"+le(1250, 8)),
	`-18446744073709551616`:           prim(10, "\x00"+le(0, 8)+le(-1, 8)),
	`"1969-12-31"`:                    prim(11, le(-1, 4)),
	`"1969-12-31T23:59:59.999999Z"`:   prim(12, le(-1, 8)),
	`"1970-01-01T00:00:01"`:           prim(13, le(1e6, 8)),
	`"01:00:00.5"`:                    prim(17, le(3600.5e6, 8)),
	`"24:00:00"`:                      prim(17, le(86400e6, 8)),
	`"1970-01-01T00:00:00.00000001Z"`: prim(18, le(10, 8)),
	`"1970-01-01T00:00:00.000000001"`: prim(19, le(1, 8)),
	`"/wA="`:                          prim(15, le(2, 4)+"\xff\x00"),
	`""`:                              "\x01",
	`"<é\"\n"`:                        "\x15<é\"\n",
	`"long"`:                          prim(16, le(4, 4)+"long"),
	`[]`:                              "\x03\x00\x00",
	`{}`:                              "\x02\x00\x00",
	`[true,[null]]`:                   "\x03\x02\x00\x01\x06\x04\x03\x01\x00\x01\x00",
	`[7]`:                             "\x1b" + le(1, 4) + le(0, 3) + le(2, 3) + "\x0c\x07",
	`{"a":false,"b":true}`:            "\x02\x02\x01\x00\x01\x00\x02\x04\x08",
	`{"b":true,"a":false}`:            "\x02\x02\x00\x01\x00\x01\x02\x04\x08",
	`{"a":null}`:                      "\x5e" + le(1, 4) + le(1, 2) + le(0, 4) + le(1, 4) + "\x00",

	`"30313233-3435-3637-3839-616263646566"`: prim(20, "0123456789abcdef"),
}

func TestValidValuesAndTheirTruncations(t *testing.T) {
	for want, value := range valid {
		got, err := AppendJSON([]byte("x="), []byte(keysBA), []byte(value))
		require.NoError(t, err, want)
		assert.Equal(t, "x="+want, string(got))
		require.NoError(t, Validate([]byte(keysBA), []byte(value)), want)
		for n := range len(value) {
			got, err := AppendJSON([]byte("x="), []byte(keysBA), []byte(value[:n]))
			require.ErrorIs(t, err, ErrInvalid, "%d bytes of %s", n, want)
			assert.Equal(t, "x=", string(got))
		}
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	for _, test := range []struct{ want, metadata, value string }{
		{"empty metadata", "", "\x00"},
		{"unknown version 2", "\x02\x00\x00", "\x00"},
		{"4294967296 integers", "\xc1\xff\xff\xff\xff", "\x00"},
		{"key 0 spans", "\x01\x01\x00\x02a", "\x00"},
		{"key 0 is not UTF-8", "\x01\x02\x00\x01\x02é", "\x00"},
		{"claims to be sorted", "\x11" + keysBA[1:], "\x00"},
		{"unknown primitive type 21", keysBA, prim(21, "")},
		{"string is not UTF-8", keysBA, "\x05\xff"},
		{"scale of 39", keysBA, prim(8, "\x27"+le(0, 4))},
		{"outside a day", keysBA, prim(17, le(-1, 8))},
		{"key 2 of 2", keysBA, "\x02\x01\x02\x00\x01\x00"},
		{`repeats the key "a"`, "\x01\x02\x00\x01\x02aa", "\x02\x02\x00\x01\x00\x01\x02\x00\x00"},
		{"starts at byte 1 of 1", keysBA, "\x03\x01\x01\x01\x00"},
		{"values overlap", keysBA, "\x03\x02\x00\x00\x01\x00"},
	} {
		err := Validate([]byte(test.metadata), []byte(test.value))
		assert.ErrorIs(t, err, ErrInvalid, test.want)
		assert.ErrorContains(t, err, test.want)
	}
}

// array encodes n copies of a value.
func array(value string, n int) string {
	var offsets strings.Builder
	for i := range n + 1 {
		offsets.WriteString(le(int64(i*len(value)), 4))
	}
	return "\x1f" + le(int64(n), 4) + offsets.String() + strings.Repeat(value, n)
}

func TestLimits(t *testing.T) {
	nested := "\x00"
	for range MaxDepth {
		nested = array(nested, 1)
	}
	require.NoError(t, Validate([]byte(keysBA), []byte(nested)))
	require.ErrorIs(t, Validate([]byte(keysBA), []byte(array(nested, 1))), ErrLimit)

	longKey := []byte("\x41" + le(1, 2) + le(0, 2) + le(60000, 2) + strings.Repeat("k", 60000))
	const object = "\x02\x01\x00\x00\x01\x00"
	require.NoError(t, Validate(longKey, []byte(array(object, 100))))
	require.ErrorIs(t, Validate(longKey, []byte(array(object, 1000))), ErrLimit)
}

func FuzzAppendJSON(f *testing.F) {
	for _, value := range valid {
		f.Add([]byte(keysBA), []byte(value))
	}
	f.Fuzz(func(t *testing.T, metadata, value []byte) {
		got, err := AppendJSON(nil, metadata, value)
		require.Equal(t, Validate(metadata, value), err)
		require.True(t, err != nil || json.Valid(got), "%s", got)
	})
}
