// Package rowkey turns rows of any dtype into byte strings that order, and are equal, as the
// rows are. Sorting, grouping and comparing nested values then all work on bytes.
//
//	nullable     a mark, 0 or 1, and then the value; a null has zeros for one of fixed width
//	bool         0 or 1
//	integer      big-endian, with the sign bit flipped; decimals likewise
//	float        the same, with a negative one inverted; there is one NaN and one zero
//	text, binary the bytes, with 00 as 00 ff, and then 00 00
//	struct       each field; a fixed-size list likewise
//	list         01 before each element, and then 00
//
// No key is the start of another, so keys can be joined, and inverted to reverse their order.
package rowkey

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
)

// Keys is a key for each of some rows.
type Keys struct {
	n    int
	data []byte
	// Keys have one width, or else lie between offsets.
	width   int
	offsets []uint32
}

// Len returns the number of keys.
func (k *Keys) Len() int { return k.n }

// Size returns the bytes in all the keys.
func (k *Keys) Size() int { return k.start(k.n) }

// Width returns the length of every key, if the dtypes fix one.
func (k *Keys) Width() (int, bool) { return k.width, k.offsets == nil }

// At returns key i.
func (k *Keys) At(i int) []byte { return k.data[k.start(i):k.start(i+1)] }

func (k *Keys) start(i int) int {
	if k.offsets == nil {
		return i * k.width
	}
	return int(k.offsets[i])
}

// MarkEqual sets the bit of each key that equals want.
func (k *Keys) MarkEqual(out array.Bitmap, want []byte) {
	width, isFixed := k.Width()
	if !isFixed || width < 8 || len(want) != width {
		for i := range k.n {
			if bytes.Equal(k.At(i), want) {
				out.Set(i, true)
			}
		}
		return
	}
	// The ends of keys differ more often than their starts.
	last, data := binary.LittleEndian.Uint64(want[width-8:]), k.data[:k.n*width]
	for end := width; end <= len(data); end += width {
		if binary.LittleEndian.Uint64(data[end-8:end]) == last && bytes.Equal(data[end-width:end], want) {
			out.Set(end/width-1, true)
		}
	}
}

// Word returns the first eight bytes of a key as a number that orders as they do, with zeros for any that it lacks.
func Word(key []byte) uint64 {
	if cap(key) >= 8 {
		return binary.BigEndian.Uint64(key[:8]) &^ (math.MaxUint64 >> (8 * min(len(key), 8)))
	}
	var padded [8]byte
	copy(padded[:], key)
	return binary.BigEndian.Uint64(padded[:])
}

// Order is the direction of one column.
type Order struct{ Descending, NullsFirst bool }

// Encode returns the keys of n rows of columns. Orders has an entry for each column, or is nil
// for ascending with nulls last. The keys may share memory with the columns.
func Encode(x *array.Exec, n int, columns []array.Array, orders []Order) (Keys, error) {
	parts := make([]Keys, len(columns))
	for i, column := range columns {
		var order Order
		if orders != nil {
			order = orders[i]
		}
		decoded, err := array.DecodeAll(x, column)
		if err != nil {
			return Keys{}, err
		}
		if parts[i], err = marked(x, decoded, order.NullsFirst != order.Descending); err != nil {
			return Keys{}, err
		}
		if order.Descending {
			if parts[i], err = inverted(x, parts[i]); err != nil {
				return Keys{}, err
			}
		}
	}
	return join(x, n, parts)
}

// Values returns the keys of the values of a as if its top level were not nullable, and which of them count.
func Values(x *array.Exec, a array.Array) (Keys, array.Validity, error) {
	decoded, err := array.DecodeAll(x, a)
	if err != nil {
		return Keys{}, array.Validity{}, err
	}
	valid, err := array.DecodeValidity(x, decoded, array.All(decoded))
	if err != nil {
		return Keys{}, valid, err
	}
	keys, err := unmarked(x, decoded)
	return keys, valid, err
}

func newFixed(x *array.Exec, n, width int) (Keys, error) {
	data, err := x.Alloc(n, width)
	return Keys{n: n, data: data, width: width}, err
}

// newVariable makes room for keys of the given lengths.
func newVariable(x *array.Exec, n int, length func(i int) int) (Keys, error) {
	offsets, err := array.Make[uint32](x, n+1)
	if err != nil {
		return Keys{}, err
	}
	var total uint64
	offsets[0] = 0
	for i := range n {
		total += uint64(length(i))
		offsets[i+1] = uint32(total)
	}
	if total > math.MaxInt32 {
		return Keys{}, format.Limitf("the keys of one batch take at most 2 GiB")
	}
	data, err := x.Alloc(int(total), 1)
	return Keys{n: n, data: data, offsets: offsets}, err
}

func inverted(x *array.Exec, k Keys) (Keys, error) {
	data, err := x.Alloc(k.Size(), 1)
	for i := range data {
		data[i] = ^k.data[i]
	}
	k.data = data
	return k, err
}

// join lays the keys of each row end to end.
func join(x *array.Exec, n int, parts []Keys) (out Keys, err error) {
	if len(parts) == 1 {
		return parts[0], nil
	}
	if slices.ContainsFunc(parts, func(k Keys) bool { return k.offsets != nil }) {
		out, err = newVariable(x, n, func(i int) (length int) {
			for p := range parts {
				length += len(parts[p].At(i))
			}
			return length
		})
	} else {
		width := 0
		for _, part := range parts {
			width += part.width
		}
		out, err = newFixed(x, n, width)
	}
	if err != nil {
		return out, err
	}
	rest := out.data
	for i := range n {
		for p := range parts {
			rest = rest[copy(rest, parts[p].At(i)):]
		}
	}
	return out, nil
}

// Stored returns keys that were kept as a column of binary.
func Stored(x *array.Exec, a array.Array) (Keys, error) {
	values, err := array.As[*array.Bytes](x, a, array.All(a))
	if err != nil {
		return Keys{}, err
	}
	data, offsets, err := values.Packed(x)
	return Keys{n: a.Len(), data: data, offsets: offsets}, err
}
