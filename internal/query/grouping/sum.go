package grouping

import (
	"encoding/binary"
	"math"
	"math/big"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/kernel"
)

// bindSum gives a sum of integers or decimals the digits for 2^63 of them, as far as a decimal can.
func bindSum(dt dtype.DType, mean bool) (Aggregate, error) {
	f64 := dtype.F64.DType().AsNullable()
	if dt.IsFloat() || dt.Kind() == dtype.KindNull {
		return Aggregate{f64, validNumbers, func() accumulator { return &floatSum{mean: mean} }}, nil
	}
	if dt.Width() == 0 && dt.Kind() != dtype.KindBool {
		return Aggregate{}, format.Invalidf("%s has no sum", dt)
	}
	const narrow, roomFor = 38, 19
	precision := narrow
	if dt.Precision()+roomFor > narrow {
		precision = dtype.MaxPrecision
	}
	result, err := dtype.Decimal(precision, dt.Scale())
	if result = result.AsNullable(); mean {
		result = f64
	}
	return Aggregate{result, validNumbers, func() accumulator { return &exactSum{scale: dt.Scale()} }}, err
}

// validNumbers decodes values to 64 bits, or leaves them wider.
func validNumbers(x *array.Exec, a array.Array) (in input, err error) {
	if w, ok := a.(*array.Widen); ok {
		a = w.Child()
	}
	if a, err = array.Canonicalize(x, a, array.All(a)); err != nil {
		return in, err
	}
	if in, err = validRows(x, a); err != nil {
		return in, err
	}
	dt, wide := a.DType(), dtype.I64.DType()
	switch c := a.(type) {
	case *array.Null:
		in.values = array.FromSlice([]float64{})
		return in, nil
	case *array.Bool:
		ones := make([]int64, in.rows.Len())
		for i := range c.Bits().Select(in.rows).Ones() {
			ones[i] = 1
		}
		in.values = array.FromSlice(ones)
		return in, nil
	}
	if in.values, err = array.As[array.Fixed](x, a, in.rows); err != nil || dt.Width() >= 8 {
		return in, err
	}
	if dt.IsFloat() {
		if a, err = compute.Cast(x, in.values, dtype.F64.DType()); err == nil {
			in.values, err = array.As[array.Fixed](x, a, array.All(a))
		}
		return in, err
	}
	data, err := x.Alloc(in.rows.Len(), 8)
	if err != nil {
		return in, err
	}
	kernel.Widen(data, 8, in.values.Data(), dt.Width(), !dt.IsInteger() || dt.PType().IsSigned())
	in.values, err = array.NewFixed(wide, data, array.Validity{})
	return in, err
}

// nonEmpty returns the validity of n groups in which those with no values are null.
func nonEmpty(n int, count func(group int) int64) array.Validity {
	some := make([]bool, n)
	for group := range some {
		some[group] = count(group) > 0
	}
	return array.ValidWhere(array.PackBools(some))
}

// exactSum adds integers and unscaled decimals. Each row touches only sums, which is kept small for the cache.
type exactSum struct {
	scale int
	sums  []wordSum
	// wide, once there is any, has what sums cannot hold.
	wide []wideSum
	// reach bounds the magnitude of any of the sums.
	reach float64
}

type wordSum struct{ sum, count int64 }

type wideSum struct {
	value scalar.Int256
	// wraps counts how often the value has passed 2^255, upwards less downwards.
	wraps int64
}

func (w *wideSum) add(v scalar.Int256) {
	next := w.value.Add(v)
	if direction := v.Cmp(scalar.Int256{}); next.Cmp(w.value) != direction {
		w.wraps += int64(direction)
	}
	w.value = next
}

func (s *exactSum) grow(groups int) { s.sums = extended(s.sums, groups) }

func (s *exactSum) size() int {
	return len(kernel.Bytes(s.sums[:cap(s.sums)])) + len(kernel.Bytes(s.wide))
}

func (s *exactSum) wideOf(group int) *wideSum {
	s.wide = extended(s.wide, len(s.sums))
	return &s.wide[group]
}

func (s *exactSum) add(groups []uint32, in input) {
	dt, sums := in.values.DType(), s.sums
	if width := dt.Width(); width > 8 {
		for i, group := range groups {
			s.wideOf(int(group)).add(scalar.Int256FromBytes(in.values.Data()[i*width:][:width]))
			sums[group].count++
		}
		return
	}
	values := array.Values[int64](in.values)[:len(groups)]
	if len(values) == 0 {
		return
	}
	least, greatest := kernel.MinMax(values)
	s.reach += max(-float64(least), float64(greatest)) * float64(len(values))
	if s.reach < 1<<62 {
		addWords(sums, groups, values)
	} else {
		s.addChecked(groups, values)
	}
	for i := 0; least < 0 && dt.IsInteger() && dt.PType().IsUnsigned() && i < len(values); i++ {
		if values[i] < 0 {
			s.wideOf(int(groups[i])).add(scalar.Int256{0, 1})
		}
	}
}

// addWords is for sums that cannot overflow. The shorter the loop, the more of its cache misses overlap.
func addWords(sums []wordSum, groups []uint32, values []int64) {
	for i, group := range groups[:len(values)] {
		own := &sums[group]
		own.sum += values[i]
		own.count++
	}
}

func (s *exactSum) addChecked(groups []uint32, values []int64) {
	for i, v := range values {
		own := &s.sums[groups[i]]
		sum := own.sum + v
		if (sum^own.sum)&(sum^v) < 0 {
			s.wideOf(int(groups[i])).add(scalar.Int256Of(own.sum))
			sum = v
		}
		*own = wordSum{sum, own.count + 1}
	}
}

// appendState writes the count, doubled and odd if a wide part follows the sum.
func (s *exactSum) appendState(dst []byte, group int) []byte {
	own := s.sums[group]
	if group >= len(s.wide) || s.wide[group] == (wideSum{}) {
		return binary.AppendVarint(binary.AppendUvarint(dst, 2*uint64(own.count)), own.sum)
	}
	dst = binary.AppendVarint(binary.AppendUvarint(dst, 2*uint64(own.count)+1), own.sum)
	return append(dst, kernel.Bytes(s.wide[group:group+1])...)
}

// cutState reads a value that was appended as its bytes.
func cutState[T any](state []byte) (T, []byte) {
	var v [1]T
	n := copy(kernel.Bytes(v[:]), state)
	return v[0], state[n:]
}

func (s *exactSum) mergeState(group int, state []byte) []byte {
	count, n := binary.Uvarint(state)
	v, m := binary.Varint(state[n:])
	own := &s.sums[group]
	if sum := own.sum + v; (sum^own.sum)&(sum^v) < 0 {
		s.wideOf(group).add(scalar.Int256Of(v))
	} else {
		own.sum = sum
	}
	if own.count += int64(count / 2); count%2 == 0 {
		return state[n+m:]
	}
	other, state := cutState[wideSum](state[n+m:])
	wide := s.wideOf(group)
	wide.add(other.value)
	wide.wraps += other.wraps
	return state
}

func (s *exactSum) total(group int) wideSum {
	if group >= len(s.wide) {
		return wideSum{value: scalar.Int256Of(s.sums[group].sum)}
	}
	total := s.wide[group]
	total.add(scalar.Int256Of(s.sums[group].sum))
	return total
}

func (s *exactSum) finish(x *array.Exec, dt dtype.DType) (array.Array, error) {
	valid := nonEmpty(len(s.sums), func(group int) int64 { return s.sums[group].count })
	if dt.IsFloat() {
		means := make([]float64, len(s.sums))
		for group := range valid.Rows(len(means)).All() {
			means[group] = s.mean(group)
		}
		return array.NewFixed(dt, kernel.Bytes(means), valid)
	}
	totals, wrapped := make([]scalar.Int256, len(s.sums)), false
	for group := range totals {
		total := s.total(group)
		totals[group], wrapped = total.value, wrapped || total.wraps != 0
	}
	sums, err := array.NewDecimal(x, dt, kernel.Bytes(totals), 8*len(scalar.Int256{}), valid)
	if err != nil || wrapped {
		return nil, format.Limitf("a sum does not fit %s", dt.AsNonNullable())
	}
	return sums, nil
}

func (s *exactSum) mean(group int) float64 {
	const exactInteger = 1 << 53
	total, count := s.total(group), s.sums[group].count
	divisor := float64(count) * math.Pow10(s.scale)
	if v, ok := total.value.Int64(); ok && total.wraps == 0 && -exactInteger < v && v < exactInteger && s.scale >= 0 && divisor < exactInteger {
		return float64(v) / divisor
	}
	sum := scalar.Decimal{Unscaled: total.value, Scale: s.scale}.Rat()
	wraps := new(big.Rat).SetInt(new(big.Int).Lsh(big.NewInt(total.wraps), 256))
	sum.Add(sum, wraps.Mul(wraps, scalar.NewDecimal(1, s.scale).Rat()))
	mean, _ := sum.Quo(sum, big.NewRat(count, 1)).Float64()
	return mean
}

// floatSum keeps what each addition rounded away, so that the order of the rows hardly ever shows in the result.
type floatSum struct {
	mean bool
	sums []compensated
}

type compensated struct {
	sum, lost float64
	count     int64
}

func (c *compensated) add(v float64) {
	sum := c.sum + v
	part := sum - c.sum
	c.lost += (c.sum - (sum - part)) + (v - part)
	c.sum = sum
}

func (s *floatSum) grow(groups int) { s.sums = extended(s.sums, groups) }
func (s *floatSum) size() int       { return len(kernel.Bytes(s.sums[:cap(s.sums)])) }

func (s *floatSum) add(groups []uint32, in input) {
	for i, v := range array.Values[float64](in.values)[:len(groups)] {
		sum := &s.sums[groups[i]]
		sum.add(v)
		sum.count++
	}
}

func (s *floatSum) appendState(dst []byte, group int) []byte {
	return append(dst, kernel.Bytes(s.sums[group:group+1])...)
}

func (s *floatSum) mergeState(group int, state []byte) []byte {
	other, state := cutState[compensated](state)
	sum := &s.sums[group]
	sum.add(other.sum)
	sum.lost, sum.count = sum.lost+other.lost, sum.count+other.count
	return state
}

func (s *floatSum) finish(_ *array.Exec, dt dtype.DType) (array.Array, error) {
	results := make([]float64, len(s.sums))
	for group, sum := range s.sums {
		if results[group] = sum.sum; !math.IsNaN(sum.lost) && !math.IsInf(sum.sum, 0) {
			results[group] += sum.lost
		}
		if s.mean {
			results[group] /= float64(sum.count)
		}
	}
	return array.NewFixed(dt, kernel.Bytes(results), nonEmpty(len(results), func(group int) int64 { return s.sums[group].count }))
}
