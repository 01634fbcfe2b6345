package gorows

import (
	"reflect"
	"sync"
	"unsafe"
)

// places is the addresses of some Go values of one type: each of bases, plus offset.
type places struct {
	bases  []unsafe.Pointer
	offset uintptr
}

func (p places) len() int                    { return len(p.bases) }
func (p places) slice(start, end int) places { return places{p.bases[start:end], p.offset} }
func (p places) field(offset uintptr) places { return places{p.bases, p.offset + offset} }

func at[T any](p places, i int) *T { return (*T)(unsafe.Add(p.bases[i], p.offset)) }

// add appends the addresses of n values of the given size that lie end to end from first.
func (p *places) add(first unsafe.Pointer, n int, size uintptr) {
	bases := p.bases
	for i := range uintptr(n) {
		bases = append(bases, unsafe.Add(first, i*size))
	}
	p.bases = bases
}

// spare holds lists of places for reuse: they would be most of the garbage of a write.
var spare = sync.Pool{New: func() any { return new(places) }}

func borrowPlaces() *places {
	p := spare.Get().(*places)
	p.bases = p.bases[:0]
	return p
}

// allocate returns the places of the elements of a new slice of n.
func allocate(slice reflect.Type, n int) places {
	p := places{bases: make([]unsafe.Pointer, 0, n)}
	p.add(reflect.MakeSlice(slice, n, n).UnsafePointer(), n, slice.Elem().Size())
	return p
}

// elements returns the places of the elements of arrays.
func (p places) elements(array reflect.Type) places {
	all := places{bases: make([]unsafe.Pointer, 0, p.len()*array.Len())}
	for i := range p.bases {
		all.add(unsafe.Pointer(at[byte](p, i)), array.Len(), array.Elem().Size())
	}
	return all
}

// sliceHeader is the layout of every slice.
type sliceHeader struct {
	data     unsafe.Pointer
	len, cap int
}

// blockRows is how many rows move at a time: few enough that they stay in cache from one column to the next.
const blockRows = 512

// inBlocks calls f with the places of each block of values, and the position of its first.
func inBlocks[T any](values []T, f func(start int, p places) error) error {
	p := borrowPlaces()
	defer spare.Put(p)
	for start := 0; start < len(values); start += blockRows {
		p.bases = p.bases[:0]
		p.add(unsafe.Pointer(&values[start]), min(blockRows, len(values)-start), unsafe.Sizeof(values[0]))
		if err := f(start, *p); err != nil {
			return err
		}
	}
	return nil
}

// inRuns calls f for each stretch of 0 to n over which present does not change.
func inRuns(n int, present func(i int) bool, f func(start, end int, present bool) error) error {
	for start := 0; start < n; {
		state, end := present(start), start+1
		for end < n && present(end) == state {
			end++
		}
		if err := f(start, end, state); err != nil {
			return err
		}
		start = end
	}
	return nil
}
