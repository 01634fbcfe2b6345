package container

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/wire"
)

// The appendix lists what we add to a file. No table names it, so other readers never see it, and a
// program that rewrites the file cannot carry it over by mistake. It fills the gap between the last
// table and the seal, or the postscript in a file without checksums:
//
//	message | CRC-32 of the message u32 | appendixMark
//
// A reader skips the fields of the message that it does not know.
const (
	appendixMark   = "VXGOAPX1"
	appendixEndLen = 4 + len(appendixMark)
)

// Appendix is what a file holds beyond what the format defines. The zero value is none.
type Appendix struct {
	// BlockSums says that each segment for which [BlockSumsLen] is not zero is followed by its block checksums.
	BlockSums   bool
	Attachments []Attachment
	Indexes     []Index
	// NamedDTypes, if the file had to rename some fields, are its own dtype and its full one as the caller named them.
	NamedDTypes [][]byte
}

// Attachment is named bytes, in a segment that no layout names.
type Attachment struct {
	Name    string
	Segment uint32
}

// Index is one part of an index, in a segment that no layout names.
type Index struct {
	ID format.IndexID
	// Column is spelled as in a filter.
	Column string
	// The part covers Rows rows of the file from Start, in zones of ZoneRows.
	Start, Rows, ZoneRows int
	Segment               uint32
	// Transforms counts those that the segment has passed through, which knew it by Handle.
	Transforms int
	Handle     uint32
}

// Label is what transforms are told of the part: all that they should bind it to, and that a copy keeps.
func (i Index) Label() string { return fmt.Sprintf("%s %q %d %d", i.ID, i.Column, i.Rows, i.ZoneRows) }

func (a *Appendix) isEmpty() bool {
	return !a.BlockSums && len(a.Attachments) == 0 && len(a.Indexes) == 0 && len(a.NamedDTypes) == 0
}

// binding ties an appendix to the tables that it was written with.
func binding(tables ...[]byte) (sum uint32) {
	for _, table := range tables {
		sum = crc32.Update(sum, crc32.IEEETable, table)
	}
	return sum
}

func (a *Appendix) encode(binding uint32) []byte {
	m := wire.Message{}.Uint(1, uint64(binding))
	if a.BlockSums {
		m = m.Count(2, BlockLen)
	}
	for _, attachment := range a.Attachments {
		m = m.Bytes(3, wire.Message{}.Bytes(1, []byte(attachment.Name)).Uint(2, uint64(attachment.Segment)))
	}
	for _, index := range a.Indexes {
		m = m.Bytes(4, wire.Message{}.Bytes(1, []byte(index.ID)).Bytes(2, []byte(index.Column)).
			Count(3, index.Start).Count(4, index.Rows).Count(5, index.ZoneRows).Uint(6, uint64(index.Segment)).
			Count(7, index.Transforms).Uint(8, uint64(index.Handle)))
	}
	for _, dt := range a.NamedDTypes {
		m = m.Bytes(5, dt)
	}
	return append(binary.LittleEndian.AppendUint32(m, Sum(m)), appendixMark...)
}

// decodeAppendix reads the gap after a file's tables. Other writers may leave anything there,
// but in a file with our checksums it can only be an appendix.
func (f *Footer) decodeAppendix(gap []byte, binding uint32) error {
	marked := len(gap) >= appendixEndLen && bytes.HasSuffix(gap, []byte(appendixMark))
	if !marked && (len(gap) == 0 || !f.Checksummed) {
		return nil
	}
	end := len(gap) - appendixEndLen
	if !marked || Sum(gap[:end]) != binary.LittleEndian.Uint32(gap[end:]) {
		return fmt.Errorf("%w in the list of additions", format.ErrChecksum)
	}
	m := wire.ParseFields(gap[:end])
	if m.Uint(1) != uint64(binding) {
		return m.Err()
	}
	var highest uint64
	segment := func(number uint64) uint32 {
		highest = max(highest, number)
		return uint32(number)
	}
	f.BlockSums, f.NamedDTypes = m.Count(2) == BlockLen, m.Repeated(5)
	for _, a := range m.Messages(3) {
		f.Attachments = append(f.Attachments, Attachment{string(a.Bytes(1)), segment(a.Uint(2))})
	}
	for _, i := range m.Messages(4) {
		index := Index{
			ID: format.IndexID(i.Bytes(1)), Column: string(i.Bytes(2)), Start: i.Count(3), Rows: i.Count(4), ZoneRows: i.Count(5),
			Segment: segment(i.Uint(6)), Transforms: i.Count(7), Handle: uint32(i.Uint(8)),
		}
		if index.ZoneRows == 0 || index.Start+index.Rows > f.Layout.Len {
			return format.Corruptf("index %s of column %s does not fit the file's rows", index.ID, index.Column)
		}
		f.Indexes = append(f.Indexes, index)
	}
	if len(f.Attachments)+len(f.Indexes) > 0 && highest >= uint64(len(f.Segments)) {
		return format.Corruptf("an addition has segment number %d of %d", highest, len(f.Segments))
	}
	return m.Err()
}
