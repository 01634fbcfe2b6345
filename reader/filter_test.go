package reader_test

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/format/scalar"
	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/writer"
)

// truth is SQL's three values, ordered so that AND is min and OR is max.
type truth int

const (
	no truth = iota - 1
	unknown
	yes
)

func truthOf(b bool) truth {
	if b {
		return yes
	}
	return no
}

// condition is a filter's text, with a plain model of it.
type condition struct {
	text  string
	model func(row int) truth
}

// leaf is a column that can be tested, with its value in each row.
type leaf struct {
	name   string
	dt     dtype.DType
	values []scalar.Scalar
}

func leavesOf(name string, dt dtype.DType, values []scalar.Scalar) []leaf {
	found := []leaf{{name, dt, values}}
	for i, f := range dt.Fields() {
		sub := make([]scalar.Scalar, len(values))
		for row, v := range values {
			if !v.IsNull() {
				sub[row] = v.Items()[i]
			}
		}
		found = append(found, leavesOf(name+"."+f.Name, f.DType, sub)...)
	}
	return found
}

// literal returns the text of a value near those of the column, and how a row's value compares with it.
func (l leaf) literal(r *rand.Rand) (text string, compare func(scalar.Scalar) int) {
	v := RandomValue(r, l.dt.AsNonNullable())
	if len(l.values) > 0 && r.IntN(4) > 0 {
		if own := OneOf(r, l.values...); !own.IsNull() {
			v = own
		}
	}
	switch {
	case l.dt.Kind() == dtype.KindBool:
		return v.String(), func(w scalar.Scalar) int { return cmp.Compare(w.Bits(), v.Bits()) }
	case l.dt.IsBytes():
		return "'" + v.Text() + "'", func(w scalar.Scalar) int { return strings.Compare(w.Text(), v.Text()) }
	case l.dt.IsFloat():
		if text = fmt.Sprint(v.Float()); math.IsNaN(v.Float()) || math.IsInf(v.Float(), 0) {
			text = "'" + text + "'"
		}
		return text, func(w scalar.Scalar) int {
			if a, b := math.IsNaN(w.Float()), math.IsNaN(v.Float()); a || b {
				return int(truthOf(a)-truthOf(b)) / 2
			}
			return cmp.Compare(w.Float(), v.Float())
		}
	case l.dt.Kind() == dtype.KindExtension:
		millis := r.Int64N(30)*500 + 1000*(v.Storage().Int()%5000)
		return time.UnixMilli(millis).UTC().Format("TIMESTAMP '2006-01-02 15:04:05.000'"),
			func(w scalar.Scalar) int { return w.Storage().Rat().Cmp(big.NewRat(millis, 1000)) }
	}
	number := new(big.Rat).Add(v.Rat(), big.NewRat(OneOf[int64](r, 0, 0, 0, 1, -1, 1000, -1000, 300000), 1000))
	return number.FloatString(3), func(w scalar.Scalar) int { return w.Rat().Cmp(number) }
}

func (l leaf) test(text string, holds func(scalar.Scalar) bool) condition {
	return condition{l.name + " " + text, func(row int) truth {
		if l.values[row].IsNull() {
			return unknown
		}
		return truthOf(holds(l.values[row]))
	}}
}

func (l leaf) condition(r *rand.Rand) condition {
	testable := l.dt.Width() > 0 || l.dt.IsBytes() || l.dt.Kind() == dtype.KindBool || l.dt.Kind() == dtype.KindExtension
	choice := r.IntN(10)
	if !testable || choice == 0 {
		return condition{l.name + " IS NULL", func(row int) truth { return truthOf(l.values[row].IsNull()) }}
	}
	a, compareA := l.literal(r)
	b, compareB := l.literal(r)
	switch {
	case choice == 1:
		return l.test("BETWEEN "+a+" AND "+b, func(v scalar.Scalar) bool { return compareA(v) >= 0 && compareB(v) <= 0 })
	case choice == 2:
		return l.test("IN ("+a+", "+b+")", func(v scalar.Scalar) bool { return compareA(v) == 0 || compareB(v) == 0 })
	case choice == 3:
		in := l.test("IN ("+a+", NULL)", func(v scalar.Scalar) bool { return compareA(v) == 0 })
		return condition{in.text, func(row int) truth { return max(in.model(row), unknown) }}
	case choice < 7 && l.dt.Kind() == dtype.KindUTF8:
		piece := OneOf(r, "a", "ab", "special", "é", "the ", "_", "z_", "\U0010FFFF", "")
		pattern := OneOf(r, piece+"%", "%"+piece+"%", "%"+piece, piece, piece+"%a%")
		re := regexp.MustCompile("(?s)^" + strings.NewReplacer("%", ".*", "_", ".").Replace(pattern) + "$")
		return l.test("LIKE '"+pattern+"'", func(v scalar.Scalar) bool { return re.MatchString(v.Text()) })
	}
	op := OneOf(r, "=", "<>", "<", "<=", ">", ">=")
	return l.test(op+" "+a, func(v scalar.Scalar) bool { return strings.Contains(op, string("<=>"[1+compareA(v)])) })
}

func randomCondition(r *rand.Rand, leaves []leaf, depth int) condition {
	if depth == 0 || r.IntN(3) == 0 {
		return OneOf(r, leaves...).condition(r)
	}
	a, b := randomCondition(r, leaves, depth-1), randomCondition(r, leaves, depth-1)
	return OneOf(r,
		condition{"NOT (" + a.text + ")", func(row int) truth { return -a.model(row) }},
		condition{"(" + a.text + ") AND (" + b.text + ")", func(row int) truth { return min(a.model(row), b.model(row)) }},
		condition{"(" + a.text + ") OR (" + b.text + ")", func(row int) truth { return max(a.model(row), b.model(row)) }},
	)
}

func randomWriterOptions(r *rand.Rand) []writer.Option {
	return []writer.Option{
		writer.ZoneRows(OneOf(r, 7, 64, 500, 8192)), writer.ChunkBytes(OneOf(r, 300, 4000, 1<<20)),
		OneOf(r, writer.Concurrency(1), writer.Concurrency(3), writer.Compact(), writer.NoCompress(),
			writer.Editions("preview"), writer.Layouts("chunked", "flat"), writer.Layouts("chunked", "struct", "zoned", "flat")),
	}
}

// positions scans, and returns the rows that came with their positions.
func positions(t *testing.T, f *reader.File, opts ...reader.ScanOption) (rows []int64, values []scalar.Scalar) {
	t.Helper()
	for batch, err := range f.Scan(t.Context(), append(opts, reader.WithPositions())...) {
		require.NoError(t, err)
		require.Positive(t, batch.Len())
		rows, values = append(rows, batch.Positions...), append(values, Scalars(t, batch.Array)...)
		batch.Release()
	}
	return rows, values
}

func TestFiltersGiveOneAnswerHoweverTheyAreEvaluated(t *testing.T) {
	Seeded(t, 150, func(t *testing.T, r *rand.Rand) {
		table := RandomTable(t, r, OneOf(r, 0, 1, 100, 1500, 2600))
		all := Scalars(t, table)
		var leaves []leaf
		for _, column := range table.Children() {
			leaves = append(leaves, leavesOf(column.Name, column.Array.DType(), Scalars(t, column.Array))...)
		}
		opts := randomWriterOptions(r)
		if old := writer.Editions("core2025.10.0"); r.IntN(4) == 0 && !strings.Contains(table.DType().String(), "map<") {
			opts = append(opts, old)
		}
		f := Open(t, Write(t, table, opts...), OneOf(r, reader.IO(reader.Disk()), reader.IO(reader.Network())))
		for range 12 {
			c := randomCondition(r, leaves, 2)
			e, err := expr.Parse(c.text)
			require.NoError(t, err, c.text)
			var want []int64
			for row := range all {
				if c.model(row) == yes {
					want = append(want, int64(row))
				}
			}
			pruned, values := positions(t, f, reader.Where(e), reader.BatchRows(OneOf(r, 100, 1024, 0)))
			require.Equal(t, want, pruned, "pruned: %s in %s", c.text, table.DType())
			for i, row := range want {
				require.True(t, all[row].Identical(values[i]), "row %d under %s", row, c.text)
			}
			unpruned, _ := positions(t, f, reader.Where(Must(expr.Parse(e.String()))), reader.NoPruning(), reader.Columns())
			require.Equal(t, want, unpruned, "not pruned: %s", e)

			var decoded []int64
			for row := range Must(Must(expr.Bind(e, table.DType())).Apply(Exec(t), table)).All() {
				decoded = append(decoded, int64(row))
			}
			require.Equal(t, want, decoded, "decoded: %s", c.text)
		}
	})
}

func TestRangesTakesFiltersAndLimitsCompose(t *testing.T) {
	Seeded(t, 60, func(t *testing.T, r *rand.Rand) {
		table := RandomTable(t, r, 1+r.IntN(2500))
		all, first := Scalars(t, table), table.Children()[0]
		leaves := leavesOf(first.Name, first.Array.DType(), Scalars(t, first.Array))
		f := Open(t, Write(t, table, randomWriterOptions(r)...))
		for range 8 {
			want := make([]int64, len(all))
			for i := range want {
				want[i] = int64(i)
			}
			opts := []reader.ScanOption{reader.BatchRows(OneOf(r, 3, 100, 0)), reader.Concurrency(1 + r.IntN(4))}
			if r.IntN(2) == 0 {
				want = make([]int64, OneOf(r, 0, 1, 5, 300))
				for i := range want {
					want[i] = r.Int64N(int64(len(all)))
				}
				opts = append(opts, reader.Take(slices.Clone(want)...))
			}
			if start := r.Int64N(int64(len(all))); r.IntN(2) == 0 {
				end := start + r.Int64N(int64(len(all)))
				want, opts = slices.DeleteFunc(want, func(row int64) bool { return row < start || row >= end }), append(opts, reader.Rows(start, end))
			}
			if c := randomCondition(r, leaves, 1); r.IntN(2) == 0 {
				want = slices.DeleteFunc(want, func(row int64) bool { return c.model(int(row)) != yes })
				opts = append(opts, reader.Where(Must(expr.Parse(c.text))))
			}
			if limit := r.IntN(200); r.IntN(2) == 0 {
				want, opts = want[:min(limit, len(want))], append(opts, reader.Limit(int64(limit)))
			}
			got, values := positions(t, f, opts...)
			require.Equal(t, want, append([]int64{}, got...))
			for i, row := range want {
				require.True(t, all[row].Identical(values[i]), "row %d", row)
			}
			require.Equal(t, int64(len(want)), Must(f.Count(t.Context(), opts...)))
		}
	})
}

func TestNestedFieldsAreColumnsOfTheirOwn(t *testing.T) {
	Seeded(t, 60, func(t *testing.T, r *rand.Rand) {
		inner := dtype.Struct(dtype.Field{Name: "x", DType: RandomDType(r, 1)}).WithNullable(r.IntN(2) == 0)
		dt := dtype.Struct(dtype.Field{Name: "a", DType: inner}, dtype.Field{Name: "b", DType: RandomDType(r, 2)}).WithNullable(r.IntN(2) == 0)
		values := RandomValues(r, dt, 300)
		f := Open(t, Write(t, Must(array.Table(array.Child{Name: "s", Array: FromScalars(t, dt, values)})), randomWriterOptions(r)...))
		for _, l := range leavesOf("s", dt, values) {
			got := Must(Read(t, f, reader.Columns(l.name)).(*array.Struct).Field(l.name))
			nulls := int64(0)
			for row, v := range Scalars(t, got) {
				require.Equal(t, l.values[row].String(), v.String(), "%s, row %d", l.name, row)
				if v.IsNull() {
					nulls++
				}
			}
			require.Equal(t, nulls, Must(f.NullCount(t.Context(), l.name)))
		}
	})
}

func TestBatchesKeepTheirSizeWhenAFilterStopsBeingSelective(t *testing.T) {
	passes, want := make([]bool, 1<<20), []int64(nil)
	for row := range passes {
		if passes[row] = row%1000 == 0 || row > 600_000 && row < 900_000; passes[row] {
			want = append(want, int64(row))
		}
	}
	f := Open(t, Write(t, Must(array.Table(array.Child{Name: "passes", Array: Must(array.NewBool(dtype.Bool(), array.PackBools(passes), array.Validity{}))}))))
	for workers := 1; workers <= 3; workers++ {
		var got []int64
		widest := int64(0)
		for batch, err := range f.Scan(t.Context(), reader.Where(Must(expr.Parse("passes"))), reader.WithPositions(), reader.Concurrency(workers)) {
			require.NoError(t, err)
			require.LessOrEqual(t, batch.Len(), 32_768)
			got, widest = append(got, batch.Positions...), max(widest, batch.Positions[batch.Len()-1]-batch.Positions[0])
		}
		require.True(t, slices.Equal(want, got))
		require.Greater(t, widest, int64(100_000))
		counted := Read(t, f, reader.Where(Must(expr.Parse("passes"))), selecting("count(*)"), reader.Concurrency(workers))
		require.EqualValues(t, len(want), Scalars(t, counted)[0].Items()[0].Bits())
	}
}
