package text_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/compat/text"
	"github.com/vortex/vortex/format"
)

func TestJSONTypesSuitEveryValue(t *testing.T) {
	for _, c := range []struct{ values, dt, want string }{
		{"1 null 9007199254740993", "i64?", "1 null 9007199254740993"},
		{"1 2.5", "f64?", "1.0 2.5"},
		{`1.5 NaN -Infinity "Infinity"`, "f64?", `1.5 "NaN" "-Infinity" "Infinity"`},
		{"NaN", "f64?", `"NaN"`},
		{`"NaN" "x"`, "utf8?", `"NaN" "x"`},
		{"18446744073709551616", "decimal(38,0)?", "18446744073709551616"},
		{`"1" "" "NA" "\u00e9\ud83d\ude00"`, "utf8?", `"1" "" "NA" "é😀"`},
		{`1 "x" true`, "utf8?", `"1" "x" "true"`},
		{`"2024-01-31" null`, "date[days]?", `"2024-01-31" null`},
		{"[] [1,null] [2.5]", "list<f64?>?", "[] [1.0,null] [2.5]"},
		{`{"a":1} {"b":"\"NaN","a":NaN} null`, "struct<a: f64?, b: utf8?>?", `{"a":1.0,"b":null} {"a":"NaN","b":"\"NaN"} null`},
		{`[1] {"a":1} "x"`, "json?", `[1] {"a":1} "x"`},
		{"{}", "json?", "{}"},
	} {
		t.Run(c.values, func(t *testing.T) {
			input := `{"v":` + strings.ReplaceAll(c.values, " ", "}\n{\"v\":") + "}"
			dt, values := soleColumn(t, mustRead(t, input, text.JSONLines, text.ReadOptions{}))
			assert.Equal(t, c.dt, dt)
			assert.Equal(t, c.want, values)
		})
	}
}

func TestJSONKeysComeInAnyOrder(t *testing.T) {
	table := mustRead(t, "\ufeff{ \"b\" : 1 }\r\n\r\n{\"a\":true,\"b\":2}\r\n", text.JSONLines, text.ReadOptions{})
	assert.Equal(t, "b,a\n1,\n2,true\n", write(t, table, text.CSV, text.WriteOptions{}))
}

func TestJSONErrorsNameTheLine(t *testing.T) {
	for input, want := range map[string]string{
		"":                       "it is empty",
		"[\n{}\n]":               "line 1: .*one on each line",
		"{\"v\":1}\n{\"v\":1":    "line 2: not JSON",
		`{"v":1} {"v":2}`:        "line 1: not JSON",
		`{"v":1,"v":2}`:          `line 1: .*"v" twice`,
		`{"v":"\ud83d"}`:         "line 1: .*half of a surrogate pair",
		"{\"n\":1}\n{\"n\":1.5}": `line 2: column "n": "1.5" is not a value of i8`,
		"{\"n\":1}\n{}":          `line 2: column "n": there is no value`,
	} {
		var options text.ReadOptions
		if strings.Contains(input, `"n"`) {
			options = withSchema("n:i8")
		}
		_, _, err := read(t.Context(), input, text.JSONLines, options)
		require.ErrorIs(t, err, format.ErrInvalid, input)
		assert.Regexp(t, want, err.Error())
	}
}
