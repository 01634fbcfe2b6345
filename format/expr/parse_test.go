package expr_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/expr"
	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/writer"
)

type trip struct {
	From string `vortex:"from"`
}

type row struct {
	Small uint8     `vortex:"small"`
	X     float64   `vortex:"x"`
	Name  *string   `vortex:"name"`
	Price int64     `vortex:"price,decimal(9,2)"`
	At    time.Time `vortex:"at,ms"`
	OK    bool      `vortex:"ok"`
	Raw   []byte    `vortex:"odd name"`
	Trip  *trip     `vortex:"trip"`
}

func table(tb testing.TB) array.Array {
	day := time.Date(2024, 1, 31, 0, 0, 0, 0, time.UTC)
	return Must(writer.Column(tb.Context(), []row{
		{1, math.Copysign(0, -1), new("it's"), -5, day, true, []byte{0xff, 0}, &trip{"JFK"}},
		{132, math.NaN(), nil, 250, day.Add(1500 * time.Millisecond), false, nil, nil},
		{255, 2.5, new("\U0001F600"), 1999, day.Add(24 * time.Hour), false, []byte{}, &trip{"50%"}},
	}))
}

var filters = map[string][]int{
	"small >= 130":                              {1, 2},
	"small < 300 AND small > -1e30":             {0, 1, 2},
	"small > 1.5 and not ok":                    {1, 2},
	"small NOT BETWEEN 2 AND 254":               {0, 2},
	"2 < x":                                     {1, 2},
	"x = 0":                                     {0},
	"name = 'it''s' OR name > '\uFF5E'":         {0, 2},
	"NOT (name = 'x')":                          {0, 2},
	"name NOT IN ('x', NULL)":                   nil,
	"name IS NULL OR small IN (1, 2.5)":         {0, 1},
	"name LIKE '_'":                             {2},
	"price <> 2.5 AND price > -0.051":           {0, 2},
	"price = 19.991":                            nil,
	"at = DATE '2024-01-31'":                    {0},
	"at > TIMESTAMP '2024-01-31 00:00:01.4999'": {1, 2},
	"ext_storage(at) > 1706659200000":           {1, 2},
	`"odd name" = X'ff00'`:                      {0},
	`trip."from" LIKE '%\%'`:                    {2},
	`trip."from" IS NULL`:                       {1},
	"ok OR small = 255 AND x < 0":               {0},
}

func apply(tb testing.TB, a array.Array, e expr.Expr) ([]int, error) {
	f, err := expr.Bind(e, a.DType())
	if err != nil {
		return nil, err
	}
	return slices.Collect(Must(f.Apply(Exec(tb), a)).All()), nil
}

func TestFilters(t *testing.T) {
	a := table(t)
	for text, want := range filters {
		assert.Equal(t, want, Must(apply(t, a, Must(expr.Parse(text)))), text)
	}
}

func TestMistakesSayWhereAndWhat(t *testing.T) {
	a := table(t)
	for text, want := range map[string][]string{
		"small >":                     {"position 8"},
		"é = 'x":                      {"position 5"},
		"small = 1 small":             {"position 11"},
		"(small = 1":                  {"position 11"},
		"smal = 1":                    {`"smal"`, `"small"`},
		"trip.form = 'x'":             {`"form"`, `"from"`},
		"name > 5":                    {"name", "utf8"},
		"at > 5":                      {"at", "timestamp", "i64"},
		"small LIKE 'x'":              {"small", "u8"},
		"small = name":                {"u8", "utf8"},
		`name = "it"`:                 {"single quotes", "'it'"},
		"at = DATE '2024-02-30'":      {"2024-02-30"},
		"extract(YEAR FROM at) = 1":   {"write year("},
		"CASE WHEN ok THEN 1 END = 1": {"no CASE"},
		"ext_storage(x) = 1":          {"f64"},
	} {
		e, err := expr.Parse(text)
		if err == nil {
			_, err = apply(t, a, e)
		}
		assert.ErrorIs(t, err, format.ErrInvalid, text)
		for _, part := range want {
			assert.ErrorContains(t, err, part, text)
		}
	}
}

func TestDeepNestingIsRefused(t *testing.T) {
	for _, opening := range []string{"(", "NOT ", "ext_storage("} {
		_, err := expr.Parse(strings.Repeat(opening, 100_000) + "ok")
		require.ErrorIs(t, err, format.ErrLimit, opening)
	}
}

// FuzzParse checks that whatever parses also prints as text of the same meaning.
func FuzzParse(f *testing.F) {
	for text := range filters {
		f.Add(text)
	}
	a := table(f)
	f.Fuzz(func(t *testing.T, text string) {
		e, err := expr.Parse(text)
		if err != nil {
			return
		}
		want, err := apply(t, a, e)
		if err != nil {
			return
		}
		again, err := expr.Parse(e.String())
		require.NoError(t, err, e.String())
		require.Equal(t, want, Must(apply(t, a, again)), e.String())
	})
}
