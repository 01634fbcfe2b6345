package remote

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"strings"
	"unicode"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/plugins/internal/arrowipc"
	"github.com/vortex/vortex/plugins/remote/internal/pb"
	"github.com/vortex/vortex/registry"
)

// mostWanted is the most bytes of a file in one message.
const mostWanted = 16 << 20

func (c *client) addFormats(p *registry.Plugin) {
	for _, f := range c.description.GetFormats() {
		if f.GetReads() {
			p.FormatReaders = append(p.FormatReaders, registry.FormatReader{
				Name: f.GetName(), Extensions: f.GetExtensions(), Rereads: f.GetRereads(),
				Read: func(ctx context.Context, in registry.FormatInput) (*registry.Contents, error) {
					return c.readFile(ctx, f, in)
				},
			})
		}
		if f.GetWrites() {
			p.FormatWriters = append(p.FormatWriters, registry.FormatWriter{
				Name: f.GetName(), Extensions: f.GetExtensions(),
				Write: func(ctx context.Context, out registry.FormatOutput, contents *registry.Contents) error {
					return c.writeFile(ctx, f, out, contents)
				},
			})
		}
	}
}

// turns is a call of the service Formats. It is not tried again, as its input may be used up.
type turns struct {
	exchange
	root *array.Exec
	note func(string)
}

func (c *client) begin(ctx context.Context, method string, note func(string)) (*turns, error) {
	x := array.NewExec(ctx, format.Limits{})
	e, err := c.open(x, method)
	return &turns{e, x, note}, err
}

// take sends a message, and returns the program's next that is no note, with the owner of its memory.
func (t *turns) take(request *pb.FormatRequest) (*pb.FormatReply, *array.Exec, error) {
	for {
		x, reply := t.root.Fork(), &pb.FormatReply{}
		if err := t.ask(x, request, reply); err != nil {
			return nil, nil, err
		}
		note, isNote := reply.GetStep().(*pb.FormatReply_Note)
		if !isNote {
			return reply, x, nil
		}
		if t.note != nil {
			t.note(fmt.Sprintf("%.500s", strings.Map(spaceForControl, note.Note)))
		}
		request = &pb.FormatRequest{}
	}
}

func spaceForControl(r rune) rune {
	if unicode.IsControl(r) {
		return ' '
	}
	return r
}

var errOutOfTurn = errors.New("a message comes out of turn")

// servedInput gives a program the bytes that it wants of a file.
type servedInput struct {
	registry.FormatInput
	client  *client
	rereads bool

	section    *io.SectionReader
	sequential io.Reader
	offset     uint64
}

func (in *servedInput) give(want *pb.Want) (_ *pb.FormatRequest, err error) {
	restarts := !want.GetRandom() && want.GetOffset() != in.offset
	if want.GetLength() > mostWanted || want.GetOffset() > math.MaxInt64 || restarts && (want.GetOffset() != 0 || !in.rereads) {
		return nil, in.client.badReply("Read", fmt.Errorf("it wants %d bytes at %d", want.GetLength(), want.GetOffset()))
	}
	answer := &pb.FormatRequest{}
	switch {
	case want.GetRandom() && in.section == nil:
		in.section, err = in.Section()
	case !want.GetRandom() && (in.sequential == nil || restarts):
		in.sequential, err = in.Open()
	}
	if err != nil {
		return nil, err
	}
	from := in.sequential
	if want.GetRandom() {
		from, answer.Size = io.NewSectionReader(in.section, int64(want.GetOffset()), mostWanted), uint64(in.section.Size())
	}
	data := bytes.NewBuffer(make([]byte, 0, want.GetLength()+bytes.MinRead))
	_, err = data.ReadFrom(io.LimitReader(from, int64(want.GetLength())))
	answer.Data = data.Bytes()
	if !want.GetRandom() {
		in.offset = want.GetOffset() + uint64(data.Len())
	}
	return answer, err
}

// next takes turns until the program says something other than what it wants.
func (in *servedInput) next(t *turns, request *pb.FormatRequest) (*pb.FormatReply, *array.Exec, error) {
	for {
		reply, x, err := t.take(request)
		if reply.GetWant() == nil {
			return reply, x, err
		}
		if request, err = in.give(reply.GetWant()); err != nil {
			return nil, nil, err
		}
	}
}

func (c *client) readFile(ctx context.Context, f *pb.Format, input registry.FormatInput) (*registry.Contents, error) {
	t, err := c.begin(ctx, "Formats/Read", input.Note)
	if err != nil {
		return nil, err
	}
	in := &servedInput{FormatInput: input, client: c, rereads: f.GetRereads()}
	reply, _, err := in.next(t, &pb.FormatRequest{Start: &pb.Start{Format: f.GetName(), File: input.Name}})
	var contents *registry.Contents
	if err == nil {
		contents, err = contentsOf(cmp.Or(input.Registry, builtIn()), reply.GetTable())
		err = c.badReply("Read", err)
	}
	if err != nil {
		t.end()
		return nil, err
	}
	contents.Close = t.end
	contents.Batches = untilNil(func() (array.Array, error) {
		reply, x, err := in.next(t, &pb.FormatRequest{})
		if err != nil || reply.GetEnd() {
			return nil, err
		}
		batch, err := arrowipc.ReadValues(x, reply.GetValues(), contents.DType)
		return batch, c.badReply("Read", err)
	})
	return contents, nil
}

// untilNil yields what next gives, up to nil or the first error.
func untilNil(next func() (array.Array, error)) iter.Seq2[array.Array, error] {
	return func(yield func(array.Array, error) bool) {
		for {
			batch, err := next()
			if err != nil {
				yield(nil, err)
			}
			if err != nil || batch == nil || !yield(batch, nil) {
				return
			}
		}
	}
}

func (c *client) writeFile(ctx context.Context, f *pb.Format, out registry.FormatOutput, contents *registry.Contents) error {
	table, err := tableMessage(c.style(), contents)
	if err != nil {
		return err
	}
	t, err := c.begin(ctx, "Formats/Write", out.Note)
	if err != nil {
		return err
	}
	defer t.end()
	// send passes the file's bytes on until the program wants a batch, or has ended.
	send := func(request *pb.FormatRequest, last bool) error {
		for ; ; request = (&pb.FormatRequest{}) {
			reply, x, err := t.take(request)
			data, isData := reply.GetStep().(*pb.FormatReply_Data)
			switch {
			case err != nil:
				return err
			case last && reply.GetEnd(), !last && reply.GetNext():
				return nil
			case !isData:
				return c.badReply("Write", errOutOfTurn)
			}
			if _, err := out.Write(data.Data); err != nil {
				return err
			}
			x.Release()
		}
	}
	if err := send(&pb.FormatRequest{Start: &pb.Start{Format: f.GetName(), Table: table}}, false); err != nil {
		return err
	}
	for batch, err := range contents.Batches {
		if err != nil {
			return err
		}
		x := t.root.Fork()
		values, err := c.style().WriteValues(x, batch)
		if err == nil {
			err = send(&pb.FormatRequest{Values: values}, false)
		}
		if err != nil {
			return err
		}
		x.Release()
	}
	return send(&pb.FormatRequest{}, true)
}
