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

	offset  int64
	pending []segment
	held    int
	ids     container.Numbering[format.WireID]
	spans   []container.Span // in the order of the file
	numbers []uint32         // by a job's handle, its position in spans
}

type segment struct {
	handle uint32
	order  int
	data   []byte // from the pool, with room for padding in front
	align  int
}

// maxPadding is the greatest alignment of a segment.
const maxPadding = 256

func (s *sink) add(j *job) error {
	pieces, align := [][]byte{j.raw}, 8
	if j.tree != nil {
		var err error
		if pieces, align, err = j.tree.Encode(s.ids.Number); err != nil {
			return &columnError{j.column.name(), err}
		}
	}
	size := maxPadding
	for _, piece := range pieces {
		size += len(piece)
	}
	if uint64(size) > math.MaxUint32 {
		return &columnError{j.column.name(), format.Limitf("a segment holds at most 4 GiB")}
	}
	data := pool.Get(size)[:maxPadding]
	clear(data)
	for _, piece := range pieces {
		data = append(data, piece...)
	}
	order := j.column.order
	if j.aside {
		order = math.MaxInt // beside each other, and at the end beside the footer
	}
	s.pending, s.held = append(s.pending, segment{j.handle, order, data, align}), s.held+size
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
	slices.SortStableFunc(s.pending, func(a, b segment) int { return cmp.Compare(a.order, b.order) })
	for _, seg := range s.pending {
		padding, body := int(-s.offset&int64(seg.align-1)), seg.data[maxPadding:]
		span := container.Span{Offset: s.offset + int64(padding), Length: len(body), Align: seg.align}
		if s.checksums {
			span.Sum = container.Sum(body)
		}
		s.numbers[seg.handle], s.spans = uint32(len(s.spans)), append(s.spans, span)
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
	if s.offset += int64(n); err == nil && n < len(data) {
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
