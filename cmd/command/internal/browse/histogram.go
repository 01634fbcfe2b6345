package browse

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/vortex/vortex/compat/describe"
	"github.com/vortex/vortex/compat/text"
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/support/display"
	"github.com/vortex/vortex/internal/values/rowkey"
)

const barCount = 10

type bar struct {
	label string
	count int64
}

// A tally sorts a column's values into bars.
type tally interface {
	add(x *array.Exec, a array.Array) error
	result() (title string, bars []bar)
}

// histogram draws the ranges of a column of many numbers or times, and otherwise its commonest values.
func histogram(ctx context.Context, c describe.Column, batches iter.Seq2[array.Array, error]) ([]string, error) {
	x := array.NewExec(ctx, format.Limits{})
	var t tally = &commonest{counts: map[string]*bar{}}
	if r, ok := newRanges(x, c); ok {
		t = r
	}
	for a, err := range batches {
		if err == nil {
			own := x.Fork()
			err = t.add(own, columnsOf(a)[0])
			own.Release()
		}
		if err != nil {
			return nil, err
		}
	}
	title, bars := t.result()
	return append([]string{title}, draw(bars)...), nil
}

func draw(bars []bar) (lines []string) {
	const longestBar, longestLabel = 30, 30
	var most int64
	rows := make([][]string, len(bars))
	for _, b := range bars {
		most = max(most, b.count)
	}
	for i, b := range bars {
		length := int((b.count*longestBar + most - 1) / most)
		rows[i] = []string{oneLine(b.label, longestLabel), strconv.FormatInt(b.count, 10), strings.Repeat("█", length)}
	}
	grid := display.Grid{Right: []bool{false, true, false}}
	grid.Fit(rows...)
	for _, row := range rows {
		lines = append(lines, strings.TrimSuffix(string(grid.Append(nil, row)), "\n"))
	}
	return lines
}

func textAt(x *array.Exec, a array.Array, row int) (string, error) {
	texts, err := text.Strings(x, array.Select(a, array.Range(row, row+1)))
	if err != nil {
		return "", err
	}
	return texts[0], nil
}

// ranges counts the values in equal steps from the least to the greatest.
type ranges struct {
	start, step float64
	bars        [barCount]bar
	// least has the smallest value in each range, which labels it.
	least [barCount]float64
}

func newRanges(x *array.Exec, c describe.Column) (*ranges, bool) {
	if c.Distinct <= barCount || c.Min.IsNull() {
		return nil, false
	}
	var ends [2]float64
	for i, end := range []scalar.Scalar{c.Min, c.Max} {
		values, _, err := asFloats(x, builder.NewConstant(end, 1))
		if err != nil {
			return nil, false
		}
		ends[i] = values[0]
	}
	r := &ranges{start: ends[0], step: ends[1]/barCount - ends[0]/barCount}
	return r, r.step > 0 && !math.IsInf(r.step, 0)
}

// asFloats returns numbers, or the numbers that times and the like are stored as.
func asFloats(x *array.Exec, a array.Array) ([]float64, array.Validity, error) {
	a, err := array.DecodeAll(x, a)
	if wrapper, ok := a.(*array.Wrapper); ok {
		a = wrapper.Storage()
	}
	if err == nil && a.DType().Width() == 0 {
		err = format.Invalidf("%s is no number", a.DType())
	}
	if err == nil {
		a, err = compute.Cast(x, a, dtype.F64.DType().AsNullable())
	}
	if err != nil {
		return nil, array.Validity{}, err
	}
	return array.Numbers[float64](x, a)
}

func (r *ranges) add(x *array.Exec, a array.Array) error {
	values, valid, err := asFloats(x, a)
	if err != nil {
		return err
	}
	leastRows := map[int]int{}
	for row, v := range values {
		if !valid.IsValid(row) || math.IsNaN(v) {
			continue
		}
		i := min(max(int(v/r.step-r.start/r.step), 0), barCount-1)
		if r.bars[i].count == 0 || v < r.least[i] {
			r.least[i], leastRows[i] = v, row
		}
		r.bars[i].count++
	}
	for i, row := range leastRows {
		if r.bars[i].label, err = textAt(x, a, row); err != nil {
			return err
		}
	}
	return nil
}

func (r *ranges) result() (string, []bar) {
	return "ten equal ranges, each by its least value", r.bars[:]
}

// commonest counts each of the first distinct values.
type commonest struct {
	counts  map[string]*bar
	bytes   int
	partial bool
}

func (c *commonest) add(x *array.Exec, a array.Array) error {
	const mostBytes, bytesOfEntry = 8 << 20, 100
	keys, valid, err := rowkey.Values(x, a)
	if err != nil {
		return err
	}
	for row := range valid.Rows(a.Len()).All() {
		key := keys.At(row)
		switch b := c.counts[string(key)]; {
		case b != nil:
			b.count++
		case c.bytes > mostBytes:
			c.partial = true
		default:
			label, err := textAt(x, a, row)
			if err != nil {
				return err
			}
			c.counts[string(key)] = &bar{label, 1}
			c.bytes += bytesOfEntry + len(key) + len(label)
		}
	}
	return nil
}

func (c *commonest) result() (title string, bars []bar) {
	sorted := slices.SortedFunc(maps.Values(c.counts), func(a, b *bar) int {
		return cmp.Or(cmp.Compare(b.count, a.count), cmp.Compare(a.label, b.label))
	})
	for _, b := range sorted[:min(barCount, len(sorted))] {
		bars = append(bars, *b)
	}
	if title = "commonest values"; c.partial {
		title += ", of the first " + strconv.Itoa(len(sorted)) + " that occur"
	}
	return title, bars
}
