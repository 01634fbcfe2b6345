package writer

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/internal/file/container"
	"github.com/vortex/vortex/internal/support/pool"
)

// sink writes segments out. It holds some back and sorts them by column, so that a
// reader of one column needs few requests.
type sink struct {
	w         io.Writer
	budget    int
	checksums bool

	// blockSums says that some segment has block checksums.
	blockSums bool

	offset  int64
	pending []segment
	held    int
	ids     container.Numbering[format.WireID]
	spans   []container.Span // in the order of the file
	numbers []uint32         // by a job's handle, its position in spans
}

type segment struct {
	handle uint32
	kind   segmentKind
	order  int
	// data is from the pool. It has room for padding, then the segment, and then its block checksums.
	data []byte
	span container.Span
}

// maxPadding is the greatest alignment of a segment.
const maxPadding = 256

func totalLen(pieces [][]byte) (size int) {
	for _, piece := range pieces {
		size += len(piece)
	}
	return size
}

func appendPieces(dst []byte, pieces [][]byte) []byte {
	for _, piece := range pieces {
		dst = append(dst, piece...)
	}
	return dst
}

func (s *sink) add(j *job) error {
	pieces, align := [][]byte{j.raw}, 8
	if j.tree != nil {
		var err error
		if pieces, align, err = j.tree.Encode(s.ids.Number); err != nil {
			return &columnError{j.column.name(), err}
		}
	}
	span := container.Span{Length: totalLen(pieces), Align: align}
	if uint64(span.Length)+maxPadding > math.MaxUint32 {
		return &columnError{j.column.name(), format.Limitf("a segment holds at most 4 GiB")}
	}
	data := pool.Get(maxPadding + span.Length + container.BlockSumsLen(span.Length))[:maxPadding]
	clear(data)
	data = appendPieces(data, pieces)
	if s.checksums {
		data, span.Sum = container.AppendBlockSums(data, data[maxPadding:])
		s.blockSums = s.blockSums || len(data) > maxPadding+span.Length
	}
	s.pending, s.held = append(s.pending, segment{j.handle, j.kind, j.column.order, data, span}), s.held+len(data)
	s.numbers = append(s.numbers, 0)
	if s.held < s.budget {
		return nil
	}
	return s.flush()
}

func (s *sink) flush() error {
	if s.offset == 0 {
		if err := s.write([]byte(container.Magic)); err != nil {
			return err
		}
	}
	slices.SortStableFunc(s.pending, func(a, b segment) int { return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.order, b.order)) })
	for _, seg := range s.pending {
		padding := int(-s.offset & int64(seg.span.Align-1))
		seg.span.Offset = s.offset + int64(padding)
		s.numbers[seg.handle], s.spans = uint32(len(s.spans)), append(s.spans, seg.span)
		if err := s.write(seg.data[maxPadding-padding:]); err != nil {
			return err
		}
		pool.Put(seg.data)
	}
	clear(s.pending)
	s.pending, s.held = s.pending[:0], 0
	return nil
}

func (s *sink) write(data []byte) error {
	n, err := s.w.Write(data)
	s.offset += int64(n)
	if err == nil && n < len(data) {
		err = io.ErrShortWrite
	}
	return ioError(err)
}

func ioError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", format.ErrIO, err)
}
