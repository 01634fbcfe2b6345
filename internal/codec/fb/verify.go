package fb

import (
	"encoding/binary"

	"github.com/vortex/vortex/format"
)

// A Schema describes a table to the verifier: one field for each slot that is ever read.
type Schema struct{ fields []field }

type field struct {
	size    int       // of a scalar, or of a vector's element; 0 for a slot that is never read
	vector  bool      // the slot points to a vector of such elements
	text    bool      // each element, or the slot, points to a string
	table   *Schema   // each element, or the slot, points to such a table
	members []*Schema // the slot points to the table that the slot before it numbers
}

const offsetSize = 4

func inline(size int) field { return field{size: size} }
func text() field           { return field{size: offsetSize, text: true} }
func table(s *Schema) field { return field{size: offsetSize, table: s} }

func vectorOf(f field) field {
	f.vector = true
	return f
}

// Verify checks that every offset that the accessors of root can follow stays inside
// buf, and that tables nest at most maxDepth deep. It also bounds what the buffer
// expands to, since tables and vectors can be shared any number of times.
func Verify(buf []byte, root *Schema, maxDepth int) error {
	const expansion, allowance = 4, 1 << 16
	v := verifier{buf: buf, budget: expansion*int64(len(buf)) + allowance, maxDepth: maxDepth}
	if pos, ok := v.follow(0); !ok || !v.table(pos, root, 1) {
		switch {
		case v.tooDeep:
			return format.Limitf("tables nest more than %d deep (MaxDepth)", maxDepth)
		case v.budget < 0:
			return format.Corruptf("%d bytes of tables are shared so as to expand without bound", len(buf))
		}
		return format.Corruptf("a table points outside its %d bytes", len(buf))
	}
	return nil
}

type verifier struct {
	buf      []byte
	budget   int64
	maxDepth int
	tooDeep  bool
}

func (v *verifier) holds(pos, size int64) bool { return pos >= 0 && pos+size <= int64(len(v.buf)) }

func (v *verifier) spend(size int64) bool {
	v.budget -= size
	return v.budget >= 0
}

func (v *verifier) u16(pos int64) int64 { return int64(binary.LittleEndian.Uint16(v.buf[pos:])) }
func (v *verifier) u32(pos int64) int64 { return int64(binary.LittleEndian.Uint32(v.buf[pos:])) }

// follow returns where the offset at pos leads, which has room for a length or another offset.
func (v *verifier) follow(pos int64) (int64, bool) {
	if !v.holds(pos, offsetSize) {
		return 0, false
	}
	target := pos + v.u32(pos)
	return target, v.holds(target, offsetSize)
}

func (v *verifier) table(pos int64, s *Schema, depth int) bool {
	v.tooDeep = depth > v.maxDepth
	vtable := pos - int64(int32(v.u32(pos)))
	if v.tooDeep || !v.spend(2*offsetSize) || !v.holds(vtable, 2) {
		return false
	}
	size := v.u16(vtable)
	if size%2 != 0 || !v.holds(vtable, size) {
		return false
	}
	var tag int // the last one-byte field, which numbers a union's member
	const header = 4
	for i := range min(int64(len(s.fields)), (size-header)/2) {
		f, offset := &s.fields[i], v.u16(vtable+header+2*i)
		at := pos + offset
		var ok bool
		switch {
		case f.size == 0 || offset == 0:
			tag = 0
			continue
		case f.vector:
			ok = v.vector(at, f, depth)
		case f.members == nil:
			ok = v.value(at, f, depth)
		case tag == 0 || tag > len(f.members):
			continue
		default:
			ok = v.tableAt(at, f.members[tag-1], depth)
		}
		if !ok {
			return false
		}
		tag = int(v.buf[at])
	}
	return true
}

// value checks a field that is no vector, or an element of one.
func (v *verifier) value(pos int64, f *field, depth int) bool {
	switch {
	case f.table != nil:
		return v.tableAt(pos, f.table, depth)
	case f.text:
		return v.vector(pos, &field{size: 1}, depth)
	default:
		return v.holds(pos, int64(f.size))
	}
}

func (v *verifier) tableAt(pos int64, s *Schema, depth int) bool {
	target, ok := v.follow(pos)
	return ok && v.table(target, s, depth+1)
}

func (v *verifier) vector(pos int64, element *field, depth int) bool {
	target, ok := v.follow(pos)
	if !ok {
		return false
	}
	count, size := v.u32(target), int64(element.size)
	if !v.holds(target+offsetSize, count*size) || !v.spend(count*size) {
		return false
	}
	for i := int64(0); i < count && (element.text || element.table != nil); i++ {
		if !v.value(target+offsetSize+i*size, element, depth) {
			return false
		}
	}
	return true
}
