package writer

import (
	"context"
	"errors"
	"io"
	"math"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/file/compressor"
	"github.com/vortex/vortex/internal/file/container"
	"github.com/vortex/vortex/internal/support/safely"
)

// Stream writes the stream format: a dtype and then arrays, with no footer, and so no
// statistics, checksums or metadata. Extension types keep their IDs whatever the editions.
// It holds nothing back, and needs no closing.
type Stream struct {
	plan   *plan
	x      *array.Exec
	w      io.Writer
	dt     dtype.DType
	memory compressor.Memory
}

// NewStream writes the dtype to w. Of the options, those that choose plugins, editions and compression apply.
func NewStream(ctx context.Context, w io.Writer, dt dtype.DType, opts ...Option) (*Stream, error) {
	p, err := newPlan(opts)
	if err != nil {
		return nil, err
	}
	if len(p.columnOptions) > 0 {
		return nil, format.Unsupportedf("choosing %s for a column of a stream", p.columnOptions[0].what)
	}
	if len(p.indexes) > 0 {
		return nil, format.Unsupportedf("an index in a stream")
	}
	if p.sorts {
		return nil, format.Unsupportedf("sorting a stream")
	}
	if p.sandbox != nil {
		return nil, format.Unsupportedf("writer.EmbedDecoders in a stream")
	}
	s := &Stream{p, array.NewExec(ctx, p.limits), w, dt, compressor.Memory{}}
	if err := safely.Do(func() error { return p.admit(s.x, dt) }); err != nil {
		return nil, err
	}
	return s, s.send(container.Message{IsDType: true}, [][]byte{wire.EncodeDType(dt)})
}

// Write sends the rows of a as one message.
func (s *Stream) Write(a array.Array) error {
	if !a.DType().Equal(s.dt) {
		return format.Invalidf("cannot write %s to a stream of %s", a.DType(), s.dt)
	}
	if uint64(a.Len()) > math.MaxUint32 {
		return format.Limitf("a message holds at most %d rows", uint32(math.MaxUint32))
	}
	x := s.x.Fork()
	defer x.Release()
	var tree *wire.Tree
	if err := safely.Do(func() (err error) {
		tree, err = s.compress(x, a)
		return err
	}); err != nil {
		return err
	}
	var ids container.Numbering[format.WireID]
	body, _, err := tree.Encode(ids.Number)
	if err != nil {
		return err
	}
	return s.send(container.Message{Rows: uint32(a.Len()), ArrayIDs: ids.IDs}, body)
}

func (s *Stream) compress(x *array.Exec, a array.Array) (*wire.Tree, error) {
	if !s.plan.verbatim {
		b := builder.NewCopying(x, s.dt)
		err := b.AppendArray(a)
		var finishErr error
		if a, finishErr = b.Finish(); err != nil || finishErr != nil {
			return nil, errors.Join(err, finishErr)
		}
	}
	return s.plan.compress(x, s.plan.compressor, a, compressor.Options{Memory: s.memory})
}

func (s *Stream) send(m container.Message, body [][]byte) error {
	for _, piece := range body {
		m.BodyLen += uint64(len(piece))
	}
	for _, piece := range append([][]byte{m.Encode()}, body...) {
		if _, err := s.w.Write(piece); err != nil {
			return ioError(err)
		}
	}
	return nil
}
