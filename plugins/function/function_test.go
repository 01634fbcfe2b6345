package function_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/format/scalar"
	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/writer"
)

type item struct {
	Name  string  `vortex:"name"`
	Price float64 `vortex:"price"`
}

type event struct {
	N     int32             `vortex:"n"`
	Big   uint64            `vortex:"big"`
	X     *float64          `vortex:"x"`
	Price int64             `vortex:"price,decimal(9,2)"`
	Level *string           `vortex:"level"`
	At    time.Time         `vortex:"at,ms,zone=America/New_York"`
	Day   time.Time         `vortex:"day,date"`
	ID    [16]byte          `vortex:"id,uuid"`
	Span  [8]byte           `vortex:"span"`
	Tags  []string          `vortex:"tags"`
	Attrs map[string]string `vortex:"attrs"`
	Items []item            `vortex:"items"`
}

func events(t *testing.T) array.Array {
	at := time.Date(2026, 1, 1, 3, 30, 0, 0, time.UTC)
	day := time.Date(2026, 3, 4, 0, 0, 0, 0, time.UTC)
	return Must(writer.Column(t.Context(), []event{
		{-7, math.MaxUint64, new(2.5), 1999, new("Érror"), at, day, [16]byte{15: 1}, [8]byte{1}, []string{"a", "b"}, map[string]string{"k": "v"}, []item{{"pen", 1.5}}},
		{0, 1, nil, -250, nil, at.Add(2 * time.Hour), day.AddDate(0, 0, -90), [16]byte{}, [8]byte{2}, nil, map[string]string{}, []item{}},
	}))
}

func evaluate(t *testing.T, e expr.Expr) (string, error) {
	a := events(t)
	p, err := expr.Project([]expr.Named{e.As("v")}, a.DType(), plugins.Default())
	if err != nil {
		return "", err
	}
	out, err := p.Apply(Exec(t), a)
	if err != nil {
		return "", err
	}
	return strings.Join(Strings(t, out.Fields()[0]), " "), nil
}

func TestValues(t *testing.T) {
	for text, want := range map[string]string{
		"n + 2 * 3 - -1":                        "0 7",
		"n % 3":                                 "-1 0",
		"n / 2":                                 "-3.5 0",
		"1 / n":                                 "-0.14285714285714285 +Inf",
		"-n":                                    "7 0",
		"big + n":                               "18446744073709551608 1",
		"big > n AND n < x":                     "true null",
		"price * 1.5 + n":                       "22.985 -3.750",
		"round(price, 1)":                       "20.0 -2.5",
		"round(price)":                          "20 -3",
		"floor(price) * 100 + ceil(price)":      "1920 -302",
		"round(x / 3, 2) + floor(x) + round(n)": "-4.17 null",
		"round(CAST(big AS decimal(30,1)) * -0.1)": "-1844674407370955162 0",
		"substr(level, 2, 3) || trim(' a ')":       `"rroa" null`,
		"ends_with(level, 'or')":                   "true null",
		"abs(price)":                               "19.99 2.50",
		"x * 2":                                    "5 null",
		"isnan(x / 0 * 0)":                         "true null",
		"coalesce(x, n, 1)":                        "2.5 0",
		"coalesce(level, NULL, 'none')":            `"Érror" "none"`,
		"lower(level) || upper(level)":             `"érrorÉRROR" null`,
		"length(level) + len(tags)":                "7 null",
		"level ILIKE 'éR%'":                        "true null",
		"'5%' LIKE '5!%' ESCAPE '!'":               "true true",
		"level LIKE level":                         "true null",
		"starts_with(level, 'É')":                  "true null",
		"contains(level, '_')":                     "false null",
		"regexp_matches(level, 'r+o')":             "true null",
		"level IS DISTINCT FROM NULL":              "true false",
		"(x > 3) IS NOT TRUE":                      "true true",
		"n IN (0, NULL)":                           "null true",
		"tags[1] || tags[-1]":                      `"ab" null`,
		"tags[3]":                                  "null null",
		"list_contains(tags, 'b')":                 "true null",
		"list_contains(items.price, n + 8.5)":      "true false",
		"attrs['k']":                               `"v" null`,
		"map_keys(attrs)":                          `["k"] []`,
		"attrs.value":                              `["v"] []`,
		"items[1].name":                            `"pen" null`,
		"year(at) * 100 + hour(at)":                "202522 202600",
		"month(day) * 100 + day(day)":              "304 1204",
		"date_trunc('day', at)":                    "2025-12-31T00:00:00-05:00 2026-01-01T00:00:00-05:00",
		"date_trunc('quarter', day)":               "2026-01-01T00:00:00 2025-10-01T00:00:00",
		"at + INTERVAL 90 MINUTES":                 "2026-01-01T00:00:00-05:00 2026-01-01T02:00:00-05:00",
		"at + INTERVAL '90m'":                      "2026-01-01T00:00:00-05:00 2026-01-01T02:00:00-05:00",
		"day + 1 - DATE '2026-03-01'":              "4 -86",
		"at > '2026-01-01 04:00:00.0001'":          "false true",
		"CAST(at AS date) < day":                   "true false",
		"CAST(x AS i8) + CAST(price AS i8)":        "22 null",
		"CAST(price AS decimal(3,0))":              "20 -3",
		"CAST(x * 2 AS utf8)":                      `"5.0" null`,
		"CAST(' 1.25' AS decimal(4,1))":            "1.3 1.3",
		"CAST(n AS bool)":                          "true false",
		"id = '00000000000000000000000000000001'":  "true false",
	} {
		e := Must(expr.Parse(text))
		for _, form := range []expr.Expr{e, Must(expr.Parse(e.String()))} {
			got, err := evaluate(t, form)
			assert.NoError(t, err, text)
			assert.Equal(t, want, got, text)
		}
	}
}

func TestGoValuesAreLiterals(t *testing.T) {
	type UUID [16]byte
	for _, e := range []expr.Expr{
		expr.Col("span").Eq([8]byte{1}), expr.Col("span").Lt([8]byte{1, 1}), expr.Col("id").In(UUID{15: 1}, UUID{3}),
		expr.Col("tags").Index(1).IsDistinctFrom(nil), expr.Col("items").Eq([]item{{"pen", 1.5}}),
		expr.Col("price").Eq(scalar.NewDecimal(19990, 3)), expr.Col("n").Eq(new(-7)),
		expr.Call("list_contains", expr.Col("items"), item{"pen", 1.5}),
	} {
		assert.Equal(t, "true false", Must(evaluate(t, e)), e.String())
	}
}

func TestMistakesSayWhatToWrite(t *testing.T) {
	for text, want := range map[string]string{
		"lowr(level)":           `did you mean "lower"`,
		`level = "error"`:       "single quotes: 'error'",
		"lower(n)":              "takes text, not (i32)",
		"attrs.k":               "['k']",
		"tags = 'a'":            "list_contains",
		"date_trunc('eon', at)": "hour",
		"CAST(n AS INTEGER)":    "i8 to i64",
		"CAST(level AS i32)":    `"Érror"`,
		"big * big":             "overflows",
		"5 % n":                 "division by zero",
		"at > '2026-13-01'":     "2026-13-01",
		"sum(n) > 1":            "aggregate",
	} {
		_, err := evaluate(t, Must(expr.Parse(text)))
		assert.ErrorIs(t, err, format.ErrInvalid, text)
		assert.ErrorContains(t, err, want, text)
	}
}

func TestEarlierConditionsGuardLaterOnes(t *testing.T) {
	a := events(t)
	f := Must(expr.BindWith(Must(expr.Parse("7 % n = 0 AND n != 0")), a.DType(), plugins.Default()))
	assert.Equal(t, []int{0}, slices.Collect(Must(f.Apply(Exec(t), a)).All()))
}

func TestConditionsSeeThroughFunctions(t *testing.T) {
	condition := func(text string) *expr.Condition {
		return Must(expr.BindWith(Must(expr.Parse(text)), events(t).DType(), plugins.Default())).Conditions()[0]
	}
	v := Must(scalar.UTF8("v"))
	for _, text := range []string{"attrs['k'] = 'v'", "tags[1] = 'v'", "list_contains(tags, 'v')"} {
		assert.True(t, condition(text).Member().Test(v), text)
		assert.Nil(t, condition(text).Predicate(), text)
	}
	assert.Nil(t, condition("NOT list_contains(tags, 'v')").Member())
	substring, _ := condition("contains(level, '5%')").Predicate().Substring()
	assert.Equal(t, "5%", substring)
	name, args, _ := condition("regexp_matches(level, 'v')").Function()
	assert.Equal(t, `regexp_matches ["v"]`, fmt.Sprint(name, " ", args))
	_, _, ok := condition("NOT regexp_matches(level, 'v')").Function()
	assert.False(t, ok)

	at := Must(Must(array.As[*array.Struct](Exec(t), events(t), array.Range(0, 2))).Field("at"))
	stats := Must(compute.Summarize(Exec(t), at))
	for text, want := range map[string]bool{
		"year(at) = 2025": false, "year(at) = 2027": true, "year(at) + 1 < 2026": true, "hour(at) = 7": false,
		"date_trunc('month', at) > '2026-01-02'": true, "year(at) IS NULL": true,
	} {
		assert.Equal(t, want, condition(text).Excludes(&stats), text)
	}
}
