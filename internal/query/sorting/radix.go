package sorting

import (
	"bytes"
	"cmp"
	"slices"
	"unsafe"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/internal/values/rowkey"
)

// entry is a row, and eight bytes of its key.
type entry = kernel.Keyed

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
		entries[i].Row = uint32(i)
	}
	sortFrom(&keys, entries[:n], entries[n:], 0)
	for i := range rows {
		rows[i] = entries[i].Row
	}
	return rows, nil
}

// sortFrom sorts entries whose keys agree in their first depth bytes.
func sortFrom(keys *rowkey.Keys, entries, spare []entry, depth int) {
	const few, deepest = 24, 256
	if len(entries) <= few || depth >= deepest {
		slices.SortFunc(entries, func(a, b entry) int {
			return cmp.Or(bytes.Compare(keys.At(int(a.Row))[depth:], keys.At(int(b.Row))[depth:]), cmp.Compare(a.Row, b.Row))
		})
		return
	}
	for i := range entries {
		entries[i].Word = rowkey.Word(keys.At(int(entries[i].Row))[depth:])
	}
	kernel.SortByWord(entries, spare)
	if width, fixed := keys.Width(); fixed && width <= depth+8 {
		return
	}
	for len(entries) > 0 {
		tied := 1
		for tied < len(entries) && entries[tied].Word == entries[0].Word {
			tied++
		}
		// No key is the start of another, so if one of these ends here, all do.
		if tied > 1 && len(keys.At(int(entries[0].Row))) > depth+8 {
			sortFrom(keys, entries[:tied], spare, depth+8)
		}
		entries = entries[tied:]
	}
}
