package reader

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/file/container"
	"github.com/vortex/vortex/internal/file/retype"
	"github.com/vortex/vortex/internal/support/safely"
)

// Stream reads the stream format: a dtype and then arrays. It has no end mark, so a stream
// that is cut exactly between two arrays reads as a shorter one.
type Stream struct {
	config
	r          io.Reader
	dt, stored dtype.DType
	row        int
	// arrays yields the rest of the stream.
	arrays func(*array.Exec) iter.Seq2[array.Array, error]
}

// NewStream reads the dtype from r. Of the options, [Registry] and [Limits] apply.
func NewStream(r io.Reader, opts ...Option) (*Stream, error) {
	s := &Stream{config: newConfig(opts), r: r}
	s.arrays = s.messages
	m, body, err := s.message(s.limits.MaxFooterBytes, "MaxFooterBytes")
	if errors.Is(err, format.ErrIO) {
		return nil, err
	}
	if err != nil || !m.IsDType {
		return nil, fmt.Errorf("%w: it does not start as a Vortex stream does, or is cut short", format.ErrNotVortex)
	}
	return s, safely.Do(func() error {
		stored, err := wire.DecodeDType(body, s.limits)
		if err == nil {
			s.dt, err = s.registry.ResolveType(stored)
		}
		if err == nil {
			s.stored, err = retype.AsStored(s.registry, stored)
		}
		return err
	})
}

// DType returns the type of the rows.
func (s *Stream) DType() dtype.DType { return s.dt }

// ScanDType checks the options, and returns the dtype of the batches that they give.
func (s *Stream) ScanDType(opts ...ScanOption) (dtype.DType, error) {
	p, err := newPlan(s.dt, unknownRows, s.registry, opts)
	if err != nil {
		return dtype.DType{}, err
	}
	return p.dt, nil
}

// message returns the next message, or [io.EOF] if the stream ends before it.
func (s *Stream) message(limit int, limitName string) (m container.Message, body []byte, err error) {
	const maxHeader = 1 << 20
	var length [4]byte
	if n, err := io.ReadFull(s.r, length[:]); n == 0 && errors.Is(err, io.EOF) {
		return m, nil, io.EOF
	} else if err != nil {
		return m, nil, streamError(err)
	}
	size := binary.LittleEndian.Uint32(length[:])
	if size > maxHeader {
		return m, nil, format.Corruptf("a message claims a header of %d bytes", size)
	}
	header, err := s.readExactly(int64(size))
	if err != nil {
		return m, nil, err
	}
	if m, err = container.DecodeMessage(header); err != nil {
		return m, nil, err
	}
	if m.BodyLen > uint64(limit) {
		return m, nil, format.Limitf("a message has %d bytes, more than %d (%s)", m.BodyLen, limit, limitName)
	}
	body, err = s.readExactly(int64(m.BodyLen))
	return m, body, err
}

// readExactly grows its buffer as bytes arrive, so that a false length costs little.
func (s *Stream) readExactly(n int64) ([]byte, error) {
	const trusted = 16 << 20
	buf := bytes.NewBuffer(make([]byte, 0, min(n, trusted)+bytes.MinRead))
	_, err := io.CopyN(buf, s.r, n)
	return buf.Bytes(), streamError(err)
}

func streamError(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return format.Corruptf("the stream is cut short")
	}
	return ioError(context.Background(), err)
}

// Scan yields the rest of the stream as [File.Scan] would, though it has to read every
// message and works on one at a time. A stream can be scanned once.
func (s *Stream) Scan(ctx context.Context, opts ...ScanOption) iter.Seq2[*Batch, error] {
	return func(yield func(*Batch, error) bool) {
		p, err := newPlan(s.dt, unknownRows, s.registry, opts)
		if err != nil {
			yield(nil, err)
			return
		}
		x := array.NewExec(ctx, s.limits)
		p.yieldAll(origin{x: x, scan: func(p *plan, rows array.Rows, deliver func(*Batch) error) error {
			_, end := rows.Bounds()
			if err := s.scan(x, p, rows, deliver); err != nil || !p.taking || s.row >= end {
				return err
			}
			return format.Invalidf("cannot take row %d of %d", end-1, s.row)
		}}, yield)
	}
}

func (s *Stream) scan(x *array.Exec, p *plan, rows array.Rows, deliver func(*Batch) error) error {
	_, end := rows.Bounds()
	if s.row >= end {
		return nil
	}
	for a, err := range s.arrays(x) {
		if err := cmp.Or(err, x.Context().Err()); err != nil {
			return err
		}
		s.row += a.Len()
		if err := p.scanArray(x, x.Fork(), a, s.row-a.Len(), rows, deliver); err != nil {
			return err
		}
		if s.row >= end {
			break
		}
	}
	return nil
}

func (s *Stream) messages(x *array.Exec) iter.Seq2[array.Array, error] {
	return func(yield func(array.Array, error) bool) {
		for {
			a, err := s.next(x.Fork())
			if errors.Is(err, io.EOF) {
				return
			}
			if err != nil {
				err = fmt.Errorf("after row %d: %w", s.row, err)
			}
			if !yield(a, err) || err != nil {
				return
			}
		}
	}
}

func (s *Stream) next(x *array.Exec) (a array.Array, err error) {
	if err := x.Context().Err(); err != nil {
		return nil, err
	}
	m, body, err := s.message(s.limits.MaxBatchBytes, "MaxBatchBytes")
	if err != nil {
		return nil, err
	}
	if m.IsDType || uint64(m.Rows) > uint64(math.MaxInt-s.row) {
		return nil, format.Corruptf("a second dtype, or too many rows")
	}
	err = safely.Do(func() error {
		tree, err := wire.DecodeTree(body, m.ArrayIDs, s.limits)
		if err == nil {
			a, err = wire.Read(x, (*oneStream)(s), tree, s.stored, int(m.Rows))
		}
		if err == nil {
			a, err = retype.To(x, s.registry, a, s.dt)
		}
		return format.Stored(err)
	})
	return a, err
}
