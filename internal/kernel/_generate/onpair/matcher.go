package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Sizes and fields of the package's structs.
const (
	cursorPos, cursorEnd, cursorNode, cursorRow, cursorSize = 0, 4, 8, 12, 16

	edgeLabel, edgeFrom, edgeTo = 0, 8, 12

	tableSlots, tableMultipliers     = 0, 24
	tableLabelSeed, tableNodeSeed    = 48, 56
	tableBucketShift, tableSlotShift = 64, 72
)

// cursorRange returns the first cursor and the end of the cursors.
func cursorRange() (cursor Mem, end reg.Register) {
	first, end := base("cursors"), length("cursors")
	SHLQ(Imm(4), end)
	ADDQ(first, end)
	return Mem{Base: first}, end
}

func descend(stride int) {
	name := fmt.Sprint("descend", stride)
	TEXT(name, NOSPLIT, "func(t *struct{}, cursors []struct{}, text []byte)")
	table := Mem{Base: Load(Param("t"), GP64())}
	field := func(offset int) reg.Register {
		r := GP64()
		MOVQ(table.Offset(offset), r)
		return r
	}
	slots, multipliers := field(tableSlots), field(tableMultipliers)
	bucketShift, slotShift := field(tableBucketShift), field(tableSlotShift)
	cursor, end := cursorRange()
	text := base("text")

	Label("loop")
	from, at, label := GP64(), GP64(), GP64()
	MOVL(cursor.Offset(cursorNode), from.As32())
	MOVBLZX(from.As8(), at.As32())
	ADDL(cursor.Offset(cursorPos), at.As32())
	source := Mem{Base: text, Index: at, Scale: 1}
	switch stride {
	case 8:
		MOVQ(source, label)
	case 4:
		MOVL(source, label.As32())
	case 2:
		MOVWLZX(source, label.As32())
	case 1:
		MOVBLZX(source, label.As32())
	}

	hash, scratch := GP64(), GP64()
	MOVQ(label, hash)
	IMULQ(table.Offset(tableLabelSeed), hash)
	MOVQ(from, scratch)
	IMULQ(table.Offset(tableNodeSeed), scratch)
	ADDQ(scratch, hash)
	SHRXQ(bucketShift, hash, scratch)
	MOVWLZX(Mem{Base: multipliers, Index: scratch, Scale: 2}, scratch.As32())
	IMULQ(scratch, hash)
	SHRXQ(slotShift, hash, hash)
	SHLQ(Imm(4), hash)
	edge := Mem{Base: slots, Index: hash, Scale: 1}

	Comment("Take the edge if its node and label match and it ends within the row.")
	ADDL(Imm(uint64(stride)), at.As32())
	MOVL(from.As32(), scratch.As32())
	CMPL(from.As32(), edge.Offset(edgeFrom))
	CMOVLEQ(edge.Offset(edgeTo), scratch.As32())
	CMPQ(label, edge.Offset(edgeLabel))
	CMOVLNE(from.As32(), scratch.As32())
	CMPL(at.As32(), cursor.Offset(cursorEnd))
	CMOVLHI(from.As32(), scratch.As32())
	MOVL(scratch.As32(), cursor.Offset(cursorNode))

	ADDQ(Imm(cursorSize), cursor.Base)
	CMPQ(cursor.Base, end)
	JCS(LabelRef("loop"))
	RET()
}

func emit() {
	TEXT("emit", NOSPLIT, "func(best, cursors []struct{}, text []byte, codes []uint16, ends []uint32) int")
	best, text, codes, ends := base("best"), base("text"), base("codes"), base("ends")
	cursor, end := cursorRange()
	kept := Mem{Base: base("cursors")}

	Label("loop")
	match, row, count, pos, rowEnd := GP64(), GP64(), GP64(), GP64(), GP64()
	MOVL(cursor.Offset(cursorNode), match.As32())
	SHRL(Imm(8), match.As32())
	MOVL(Mem{Base: best, Index: match, Scale: 4}, match.As32())
	MOVWLZX(cursor.Offset(cursorRow), row.As32())
	MOVL(Mem{Base: ends, Index: row, Scale: 4}, count.As32())
	MOVW(match.As16(), Mem{Base: codes, Index: count, Scale: 2})
	INCL(count.As32())
	MOVL(count.As32(), Mem{Base: ends, Index: row, Scale: 4})

	MOVL(match.As32(), pos.As32())
	SHRL(Imm(16), pos.As32())
	ADDL(cursor.Offset(cursorPos), pos.As32())
	MOVL(cursor.Offset(cursorEnd), rowEnd.As32())
	root := GP64()
	MOVBLZX(Mem{Base: text, Index: pos, Scale: 1}, root.As32())
	SHLL(Imm(8), root.As32())
	INCL(root.As32())
	MOVL(pos.As32(), kept.Offset(cursorPos))
	MOVL(rowEnd.As32(), kept.Offset(cursorEnd))
	MOVL(root.As32(), kept.Offset(cursorNode))
	MOVW(row.As16(), kept.Offset(cursorRow))

	Comment("Keep the cursor if it has text left.")
	SUBQ(rowEnd, pos)
	SHRQ(Imm(63), pos)
	SHLQ(Imm(4), pos)
	ADDQ(pos, kept.Base)

	ADDQ(Imm(cursorSize), cursor.Base)
	CMPQ(cursor.Base, end)
	JCS(LabelRef("loop"))
	SUBQ(base("cursors"), kept.Base)
	SHRQ(Imm(4), kept.Base)
	Store(kept.Base, ReturnIndex(0))
	RET()
}
