package text_test

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/vortex/vortex/compat/text"
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/internal/test/testkit"
)

func TestTypesSuitEveryValue(t *testing.T) {
	for _, c := range []struct{ cells, dt, values, note string }{
		{"1|-2|+3", "i64?", "1 -2 3", ""},
		{"1||NA|n/a|NULL|2", "i64?", "1 null null null null 2", ""},
		{"1|2.5|1e3", "f64?", "1.0 2.5 1000.0", ""},
		{"1|NaN|-inf", "f64?", `1.0 "NaN" "-Infinity"`, ""},
		{"1|9223372036854775808", "decimal(38,0)?", "1 9223372036854775808", ""},
		{"9007199254740993|0.5", "decimal(38,1)?", "9007199254740993.0 0.5", ""},
		{"0.1|48.053808600000004", "f64?", "0.1 48.0538086", ""},
		{`"1,234.5"|"1,000,000"`, "f64?", "1234.5 1000000.0", ""},
		{"NaN|NA", "f64?", `"NaN" null`, ""},
		{"1 234.5|12 000", "f64?", "1234.5 12000.0", ""},
		{"555 123 456", "utf8?", `"555 123 456"`, "DecimalMark or ReadOptions.Schema"},
		{"2024.01.31|1st Feb 2024|\"Friday, February 2nd, 2024\"", "date[days]?", `"2024-01-31" "2024-02-01" "2024-02-02"`, ""},
		{"\"Wed, 31 Jan 2024 06:00:00 GMT\"", "timestamp[s, UTC]?", `"2024-01-31T06:00:00Z"`, ""},
		{"2024.1.3", "utf8?", `"2024.1.3"`, ""},
		{"TRUE|false|NA", "bool?", "true false null", ""},
		{"2024-01-31|2024/2/1|3 Feb 2024|\"Feb 4, 2024\"", "date[days]?", `"2024-01-31" "2024-02-01" "2024-02-03" "2024-02-04"`, ""},
		{"03/04/2024|13/04/2024", "date[days]?", `"2024-04-03" "2024-04-13"`, ""},
		{"03/04/2024|04/13/2024", "date[days]?", `"2024-03-04" "2024-04-13"`, ""},
		{"2024-01-31|2024-01-31 6:30 PM", "timestamp[s]?", `"2024-01-31T00:00:00" "2024-01-31T18:30:00"`, ""},
		{"2024-01-31T06:00:00.25+01:00", "timestamp[ms, UTC]?", `"2024-01-31T05:00:00.25Z"`, ""},
		{"06:00|23:59:59", "time[s]?", `"06:00:00" "23:59:59"`, ""},
		{`NA|""||Kenya`, "utf8?", `"NA" "" null "Kenya"`, ""},
		{"10001|02134", "utf8?", `"10001" "02134"`, `"02134" on line 3`},
		{"+4930123456", "utf8?", `"+4930123456"`, ""},
		{"10.100.100.200", "utf8?", `"10.100.100.200"`, "ReadOptions.DecimalMark"},
		{"1|2|#DIV/0!", "utf8?", `"1" "2" "#DIV/0!"`, `"#DIV/0!" on line 4`},
		{"$5|$6", "utf8?", `"$5" "$6"`, "has a unit"},
		{"1e999", "utf8?", `"1e999"`, "no type of number"},
		{"2024-02-28|2024-02-30", "utf8?", `"2024-02-28" "2024-02-30"`, `"2024-02-30" on line 3`},
		{"31/01/24", "utf8?", `"31/01/24"`, "no century"},
	} {
		t.Run(c.cells, func(t *testing.T) {
			table, notes, err := read(t.Context(), "v\n"+strings.ReplaceAll(c.cells, "|", "\n"), text.CSV, text.ReadOptions{})
			require.NoError(t, err)
			dt, values := soleColumn(t, table)
			assert.Equal(t, c.dt, dt)
			assert.Equal(t, c.values, values)
			assert.Contains(t, notes, c.note)
			assert.Equal(t, c.note == "", notes == "", notes)
		})
	}
}

func TestALateValueWidensItsColumn(t *testing.T) {
	const rows = 40_000
	for late, want := range map[string]string{"2.5": "f64?", "seven": "utf8?"} {
		table := mustRead(t, "v\n"+strings.Repeat("1\n", rows)+late, text.CSV, text.ReadOptions{})
		dt, values := soleColumn(t, table)
		assert.Equal(t, want, dt)
		assert.Contains(t, strings.Fields(values)[rows], late)
	}
}

func TestSavedFilesReadAsCleanOnes(t *testing.T) {
	const clean = "name,day,amount\n\"Ng, Zoë\",2024-01-31,1234.5\nBo,2024-02-01,\nAl,2024-02-02,-0.25\n"
	const european = "name;day;amount\nNg, Zoë;31.01.2024;1.234,5\nBo;01.02.2024;\nAl;02.02.2024;-0,25\n"
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	want := mustRead(t, clean, text.CSV, text.ReadOptions{})
	require.Equal(t, "struct<name: utf8?, day: date[days]?, amount: f64?>", want.DType().String())
	for name, input := range map[string]string{
		"BOM":                 "\ufeff" + clean,
		"UTF-16":              testkit.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)),
		"CRLF":                replace("\n", "\r\n"),
		"CR":                  replace("\n", "\r"),
		"no last line end":    strings.TrimSpace(clean),
		"empty lines":         "\n" + replace("\n", "\n\n"),
		"empty rows":          replace("\n", "\n,,\n"),
		"trailing delimiters": replace("\n", ",\n"),
		"spaces":              replace(", ", ", ", ",", ", "),
		"title":               "Sales, 2024\n\n" + clean,
		"padded title":        "Sales,,\n" + clean,
		"comments":            "# made by a, b and c\n" + clean,
		"decimal commas":      european,
		"grouping spaces":     strings.Replace(european, "1.234", "1 234", 1),
		"sep line":            "sep=;\n" + european,
		"tabs":                replace(", ", ", ", ",", "\t"),
		"bars":                replace(", ", ", ", ",", "|"),
		"American dates":      replace("2024-01-31", "1/31/2024", "2024-02-01", "2/1/2024", "2024-02-02", "2/2/2024"),
		"named months":        replace("2024-01-31", "31-Jan-2024", "2024-02-01", "1 February 2024"),
		"quoted numbers":      replace("1234.5", `"1,234.50"`, "-0.25", `"−.25"`),
	} {
		t.Run(name, func(t *testing.T) {
			testkit.RequireSame(t, want, mustRead(t, input, text.CSV, text.ReadOptions{}))
			testkit.RequireSame(t, want, mustRead(t, input, text.TSV, text.ReadOptions{}))
		})
	}
}

func TestCells(t *testing.T) {
	for _, c := range []struct {
		input  string
		format text.Format
		want   string
	}{
		{"a,b\n\"x\r\n\"\"y\"\"\", z \n", text.CSV, `{"a":"x\u000d\n\"y\"","b":" z "}`},
		{"a,b\n5\" nail,x\n", text.CSV, `{"a":"5\" nail","b":"x"}`},
		{"a\tb\n\"Hi\" there\tx,y\n", text.TSV, `{"a":"\"Hi\" there","b":"x,y"}`},
		{",a\n0,x\n", text.CSV, `{"column_1":0,"a":"x"}`},
		{"a,a\n1,2\n", text.CSV, `{"a":1,"a_1":2}`},
		{"a,b\n", text.CSV, ""},
	} {
		got := write(t, mustRead(t, c.input, c.format, text.ReadOptions{}), text.JSONLines, text.WriteOptions{})
		assert.Equal(t, c.want, strings.TrimSpace(got), c.input)
	}
}

func TestOptionsOverrideGuesses(t *testing.T) {
	for _, c := range []struct {
		input   string
		options text.ReadOptions
		want    string
	}{
		{"v\n03/04/2024", text.ReadOptions{DateOrder: text.DayFirst}, `"2024-04-03"`},
		{"v\n03/04/24", text.ReadOptions{DateOrder: text.MonthFirst}, `"2024-03-04"`},
		{"v\n\"1,234\"", text.ReadOptions{DecimalMark: ','}, "1.234"},
		{"v\n\"1,234\"", text.ReadOptions{DecimalMark: '.'}, "1234"},
		{"v\n-\n\"-\"", text.ReadOptions{Null: "-"}, `null "-"`},
		{"junk\nv\n1", text.ReadOptions{SkipLines: new(1)}, "1"},
		{"v\n7", withSchema("v:utf8"), `"7"`},
		{"v\n007\n1.0", withSchema("v:u8"), "7 1"},
		{"v\n1.5\nNA", withSchema("v:decimal(9,2)?"), "1.50 null"},
		{"v\nyes\n0", withSchema("v:bool"), "true false"},
		{"v\n2024-07-01 12:00", withSchema("v:timestamp[s, +02:00]"), `"2024-07-01T12:00:00+02:00"`},
		{"v\n\"[1,null]\"", withSchema("v:list<i8?>"), "[1,null]"},
	} {
		_, values := soleColumn(t, mustRead(t, c.input, text.CSV, c.options))
		assert.Equal(t, c.want, values, c.input)
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	var none text.ReadOptions
	for _, c := range []struct {
		input   string
		options text.ReadOptions
		want    string
	}{
		{"", none, "it is empty"},
		{"v\n03/04/2024", none, `column "v": the date "03/04/2024" on line 2 is ambiguous.*ReadOptions.DateOrder dmy`},
		{"a,b\n1,2\n\"x\ny\",2\n3", none, "line 5 does not have the 2 cells of the first row, but 1"},
		{"a,b\n1,2\n1,2\n1,2,3", none, "line 4 .* but 3"},
		{"a,b\n1,\"x", none, "line 2, column 2: a quote is never closed; the file may be cut short"},
		{"a,b\n\"x\"y,1", none, "line 2, column 1: text follows a closing quote"},
		{"v\nZo\xeb", none, "line 2 is not UTF-8"},
		{"v\x00\n\x00", none, "UTF-16"},
		{"v\n1\n300", withSchema("v:u8?"), `line 3, column "v": "300" is not a value of u8`},
		{"v\n1.5", withSchema("v:i32?"), `line 2, column "v": "1.5"`},
		{"v\n1.005", withSchema("v:decimal(9,2)"), `"1.005" is not a value of decimal`},
		{"v\n1e39", withSchema("v:f32"), `"1e39" is not a value of f32`},
		{"v\n2024-01-31 06:00", withSchema("v:date"), "is not a value of date"},
		{"v\n1\nNA", withSchema("v:i32"), `line 3, column "v": there is no value.*i32\? would`},
		{"name\nx", withSchema("nome:utf8"), `no column "nome"`},
		{"v", text.ReadOptions{Delimiter: '"'}, "cannot be the delimiter"},
	} {
		_, _, err := read(t.Context(), c.input, text.CSV, c.options)
		require.ErrorIs(t, err, format.ErrInvalid, c.input)
		assert.Regexp(t, c.want, err.Error())
	}
	_, _, err := read(t.Context(), strings.Repeat("a,", 70_000), text.CSV, none)
	require.ErrorIs(t, err, format.ErrLimit)
}

// failingInput fails after its text, each time that is read.
type failingInput struct {
	io.Reader
	text string
}

var errBroken = errors.New("broken")

func (f *failingInput) Seek(int64, int) (int64, error) {
	f.Reader = io.MultiReader(strings.NewReader(f.text), iotest.ErrReader(errBroken))
	return 0, nil
}

func TestAFailedReadIsNoEnd(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for f, input := range map[text.Format]string{text.CSV: "v\n1\n", text.JSONLines: `{"v":1}` + "\n"} {
		_, err := text.NewReader(t.Context(), &failingInput{text: input}, f, text.ReadOptions{})
		require.ErrorIs(t, err, errBroken)
		require.ErrorIs(t, err, format.ErrIO)
		_, _, err = read(cancelled, input, f, text.ReadOptions{})
		require.ErrorIs(t, err, context.Canceled)
	}
}
