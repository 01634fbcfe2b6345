package text_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/compat/text"
	"github.com/vortex/vortex/examples/ipv4"
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/registry"
)

func TestUnusualFilesLoseNothingInSilence(t *testing.T) {
	var none text.ReadOptions
	const stray = "id\tt\tn\n1\t\"Open\t5\n2\tsix\"\t7\n"
	for _, c := range []struct {
		input      string
		options    text.ReadOptions
		want, note string
	}{
		{"a,a,a_1,,column_4\n1,2,3,4,5", none, "a,a_2,a_1,column_4_1,column_4\n1,2,3,4,5", `column 2, "a", is called "a_2"`},
		{"1,ash,2020-01-05\n2,elm,2020-01-06", none, "1,ash,2020-01-05\n2,elm,2020-01-06", "ReadOptions.NoHeader"},
		{"ash;true\nelm;false", none, "ash,true\nelm,false", "ReadOptions.NoHeader"},
		{"ash,1999\nelm,2004", none, "ash,1999\nelm,2004", "ReadOptions.NoHeader"},
		{"country,2019,2020\nNO,5328,5367", none, "country,2019,2020\nNO,5328,5367", ""},
		{"a,b\n1,2\n,\n\n3,4\n,\n", none, "a,b\n1,2\n3,4", "2 empty rows are skipped; ReadOptions.KeepEmptyRows"},
		{"a\tb\n1\t2\n\t\n\n3\t4", text.ReadOptions{KeepEmptyRows: true}, "a,b\n1,2\n\"\",\n3,4", ""},
		{"a\n1\n\n", text.ReadOptions{KeepEmptyRows: true}, "a\n1\n\"\"", ""},
		{"comment\ngood; fast\nslow; late\nfine; ok", none, "comment\n\"good; fast\"\n\"slow; late\"\n\"fine; ok\"", ""},
		{"name\nSmith, John\nDoe, Jane\nLi, Bo", none, "name\n\"Smith, John\"\n\"Doe, Jane\"\n\"Li, Bo\"", ""},
		{"tags\na|b\nc|d\ne|f", none, "tags\n\"a|b\"\n\"c|d\"\n\"e|f\"", ""},
		{"Sales\nname;n\nBo;1\nAl;2", none, "name,n\nBo,1\nAl,2", "title"},
		{"s,n\nA,\"6,718\"\nB,776", none, "s,n\nA,6718\nB,776", "thousands separator"},
		{"s;n\nA;6.718\nB;776", none, "s,n\nA,6718\nB,776", "thousands separator"},
		{`a,b` + "\n" + `"say \"hi\" \\",x\,y\n`, text.ReadOptions{Escape: '\\'}, "a,b\n" + `"say ""hi"" \","x,y\n"`, ""},
		{"a,b\n'x,''y',\"", text.ReadOptions{Quote: '\''}, "a,b\n\"x,'y\",\"\"\"\"", ""},
		{stray, text.ReadOptions{NoQuotes: true}, "id,t,n\n1,\"\"\"Open\",5\n2,\"six\"\"\",7", ""},
		{stray, none, "id,t,n\n1,\"Open\t5\n2\tsix\",7", "ReadOptions.Quote none"},
		{"v\nZ\xfcrich", text.ReadOptions{Charset: "Latin-1"}, "v\nZürich", ""},
		{"v\n\x93\x8c\x8b\x9e", text.ReadOptions{Charset: "shift_jis"}, "v\n東京", ""},
	} {
		table, notes, err := read(t.Context(), c.input, text.CSV, c.options)
		require.NoError(t, err, c.input)
		assert.Equal(t, c.want+"\n", write(t, table, text.CSV, text.WriteOptions{}), c.input)
		assert.Contains(t, notes, c.note, c.input)
		assert.Equal(t, c.note == "", notes == "", notes)
	}
}

func TestErrorsNameTheOption(t *testing.T) {
	for input, option := range map[string]string{
		"id,t\n1,\"say \\\"hi\\\" now\"": "ReadOptions.Escape",
		"id,t\n1,'a,b'\n2,'c,d'\n3,'e'":  "ReadOptions.Quote",
		"id,city\n1,Z\xfcrich":           "ReadOptions.Charset",
	} {
		_, _, err := read(t.Context(), input, text.CSV, text.ReadOptions{})
		require.ErrorContains(t, err, option)
	}
	_, _, err := read(t.Context(), "v\n\x93", text.CSV, text.ReadOptions{Charset: "shift_jis"})
	require.ErrorContains(t, err, "line 2 is not in shift_jis")
}

func randomTexts(t *testing.T, r *rand.Rand, columns, rows int) array.Array {
	pieces := []string{"x", "Smith, John", "a;b", "|", "\t", `"`, "\n", "\r\n", " ", "é", "#", `\`, "{", "]", strings.Repeat("long ", 40)}
	var children []array.Child
	for i := range columns {
		b, _ := builder.New(testkit.Exec(t), dtype.UTF8().AsNullable()).(*builder.Bytes)
		for range rows {
			b.AppendString(testkit.OneOf(r, pieces...) + "x" + testkit.OneOf(r, pieces...))
		}
		children = append(children, array.Child{Name: fmt.Sprint("c", i), Array: testkit.Must(b.Finish())})
	}
	return testkit.Must(array.Table(children...))
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	testkit.Seeded(t, 12, func(t *testing.T, r *rand.Rand) {
		table := randomTexts(t, r, 1+r.IntN(3), testkit.OneOf(r, 3, 3, 50, 40_000))
		for _, f := range []text.Format{text.CSV, text.TSV, text.JSONLines, text.JSON} {
			got := mustRead(t, write(t, table, f, text.WriteOptions{}), f, text.ReadOptions{})
			require.True(t, write(t, table, text.JSONLines, text.WriteOptions{}) == write(t, got, text.JSONLines, text.WriteOptions{}), f)
		}
	})
}

func TestLongFilesAreOneTable(t *testing.T) {
	const n = 1 << 20
	table := mustRead(t, "v\n1\n"+strings.Repeat("\n", 3*n)+"2\n\n", text.CSV, text.ReadOptions{})
	assert.Equal(t, 3*n+2, table.Len())

	_, notes, err := read(t.Context(), "v\r\n"+strings.Repeat("1\r\n", n)+"seven", text.CSV, text.ReadOptions{})
	require.NoError(t, err)
	assert.Contains(t, notes, fmt.Sprintf(`"seven" on line %d`, n+2))

	table = mustRead(t, "a,b\n"+strings.Repeat("x\\\ny,\"\\\"\n\"\n", n/4), text.CSV, text.ReadOptions{Escape: '\\'})
	assert.Equal(t, n/4, table.Len())
}

func TestOnePassNeverGivesOtherTypes(t *testing.T) {
	for _, c := range []struct {
		format          text.Format
		head, row, late string
		holds           bool
	}{
		{text.CSV, "v,w\n", "1000000,\n", "2,\n", true},
		{text.CSV, "v,w\n", "1000000,\n", "2.5,\n", false},
		{text.CSV, "v,w\n", "1000000,\n", "007,\n", false},
		{text.CSV, "v,w\n", "1000000,\n", "1,1\n", false},
		{text.CSV, "v\n", "01/01/2024\n", "01/13/2024\n", false},
		{text.CSV, "v\n", "2024-01-01\n", "2024-01-01T00:00:00Z\n", false},
		{text.JSONLines, "", `{"v":[{"a":1}]}` + "\n", `{}`, true},
		{text.JSONLines, "", `{"v":[{"a":1}]}` + "\n", `{"v":[{"b":1}]}`, false},
		{text.JSONLines, "", `{"v":1000000}` + "\n", `{"v":"1"}`, false},
	} {
		input := c.head + strings.Repeat(c.row, 5<<19/len(c.row)) + c.late
		sure := mustRead(t, input, c.format, text.ReadOptions{})
		guessed, _, err := read(t.Context(), input, c.format, text.ReadOptions{OnePass: true})
		if !c.holds {
			require.ErrorContains(t, err, "without ReadOptions.OnePass", c.late)
			continue
		}
		require.NoError(t, err)
		assert.Equal(t, sure.DType().String(), guessed.DType().String())
		assert.Equal(t, sure.Len(), guessed.Len())
	}
}

func TestKeysThatNeverRepeatAreRefused(t *testing.T) {
	for _, row := range []string{`{"k%[2]d":%[1]d}`, `{"a":[{"k%d":{"j%d":1}}]}`} {
		var lines strings.Builder
		for i := range 10_000 {
			fmt.Fprintf(&lines, row+"\n", i%900, i)
		}
		_, _, err := read(t.Context(), lines.String(), text.JSONLines, text.ReadOptions{})
		require.ErrorIs(t, err, format.ErrLimit, row)
	}
}

func TestMissingKeysAreNullAtEveryDepth(t *testing.T) {
	const rows = `{"s":{"a":1}} {} {"s":{"t":{"b":[{},{"c":2},null,{"d":3}]}}} {"s":null} {"s":{"t":{}}} {"s":{"a":4}}`
	const want = `{"s":{"a":1,"t":null}} {"s":null} {"s":{"a":null,"t":{"b":[{"c":null,"d":null},{"c":2,"d":null},null,{"c":null,"d":3}]}}} ` +
		`{"s":null} {"s":{"a":null,"t":{"b":null}}} {"s":{"a":4,"t":null}} `
	got := write(t, mustRead(t, rows, text.JSON, text.ReadOptions{}), text.JSONLines, text.WriteOptions{})
	assert.Equal(t, want, strings.ReplaceAll(got, "\n", " "))
}

func TestJSONIsAnArrayOrObjectsInTurn(t *testing.T) {
	const want = "a,b\n1,\n2,]}\n"
	for _, input := range []string{`[{"a":1},{"a":2,"b":"]}"}]`, "{\n \"a\": 1\r\n}{\"a\":2,\n\"b\":\"]}\"}", "\ufeff [ {\"a\":1} ]\n[]\n[{\"a\":2,\"b\":\"]}\"}]"} {
		assert.Equal(t, want, write(t, mustRead(t, input, text.JSON, text.ReadOptions{}), text.CSV, text.WriteOptions{}))
	}
	for input, want := range map[string]string{
		"[{\"a\":1},\n":          "line 2: the array is never closed",
		"[{\"a\":1},\n]":         "line 2: a comma follows the last object",
		`[{"a":1} {"a":2}]`:      "is unexpected",
		"[1,2]":                  "the rows are objects",
		"[\n{\"a\":1,\n\"b\":}]": "line 3: not JSON",
		`[{"a":"x`:               "cut short",
	} {
		_, _, err := read(t.Context(), input, text.JSON, text.ReadOptions{})
		require.ErrorContains(t, err, want, input)
	}
}

func TestJSONIsWhatTheStandardLibrarySaysItIs(t *testing.T) {
	const sound = `{"a":[1,-2.5e+3,0,{"b":null}],"c":"\u00e9\n\ud83d\ude00 and more","d":true}`
	testkit.Seeded(t, 1, func(t *testing.T, r *rand.Rand) {
		for range 500 {
			row := []byte(sound)
			row[1+r.IntN(len(row)-1)] = testkit.OneOf(r, []byte("{}[],:\"\\ 0e-.\tu")...)
			table, _, err := read(t.Context(), string(row), text.JSONLines, text.ReadOptions{})
			if err != nil {
				require.True(t, !json.Valid(row) || strings.Contains(err.Error(), "surrogate"), "%s: %v", row, err)
				continue
			}
			var want, got map[string]any
			require.NoError(t, json.Unmarshal(row, &want), "%s", row)
			require.NoError(t, json.Unmarshal([]byte(write(t, table, text.JSONLines, text.WriteOptions{})), &got))
			require.Equal(t, want["c"], got["c"])
		}
	})
}

func TestFilesReadTogetherGetOneSchema(t *testing.T) {
	r := plugins.Default()
	inputs := []registry.FormatInput{r.InputOf([]byte("n,day\n1,03/04/2024\n")), r.InputOf([]byte("day;n\n13/04/2024;2.5\n"))}
	all, err := text.Plugin(text.ReadOptions{}, text.WriteOptions{}).FormatReaders[0].ReadTogether(t.Context(), inputs)
	require.NoError(t, err)
	var got bytes.Buffer
	for _, contents := range all {
		for batch, err := range contents.Batches {
			require.NoError(t, err)
			got.WriteString(write(t, batch, text.JSONLines, text.WriteOptions{}))
		}
	}
	assert.Equal(t, `{"n":1.0,"day":"2024-04-03"}`+"\n"+`{"day":"2024-04-13","n":2.5}`+"\n", got.String())
}

func TestAPluginsTypeSurvivesText(t *testing.T) {
	r := plugins.Default()
	require.NoError(t, r.Register(ipv4.Plugin()))
	options := text.ReadOptions{Schema: testkit.Must(text.ParseSchemaWith(r, "a: ipv4?, b: list<ipv4>?"))}
	const rows = `{"a":"10.0.0.1","b":["10.0.0.2"]}` + "\n" + `{"a":null,"b":[]}` + "\n"
	table := mustRead(t, rows, text.JSONLines, options)
	assert.Equal(t, "struct<a: ipv4?, b: list<ipv4>?>", table.DType().String())
	back := mustRead(t, write(t, table, text.CSV, text.WriteOptions{}), text.CSV, options)
	assert.Equal(t, rows, write(t, back, text.JSONLines, text.WriteOptions{}))
}

func TestATableFitsItsWidth(t *testing.T) {
	table := mustRead(t, "n,words,last\n12345,"+strings.Repeat("東京", 30)+",x", text.CSV, text.ReadOptions{})
	assert.Equal(t, "    n  words\n-----  -----------------------\n12345  東京東京東京東京東京東…\n", write(t, table, text.Table, text.WriteOptions{Width: 30}))
	assert.Contains(t, write(t, table, text.Record, text.WriteOptions{}), "-- record 1\nn      12345\nwords  東京")
}

func TestDatesAreThoseOfTheCalendar(t *testing.T) {
	var days strings.Builder
	days.WriteString("v\n")
	for _, year := range []int{0, 1899, 1969, 1999, 9998} {
		for i := range 730 {
			days.WriteString(time.Date(year, 1, 1+i, 0, 0, 0, 0, time.UTC).Format("2006-01-02\n"))
		}
	}
	table := mustRead(t, days.String(), text.CSV, withSchema("v:date"))
	assert.Equal(t, days.String(), write(t, table, text.CSV, text.WriteOptions{}))
	_, _, err := read(t.Context(), "v\n1900-02-29", text.CSV, withSchema("v:date"))
	require.ErrorContains(t, err, "is not a value of date")
}
