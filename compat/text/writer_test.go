package text_test

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/compat/text"
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	. "github.com/vortex/vortex/internal/test/testkit"
)

func TestTextStaysText(t *testing.T) {
	table := mustRead(t, `{"=a":"=1+1","n":-1}
{"=a":" @x","n":null}
{"=a":"\u001b[2J\u202e;\"","n":10}
{"=a":"","n":2}
{"=a":"-","n":3}
{}`, text.JSONLines, text.ReadOptions{})
	for _, c := range []struct {
		format  text.Format
		options text.WriteOptions
		want    []string
	}{
		{text.CSV, text.WriteOptions{}, []string{"=a,n", "=1+1,-1", `" @x",`, "\"\x1b[2J\u202e;\"\"\",10", `"",2`, "-,3", `,""`}},
		{text.CSV, text.WriteOptions{EscapeFormulas: true}, []string{
			`"'=a",n`, `"'=1+1",-1`, `"' @x",`, "\"\x1b[2J\u202e;\"\"\",10", `"",2`, `"'-",3`, `,""`,
		}},
		{text.TSV, text.WriteOptions{Null: "-"}, []string{
			"=a\tn", "=1+1\t-1", "\" @x\"\t-", "\"\x1b[2J\u202e;\"\"\"\t10", "\"\"\t2", "\"-\"\t3", "-\t-",
		}},
		{text.Table, text.WriteOptions{}, []string{
			`=a                  n`,
			`---------------  ----`,
			`=1+1               -1`,
			` @x              null`,
			`\x1b[2J\u202e;"    10`,
			`                    2`,
			`-                   3`,
			`null             null`,
		}},
	} {
		assert.Equal(t, strings.Join(c.want, "\n")+"\n", write(t, table, c.format, c.options))
	}
}

func TestOtherParsersTakeAnyTable(t *testing.T) {
	Seeded(t, 50, func(t *testing.T, r *rand.Rand) {
		table := RandomTable(t, r, 20)
		lines := strings.Split(strings.TrimSpace(write(t, table, text.JSONLines, text.WriteOptions{})), "\n")
		require.Len(t, lines, table.Len())
		for _, line := range lines {
			require.True(t, json.Valid([]byte(line)), line)
		}
		if len(table.Fields()) > 0 {
			records, err := csv.NewReader(strings.NewReader(write(t, table, text.CSV, text.WriteOptions{}))).ReadAll()
			require.NoError(t, err)
			require.Len(t, records, 1+table.Len())
		}
		assert.Equal(t, 2+table.Len(), strings.Count(write(t, table, text.Table, text.WriteOptions{}), "\n"))
	})
}

func TestTablesComeBackGivenTheirSchema(t *testing.T) {
	all := Must(text.ParseSchema(`b: bool?, i: i8?, u: u64, l: i64?, h: f16?, f: f32, d: f64?, m: decimal(9,2)?, w: decimal(70,-3),
		s: utf8?, t: utf8, x: binary?, id: uuid?, day: date?, clock: time[ms]?, at: timestamp[ns, UTC]?, long: duration[ns],
		list: list<utf8?>?, nested: struct<a: list<f64>, b: binary?>?`))
	Seeded(t, 100, func(t *testing.T, r *rand.Rand) {
		// The first column keeps a row from being all null, which CSV cannot tell from empty text.
		columns := []array.Child{{Name: "key", Array: FromScalars(t, dtype.I32.DType(), RandomValues(r, dtype.I32.DType(), 30))}}
		for _, i := range r.Perm(len(all))[:1+r.IntN(4)] {
			columns = append(columns, array.Child{Name: all[i].Name, Array: FromScalars(t, all[i].DType, printableValues(r, all[i].DType, 30))})
		}
		table := Must(array.Table(columns...))
		for _, f := range []text.Format{text.CSV, text.TSV, text.JSONLines} {
			back := mustRead(t, write(t, table, f, text.WriteOptions{}), f, text.ReadOptions{Schema: table.DType().Fields()})
			require.Equal(t, Strings(t, table), Strings(t, back), f) // as text, since a NaN loses its bits
		}
	})
}

// printableValues keeps times within a day, and dates within the years of four digits.
func printableValues(r *rand.Rand, dt dtype.DType, n int) []scalar.Scalar {
	bounds, ok := map[string][2]int32{"date[days]?": {-719_000, 2_932_000}, "time[ms]?": {0, 86_400_000}}[dt.String()]
	if !ok {
		return RandomValues(r, dt, n)
	}
	values := make([]scalar.Scalar, n)
	for i := range values {
		values[i] = Must(scalar.Wrap(dt, Must(scalar.Of(bounds[0]+r.Int32N(bounds[1]-bounds[0])).As(dt.Storage()))))
	}
	return values
}

func TestWritingFails(t *testing.T) {
	table := mustRead(t, "v\n1", text.CSV, text.ReadOptions{})
	_, err := text.NewWriter(t.Context(), io.Discard, text.CSV, table.DType(), text.WriteOptions{Null: ","})
	require.ErrorIs(t, err, format.ErrInvalid)

	readEnd, writeEnd := io.Pipe()
	require.NoError(t, readEnd.CloseWithError(errBroken))
	w := Must(text.NewWriter(t.Context(), writeEnd, text.CSV, table.DType(), text.WriteOptions{}))
	require.ErrorIs(t, w.Write(mustRead(t, "v\nx", text.CSV, text.ReadOptions{})), format.ErrInvalid)
	require.NoError(t, w.Write(table))
	require.ErrorIs(t, w.Close(), errBroken)
}
