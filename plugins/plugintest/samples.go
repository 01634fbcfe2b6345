package plugintest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/file/compressor"
	"github.com/vortex/vortex/registry"
)

// longRows is past what 16 bits can count.
const longRows = 1<<16 + 4567

// checkVariations offers the schemes other arrays of a sample's values: a few, one, all shuffled, and with nulls.
func (c *checker) checkVariations(x *array.Exec, sample array.Array) error {
	const mostBytes = 200 << 10
	rowBytes, err := meanRowBytes(x, sample)
	if err != nil {
		return err
	}
	shuffled := c.randomRows(max(7, min(1100, mostBytes/rowBytes)), sample.Len())
	for _, rows := range [][]uint32{shuffled[:1], shuffled[:7], shuffled, slices.Sorted(slices.Values(shuffled))} {
		for _, withNulls := range []bool{false, true} {
			a, err := c.take(x, sample, rows, withNulls)
			if err == nil {
				err = c.checkSchemes(x, a, compressor.Memory{})
			}
			if err != nil {
				return fmt.Errorf("%d of its values (with nulls: %t): %w", len(rows), withNulls, err)
			}
		}
	}
	return nil
}

func meanRowBytes(x *array.Exec, a array.Array) (int, error) {
	size, err := array.Size(x, a)
	return size/a.Len() + 1, err
}

func (c *checker) randomRows(count, n int) []uint32 {
	rows := make([]uint32, count)
	for i := range rows {
		rows[i] = c.rng.Uint32N(uint32(n))
	}
	return rows
}

func (c *checker) take(x *array.Exec, a array.Array, rows []uint32, withNulls bool) (array.Array, error) {
	a, err := compute.Take(x, a, array.FromSlice(rows))
	if err == nil && withNulls {
		valid := make([]bool, len(rows))
		for i := range valid {
			valid[i] = c.rng.IntN(5) != 0
		}
		a, err = array.WithNulls(x, a, true, array.ValidWhere(array.PackBools(valid)))
	}
	if err != nil {
		return nil, err
	}
	return array.Canonicalize(x, a, array.All(a))
}

// checkAlphabets finds the characters of each scheme that takes only some, and offers it text of those.
func (c *checker) checkAlphabets() {
	for _, s := range c.plugin.Schemes {
		for _, dt := range []dtype.DType{dtype.UTF8(), dtype.Binary()} {
			c.guard(fmt.Sprintf("%s of the characters that scheme %s takes", dt, s.Name), func(x *array.Exec) error {
				if !s.Accepts(dt) || c.varied[s.Name].count > 10 {
					return nil
				}
				alphabet, err := c.alphabetOf(x, s, dt)
				if err != nil || len(alphabet) == 0 {
					return err
				}
				sample, err := c.textOf(x, dt, alphabet, 300)
				if err != nil {
					return err
				}
				return c.checkVariations(x, sample)
			})
		}
	}
}

func (c *checker) alphabetOf(x *array.Exec, s registry.Scheme, dt dtype.DType) (alphabet []byte, _ error) {
	for char := range byte(utf8.RuneSelf) {
		probe, err := c.textOf(x, dt, []byte{char}, 40)
		if err != nil {
			return nil, err
		}
		encoded, err := s.Encode(x, &registry.Input{Array: probe, Target: c.target, State: new(any)})
		if err != nil {
			return nil, err
		}
		if encoded != nil {
			alphabet = append(alphabet, char)
		}
	}
	return alphabet, nil
}

func (c *checker) textOf(x *array.Exec, dt dtype.DType, alphabet []byte, rows int) (array.Array, error) {
	data, offsets := []byte{}, []uint32{0}
	for range rows {
		for range oneOf(c.rng, c.rng.IntN(4), c.rng.IntN(40)) {
			data = append(data, oneOf(c.rng, alphabet...))
		}
		offsets = append(offsets, uint32(len(data)))
	}
	return array.NewBytes(x, dt, data, offsets, array.Validity{})
}

// variety is what a scheme has encoded besides nulls, zeros and empty values, which show little.
type variety struct {
	count int
	// richest is one of those arrays, with as many distinct values as any.
	richest  array.Array
	distinct int
}

func (c *checker) noteVariety(scheme string, a array.Array) error {
	x := c.x.Fork() // never released, so that the copy lasts
	head := array.Select(a, array.Range(0, min(a.Len(), 2000)))
	rowBytes, err := meanRowBytes(x, head)
	if err != nil {
		return err
	}
	values, err := array.Scalars(x, head)
	if err != nil {
		return err
	}
	distinct := map[string]bool{}
	for _, v := range values[:min(len(values), 200)] {
		if !v.IsNull() && !v.Identical(scalar.Zero(v.DType())) {
			distinct[v.String()] = true
		}
	}
	v := c.varied[scheme]
	v.count += min(1, len(distinct))
	const widest = 500 // so that a long array of them fits in memory
	if len(distinct) > v.distinct && rowBytes <= widest {
		v.distinct = len(distinct)
		v.richest, err = builder.FromScalars(x, a.DType(), values...)
	}
	c.varied[scheme] = v
	return err
}

// checkLong offers each scheme a long array of values that it has taken: in any order, or failing that in runs.
func (c *checker) checkLong() {
	for _, s := range c.plugin.Schemes {
		c.guard(fmt.Sprintf("%d rows with scheme %s", longRows, s.Name), func(x *array.Exec) error {
			sample := c.varied[s.Name].richest
			if sample == nil {
				return nil
			}
			rows := c.randomRows(longRows, sample.Len())
			for range 2 {
				a, err := c.take(x, sample, rows, false)
				if err == nil {
					err = c.checkLongArray(x, s, a)
				}
				if !errors.Is(err, errDeclined) {
					return err
				}
				slices.Sort(rows)
			}
			return nil
		})
	}
}

func (c *checker) checkLongArray(x *array.Exec, s registry.Scheme, a array.Array) error {
	tree, err := compressor.Verbatim(c.target).Compress(x, a, compressor.Options{Forced: &spyOn(s).Scheme})
	if err != nil {
		return err
	}
	want := &model{a}
	far, _ := array.Positions([]int{3, 1<<16 - 1, 1 << 16, 1<<16 + 3, longRows - 1})
	for _, rows := range []array.Rows{far, array.Range(1<<16-100, longRows), array.All(a)} {
		read, _, err := c.reread(x, tree, want)
		if err == nil && rows.Len() == a.Len() {
			err = cmp.Or(want.compare(x, read), checkMinMax(x, read, want))
		} else if err == nil {
			err = c.checkRows(x, read, rows, want.pick(rows))
		}
		if err != nil {
			return fmt.Errorf("%s: %w", describe(rows), err)
		}
	}
	return nil
}
