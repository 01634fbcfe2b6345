package array

import "slices"

// Trim returns the same lists over few more elements than they use, and decodes nothing.
// A slice or a take of lists keeps all the elements, which a reader of those would pay for.
func (a *List) Trim() *List {
	if rows, ok := a.Contiguous(); ok && rows.Len() == a.elements.Len() {
		return a
	}
	start, end, used := a.elements.Len(), 0, uint64(0)
	for i, size := range a.sizes {
		if offset := int(a.offsets[i]); size > 0 {
			start, end, used = min(start, offset), max(end, offset+int(size)), used+uint64(size)
		}
	}
	span := Range(min(start, end), end)
	if used < uint64(span.Len()/2) {
		return a.withoutGaps(span, int(used))
	}
	if span.Len() == a.elements.Len() {
		return a
	}
	offsets := make([]uint32, a.n)
	for i, size := range a.sizes {
		if size > 0 {
			offsets[i] = a.offsets[i] - uint32(start)
		}
	}
	return &List{a.nullable, Select(a.elements, span), offsets, a.sizes}
}

// withoutGaps keeps only the elements that some list holds: at most used of them, within span.
func (a *List) withoutGaps(span Rows, used int) *List {
	byOffset := make([]uint64, 0, a.n)
	for i, size := range a.sizes {
		if size > 0 {
			byOffset = append(byOffset, uint64(a.offsets[i])<<32|uint64(i))
		}
	}
	slices.Sort(byOffset)
	var positions []int
	var mask Bitmap
	if used < span.Len()/sparseBelow {
		positions = make([]int, 0, used)
	} else {
		mask = heapBitmap(span.Len())
	}
	offsets, reach, dropped := make([]uint32, a.n), 0, 0
	for _, entry := range byOffset {
		row, start := uint32(entry), int(entry>>32)
		end := start + int(a.sizes[row])
		dropped += max(0, start-reach)
		offsets[row] = uint32(start - dropped)
		if mask.n > 0 {
			mask.Fill(max(start, reach)-span.start, end-span.start, true)
		}
		for i := max(start, reach); mask.n == 0 && i < end; i++ {
			positions = append(positions, i)
		}
		reach = max(reach, end)
	}
	kept := listed(positions, 0)
	if mask.n > 0 {
		kept = Where(span.start, mask)
	}
	return &List{a.nullable, Select(a.elements, kept), offsets, a.sizes}
}
