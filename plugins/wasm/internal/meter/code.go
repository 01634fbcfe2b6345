package meter

import (
	"encoding/binary"
	"math"
	"slices"
)

const (
	opNop          = 0x01
	opBlock        = 0x02
	opLoop         = 0x03
	opIf           = 0x04
	opElse         = 0x05
	opEnd          = 0x0b
	opBr           = 0x0c
	opBrIf         = 0x0d
	opBrTable      = 0x0e
	opReturn       = 0x0f
	opCall         = 0x10
	opCallIndirect = 0x11
	opDrop         = 0x1a
	opSelect       = 0x1b
	opSelectTyped  = 0x1c
	opLocalGet     = 0x20
	opGlobalGet    = 0x23
	opGlobalSet    = 0x24
	opFirstLoad    = 0x28
	opLastStore    = 0x3e
	opMemorySize   = 0x3f
	opMemoryGrow   = 0x40
	opI32Const     = 0x41
	opI64Const     = 0x42
	opF32Const     = 0x43
	opF64Const     = 0x44
	opI32LessThan  = 0x48
	opI32Sub       = 0x6b
	opI32ShiftDown = 0x76
	opLastNumeric  = 0xc4
	opMisc         = 0xfc
	opVector       = 0xfd

	miscMemoryInit, miscDataDrop, miscMemoryCopy, miscMemoryFill = 8, 9, 10, 11

	emptyBlock = 0x40
)

// fuelPerTick is about how many instructions run between two calls to the host: a fraction of a millisecond's worth.
const fuelPerTick = 1 << 19

// immediates reads what follows an opcode. It accepts only the shortest spelling of anything that
// the runtime might take for a single byte, so that the two never disagree on where an instruction starts.
func (r *cursor) immediates(op byte) {
	switch {
	case op <= opNop, op == opElse, op == opEnd, op == opReturn, op == opDrop, op == opSelect, opF64Const < op && op <= opLastNumeric:
	case op == opBlock, op == opLoop, op == opIf, op == opI32Const:
		r.number(binary.MaxVarintLen32)
	case op == opBr, op == opBrIf, op == opCall, opLocalGet <= op && op <= opGlobalSet:
		r.uint()
	case op == opBrTable:
		r.each(maxEntries, "branches", func() { r.uint() })
		r.uint()
	case op == opCallIndirect, opFirstLoad <= op && op <= opLastStore:
		r.uint()
		r.uint()
	case op == opSelectTyped:
		r.require(r.byte() == 1, "a select of several values")
		r.valueType()
	case op == opMemorySize, op == opMemoryGrow:
		r.memoryIndex()
	case op == opI64Const:
		r.number(binary.MaxVarintLen64)
	case op == opF32Const:
		r.take(4)
	case op == opF64Const:
		r.take(8)
	case op == opMisc:
		r.miscImmediates()
	case op == opVector:
		r.vectorImmediates()
	default:
		r.require(false, "the instruction %#x", op)
	}
}

func (r *cursor) memoryIndex() { r.require(r.byte() == 0, "a second memory") }

func (r *cursor) miscImmediates() {
	switch op := r.byte(); op {
	case miscMemoryInit:
		r.uint()
		r.memoryIndex()
	case miscDataDrop:
		r.uint()
	case miscMemoryCopy:
		r.memoryIndex()
		r.memoryIndex()
	case miscMemoryFill:
		r.memoryIndex()
	default:
		r.require(op < miscMemoryInit, "the instruction 0xfc %#x", op)
	}
}

func (r *cursor) vectorImmediates() {
	const (
		lastAccess, constant, shuffle     = 11, 12, 13
		firstLane, lastLane               = 21, 34
		firstLaneAccess, lastLaneAccess   = 84, 91
		firstZeroedLoad, secondZeroedLoad = 92, 93
	)
	switch op := r.byte(); {
	case op >= 0x80:
		r.require(r.byte() == 1, "a vector instruction past 255, or one that is spelled at length")
	case op == constant, op == shuffle:
		r.take(16)
	case firstLane <= op && op <= lastLane:
		r.byte()
	case op <= lastAccess, op == firstZeroedLoad, op == secondZeroedLoad:
		r.immediates(opFirstLoad)
	case firstLaneAccess <= op && op <= lastLaneAccess:
		r.immediates(opFirstLoad)
		r.byte()
	}
}

// region is a function or a loop: code that runs at most once each time that its start is passed, inner loops aside.
type region struct {
	at           int // where its charge goes in the output
	instructions uint32
}

// meterFunction charges fuel at the start of a function and of each loop, for all that might
// follow, and before each instruction that takes time in proportion to a length.
func (m *Module) meterFunction(body []byte) ([]byte, error) {
	r, locals := &cursor{rest: body}, uint32(0)
	r.each(maxLocals, "locals", func() {
		locals += min(r.uint(), maxLocals+1)
		r.valueType()
	})
	r.limit(locals, maxLocals, "locals")
	code := slices.Clone(r.since(body))
	regions := []region{{at: len(code), instructions: locals}}
	open, blocks := []int{0}, 0 // open has the region of each enclosing block
	for r.more() && len(open) > 0 {
		start, current := r.rest, open[len(open)-1]
		op := r.byte()
		r.immediates(op)
		instruction := r.since(start)
		if r.err != nil {
			break
		}
		regions[current].instructions++
		code = m.appendInstruction(code, instruction)
		switch op {
		case opLoop:
			open, regions = append(open, len(regions)), append(regions, region{at: len(code)})
		case opBlock, opIf:
			open = append(open, current)
		case opEnd:
			open = open[:len(open)-1]
		case opBrTable:
			blocks += len(instruction) / 2
		}
		if op == opBlock || op == opLoop || op == opIf || op == opBrIf {
			blocks++
		}
	}
	r.require(len(open) == 0 && len(r.rest) == 0, "the blocks of a function do not match")
	// The compiler cannot be stopped within a function, and its time there grows with the blocks times all else.
	r.limit(uint32(min(int64(blocks)*int64(len(body)+int(locals)*16)/1000, math.MaxInt32)), maxComplexity, "thousand blocks times bytes in a function")
	r.limit(uint32(len(regions)-1), maxLoops, "loops in a function")

	var out []byte
	done := 0
	for _, region := range regions {
		out = m.appendCharge(append(out, code[done:region.at]...), appendConstant(nil, region.instructions))
		done = region.at
	}
	return append(out, code[done:]...), r.err
}

func (m *Module) appendInstruction(code, instruction []byte) []byte {
	op := instruction[0]
	isBulk := op == opMisc && instruction[1] >= miscMemoryInit && instruction[1] != miscDataDrop
	switch {
	case op == opCall:
		return appendUint(append(code, opCall), m.shifted((&cursor{rest: instruction[1:]}).uint()))
	case op == opMemoryGrow:
		code = m.appendCharge(code, appendConstant(nil, fuelPerTick))
	case isBulk:
		// The length is on top of the stack. Eight bytes count as an instruction.
		length := uint32(m.globals + 1)
		get := appendUint([]byte{opGlobalGet}, length)
		code = appendUint(append(code, opGlobalSet), length)
		code = m.appendCharge(code, append(appendConstant(slices.Clone(get), 3), opI32ShiftDown))
		code = append(code, get...)
	}
	return append(code, instruction...)
}

// appendCharge appends: fuel -= cost; if fuel < 0 { tick(); fuel = fuelPerTick }.
func (m *Module) appendCharge(code, cost []byte) []byte {
	fuel := appendUint(nil, uint32(m.globals))
	get, set := append([]byte{opGlobalGet}, fuel...), append([]byte{opGlobalSet}, fuel...)
	return append(code, slices.Concat(
		get, cost, []byte{opI32Sub}, set,
		get, []byte{opI32Const, 0, opI32LessThan, opIf, emptyBlock},
		appendUint([]byte{opCall}, uint32(len(m.Imports))), appendConstant(nil, fuelPerTick), set,
		[]byte{opEnd},
	)...)
}
