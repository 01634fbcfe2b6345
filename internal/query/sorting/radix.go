package sorting

import (
	"bytes"
	"cmp"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/internal/values/rowkey"
)

// entry is a row, with eight bytes of its key.
type entry struct {
	word uint64
	row  uint64
}

// Order returns the rows of keys from the least key. Equal keys keep their order.
func Order(x *array.Exec, keys rowkey.Keys) ([]uint32, error) {
	n := keys.Len()
	rows, err := array.Make[uint32](x, n)
	if err != nil {
		return nil, err
	}
	room, err := x.Alloc(2*n, int(unsafe.Sizeof(entry{})))
	if err != nil {
		return nil, err
	}
	defer x.Free(room)
	entries := kernel.Cast[entry](room)
	for i := range n {
		entries[i].row = uint64(i)
	}
	sortFrom(&keys, entries[:n], entries[n:], 0)
	for i := range rows {
		rows[i] = uint32(entries[i].row)
	}
	return rows, nil
}

// sortFrom sorts entries whose keys agree in their first depth bytes.
func sortFrom(keys *rowkey.Keys, entries, spare []entry, depth int) {
	const few, deepest = 24, 256
	if len(entries) <= few || depth >= deepest {
		slices.SortFunc(entries, func(a, b entry) int {
			return cmp.Or(bytes.Compare(keys.At(int(a.row))[depth:], keys.At(int(b.row))[depth:]), cmp.Compare(a.row, b.row))
		})
		return
	}
	for i := range entries {
		entries[i].word = rowkey.Word(keys.At(int(entries[i].row))[depth:])
	}
	sortWords(entries, spare)
	if width, fixed := keys.Width(); fixed && width <= depth+8 {
		return
	}
	for len(entries) > 0 {
		tied := 1
		for tied < len(entries) && entries[tied].word == entries[0].word {
			tied++
		}
		// No key is the start of another, so if one of these ends here, all do.
		if tied > 1 && len(keys.At(int(entries[0].row))) > depth+8 {
			sortFrom(keys, entries[:tied], spare, depth+8)
		}
		entries = entries[tied:]
	}
}

// sortWords is a stable radix sort that passes over the bytes in which all the words agree.
func sortWords(entries, spare []entry) {
	var varying uint64
	sorted := true
	for i := 1; i < len(entries); i++ {
		varying |= entries[i].word ^ entries[0].word
		sorted = sorted && entries[i-1].word <= entries[i].word
	}
	if sorted {
		return
	}
	from, to := entries, spare[:len(entries)]
	for varying != 0 {
		shift := bits.TrailingZeros64(varying)
		varying &^= 0xff << shift
		var starts [256]int
		for _, e := range from {
			starts[byte(e.word>>shift)]++
		}
		next := 0
		for digit, count := range starts {
			starts[digit], next = next, next+count
		}
		for _, e := range from {
			digit := byte(e.word >> shift)
			to[starts[digit]] = e
			starts[digit]++
		}
		from, to = to, from
	}
	if &from[0] != &entries[0] {
		copy(entries, from)
	}
}
