// Package meter makes a WebAssembly module call its host at short intervals, so that the host
// can stop it and the garbage collector can run. The runtime's own way costs ten times as much.
//
// It also bounds what a module can make the runtime allocate and compile. It reads only the
// instructions that a decoder has use for, and refuses the rest.
package meter

import (
	"bytes"
	"errors"
	"maps"
	"slices"
)

// The function that a metered module imports.
const (
	TickModule = "vortex_host"
	TickName   = "tick"
)

// Bounds on a module's structure. Compiling takes time in proportion to the products of some.
const (
	maxEntries       = 200_000
	maxGlobals       = 128
	maxParams        = 64
	maxTableLen      = 200_000
	maxFunctionBytes = 512 << 10
	maxLoops         = 1000
	maxLocals        = 4096
	// maxComplexity bounds a function's blocks times its bytes, in thousands. Go's runtime needs 125,000.
	maxComplexity = 300_000
)

const (
	sectionCustom = iota
	sectionType
	sectionImport
	sectionFunction
	sectionTable
	sectionMemory
	sectionGlobal
	sectionExport
	sectionStart
	sectionElement
	sectionCode
	sectionData
	sectionDataCount
)

var sectionOrder = []byte{
	sectionType, sectionImport, sectionFunction, sectionTable, sectionMemory, sectionGlobal,
	sectionExport, sectionStart, sectionElement, sectionDataCount, sectionCode, sectionData,
}

const preamble = "\x00asm\x01\x00\x00\x00"

// Import names a function that a module imports.
type Import struct{ Module, Name string }

// Module is a module whose structure is within bounds.
type Module struct {
	Imports []Import
	// MemoryBytes is the size of its memory at the start.
	MemoryBytes uint64

	sections       map[byte][]byte
	types, globals int
}

// Parse checks the structure of a module, and drops its custom sections. It does not check types.
func Parse(binary []byte) (*Module, error) {
	if !bytes.HasPrefix(binary, []byte(preamble)) {
		return nil, errors.New("is not a WebAssembly module of version 1")
	}
	m, r, last := &Module{sections: map[byte][]byte{}}, &cursor{rest: binary[len(preamble):]}, -1
	for r.more() {
		id, content := r.byte(), r.bytes()
		if id == sectionCustom {
			continue
		}
		place := slices.Index(sectionOrder, id)
		r.require(place > last, "section %d is unknown, or out of order", id)
		m.sections[id], last = content, place
		r.fail(m.checkSection(id, content))
	}
	return m, r.err
}

// Plain returns the module as it came, without its custom sections.
func (m *Module) Plain() []byte { return assemble(m.sections) }

func assemble(sections map[byte][]byte) []byte {
	out := []byte(preamble)
	for _, id := range sectionOrder {
		if content, ok := sections[id]; ok {
			out = appendBytes(append(out, id), content)
		}
	}
	return out
}

func (m *Module) checkSection(id byte, content []byte) error {
	r := &cursor{rest: content}
	switch id {
	case sectionType:
		m.types = r.each(maxEntries, "types", func() {
			r.require(r.byte() == typeFunction, "a type is not that of a function")
			r.each(maxParams, "parameters", r.valueType)
			r.each(maxParams, "results", r.valueType)
		})
	case sectionImport:
		r.each(maxEntries, "imports", func() {
			m.Imports = append(m.Imports, Import{string(r.bytes()), string(r.bytes())})
			r.require(r.byte() == kindFunction, "it imports what is not a function")
			r.uint()
		})
	case sectionFunction:
		r.each(maxEntries, "functions", func() { r.uint() })
	case sectionTable:
		r.each(1, "tables", func() {
			r.require(r.byte() == typeFunctionReference, "a table is not of functions")
			r.limit(r.limits(), maxTableLen, "entries in a table")
		})
	case sectionMemory:
		const pageBytes = 64 << 10
		r.each(1, "memories", func() { m.MemoryBytes = uint64(r.limits()) * pageBytes })
	case sectionGlobal:
		m.globals = r.each(maxGlobals, "globals", func() {
			r.valueType()
			r.byte() // whether it can change
			r.constant()
		})
	case sectionStart, sectionDataCount:
		r.uint()
	case sectionData:
		r.each(maxEntries, "data segments", r.dataSegment)
	default:
		m.meterSection(id, r)
	}
	r.require(len(r.rest) == 0, "section %d has bytes left over", id)
	return r.err
}

// Metered returns the module with its calls to the host put in. The plain module must have been
// validated: an index that is out of range there could reach the counter here.
func (m *Module) Metered() []byte {
	sections := maps.Clone(m.sections)
	add := func(id byte, entries ...[]byte) {
		r := &cursor{rest: sections[id]}
		count := r.uint() // zero if there is no such section
		sections[id] = slices.Concat(appendUint(nil, count+uint32(len(entries))), r.rest, slices.Concat(entries...))
	}
	add(sectionType, []byte{typeFunction, 0, 0})
	tick := appendBytes(appendBytes(nil, []byte(TickModule)), []byte(TickName))
	add(sectionImport, appendUint(append(tick, kindFunction), uint32(m.types)))
	const mutable = 1
	counter := []byte{typeI32, mutable, opI32Const, 0, opEnd}
	add(sectionGlobal, counter, counter)
	for _, id := range []byte{sectionExport, sectionStart, sectionElement, sectionCode} {
		if content, ok := sections[id]; ok {
			sections[id] = m.meterSection(id, &cursor{rest: content})
		}
	}
	return assemble(sections)
}

// shifted returns the index that a function has once tick follows the other imports.
func (m *Module) shifted(function uint32) uint32 {
	if uint64(function) >= uint64(len(m.Imports)) {
		return function + 1
	}
	return function
}

// meterSection reads a section that names functions, and returns its metered form.
func (m *Module) meterSection(id byte, r *cursor) []byte {
	var out []byte
	var count int
	switch id {
	case sectionStart:
		return appendUint(nil, m.shifted(r.uint()))
	case sectionExport:
		count = r.each(maxEntries, "exports", func() {
			name, kind, index := r.bytes(), r.byte(), r.uint()
			if kind == kindFunction {
				index = m.shifted(index)
			}
			out = appendUint(append(appendBytes(out, name), kind), index)
		})
	case sectionElement:
		count = r.each(maxEntries, "element segments", func() {
			head := r.rest
			r.require(r.byte() == 0, "an element segment is not a plain list of functions")
			r.constant()
			out = append(out, r.since(head)...)
			var functions []byte
			n := r.each(maxTableLen, "elements", func() { functions = appendUint(functions, m.shifted(r.uint())) })
			out = append(appendUint(out, uint32(n)), functions...)
		})
	case sectionCode:
		count = r.each(maxEntries, "functions", func() {
			body := r.bytes()
			r.limit(uint32(len(body)), maxFunctionBytes, "bytes in a function")
			metered, err := m.meterFunction(body)
			r.fail(err)
			out = appendBytes(out, metered)
		})
	}
	return append(appendUint(nil, uint32(count)), out...)
}
