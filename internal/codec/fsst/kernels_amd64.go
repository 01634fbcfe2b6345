//go:build !purego

package fsst

import (
	"unsafe"

	"github.com/vortex/vortex/internal/kernel/tier"
)

//go:generate go run -C ../../kernel/_generate ./fsst -out ../../codec/fsst/asm_amd64.s

func (t *Table) decodeWide(dst, codes []byte) (read, written int, flags info) {
	const group, detour = 16, 256
	for tier.Current >= tier.AVX2 && len(codes)-read >= group {
		r, w, groupFlags := decodeGroups(dst[written:], codes[read:], &t.words[0], &t.info[0])
		read, written, flags = read+r, written+w, flags|groupFlags

		// Go takes over for a while: there may be an escaped byte 255 ahead.
		r, w, detourFlags := t.decodeWideGo(dst[written:], codes[read:read+min(detour, len(codes)-read)])
		if r == 0 {
			break
		}
		read, written, flags = read+r, written+w, flags|detourFlags
	}
	r, w, lastFlags := t.decodeWideGo(dst[written:], codes[read:])
	return read + r, written + w, flags | lastFlags
}

func (e *Encoder) advance(cursors []cursor, text, sparse []byte, ends *[blockRows]uint32) int {
	if tier.Current < tier.AVX2 {
		return e.advanceGo(cursors, text, sparse, ends)
	}
	return advanceCursors(cursors, text, sparse, &ends[0], &e.long[0], &e.short[0]) / int(unsafe.Sizeof(cursor{}))
}

// decodeGroups is Table.decodeWideGo for whole groups of 16 codes, with no branch
// on escapes: a byte is a literal if the one before it is 255. That is untrue
// after an escaped 255, so it stops at a group that has one.
//
//go:noescape
func decodeGroups(dst, codes []byte, words *uint64, infos *info) (read, written int, flags info)

// advanceCursors is Encoder.advanceGo, but returns the size of the kept cursors
// in bytes. It needs a cursor.
//
//go:noescape
func advanceCursors(cursors []cursor, text, sparse []byte, ends *uint32, long *longSymbol, short *match) int
