package grouping

import (
	"math"
	"slices"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/internal/values/coded"
	"github.com/vortex/vortex/internal/values/rowkey"
)

// Numbered is the keys of some rows, of which those that are known to be equal share one.
type Numbered struct {
	Keys rowkey.Keys
	// Codes has each row's code, and Rank each code's position in Keys. If they are nil, each row has its own key.
	Codes, Rank []uint32
}

// Number returns the keys of n rows. If the columns are dictionaries, runs or integers
// of a narrow range, it combines their codes, and decodes one row for each combination.
func Number(x *array.Exec, n int, columns []array.Array) (out Numbered, err error) {
	if out.Codes, err = array.Make[uint32](x, n); err != nil {
		return out, err
	}
	clear(out.Codes)
	columns, combinations := slices.Clone(columns), 1
	for i := range columns {
		count, err := addCodes(x, out.Codes, &columns[i], combinations, max(n, 256)/combinations)
		if err != nil {
			return out, err
		}
		if combinations *= count; count == 0 {
			out.Codes = nil
			out.Keys, err = rowkey.Encode(x, n, columns, nil)
			return out, err
		}
	}
	const unseen = math.MaxUint32
	out.Rank = slices.Repeat([]uint32{unseen}, combinations)
	var firsts []int
	for row, code := range out.Codes {
		if out.Rank[code] != unseen {
			continue
		}
		if out.Rank[code], firsts = uint32(len(firsts)), append(firsts, row); len(firsts) == combinations {
			break
		}
	}
	rows, err := array.Positions(firsts)
	if err != nil {
		return out, err
	}
	for i, column := range columns {
		columns[i] = array.Select(column, rows)
	}
	out.Keys, err = rowkey.Encode(x, rows.Len(), columns, nil)
	return out, err
}

// Spread returns, for each row, what ofKey has for its key. It uses up the codes.
func (k Numbered) Spread(ofKey []uint32) []uint32 {
	if k.Codes == nil {
		return ofKey
	}
	for code, rank := range k.Rank {
		if int64(rank) < int64(len(ofKey)) {
			k.Rank[code] = ofKey[rank]
		}
	}
	for row, code := range k.Codes {
		k.Codes[row] = k.Rank[code]
	}
	return k.Codes
}

// addCodes adds to each of codes its row's code in the column times step. It returns how many
// codes the column has, or 0 if that is more than most. It keeps what it decodes in column.
func addCodes(x *array.Exec, codes []uint32, column *array.Array, step, most int) (int, error) {
	coding, isCoded, err := coded.Of(x, *column)
	if err != nil {
		return 0, err
	}
	own := coding.Codes
	if isCoded = isCoded && coding.Values.Len() < most; !isCoded {
		dt := (*column).DType().Storage()
		if dt.Kind() != dtype.KindBool && (dt.IsFloat() || dt.Width() == 0 || dt.Width() > 8) {
			return 0, nil
		}
		if *column, err = array.DecodeAll(x, *column); err != nil {
			return 0, err
		}
		if own = *column; own.DType().HasStorage() {
			own = own.(*array.Wrapper).Storage()
		}
	}
	if b, ok := own.(*array.Bool); ok {
		return addBools(codes, b, step, most), nil
	}
	values, err := array.As[array.Fixed](x, own, array.All(own))
	if err != nil {
		return 0, err
	}
	dt := values.DType()
	lo, hi, _ := array.Extremes(values.Data(), dt.Width(), !dt.IsInteger() || dt.PType().IsSigned(), values.Validity())
	span := hi[0] - lo[0]
	if most < 2 || span >= uint64(most-1) {
		return 0, nil
	}
	count := int(span) + 1
	switch dt.Width() {
	case 1:
		addOffsets[uint8](codes, values, lo[0], step, count)
	case 2:
		addOffsets[uint16](codes, values, lo[0], step, count)
	case 4:
		addOffsets[uint32](codes, values, lo[0], step, count)
	default:
		addOffsets[uint64](codes, values, lo[0], step, count)
	}
	return count + min(1, values.Validity().NullCount()), nil
}

func addOffsets[T kernel.Unsigned](codes []uint32, a array.Fixed, base uint64, step, null int) {
	values := kernel.Cast[T](a.Data())[:len(codes)]
	for row, v := range values {
		codes[row] += uint32(v-T(base)) * uint32(step)
	}
	for row := range a.Validity().Nulls() {
		codes[row] += (uint32(null) - uint32(values[row]-T(base))) * uint32(step)
	}
}

func addBools(codes []uint32, a *array.Bool, step, most int) int {
	const count = 3
	if most < count {
		return 0
	}
	for row := range a.Validity().Mask(a.Bits()).Ones() {
		codes[row] += uint32(step)
	}
	for row := range a.Validity().Nulls() {
		codes[row] += 2 * uint32(step)
	}
	return count
}
