package remote

import (
	"bufio"
	"cmp"
	"io"
	"slices"
	"strings"
	"sync"

	"google.golang.org/grpc"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/plugins/internal/arrowipc"
	"github.com/vortex/vortex/plugins/remote/internal/pb"
	"github.com/vortex/vortex/registry"
)

func (s *server) describeFormats(p registry.Plugin) {
	for _, r := range p.FormatReaders {
		s.description.Formats = append(s.description.Formats, &pb.Format{Name: r.Name, Extensions: r.Extensions, Reads: true, Rereads: r.Rereads})
	}
	for _, w := range p.FormatWriters {
		s.description.Formats = append(s.description.Formats, &pb.Format{Name: w.Name, Extensions: w.Extensions, Writes: true})
	}
}

// pieceBytes is how much of a file goes in one message, unless more is asked for at once.
const pieceBytes = 1 << 20

// host is the other end of a call of the service Formats. A format may use it from several goroutines.
type host struct {
	mu     sync.Mutex
	root   *array.Exec
	stream grpc.ServerStream
}

// start returns the host of a call, and its first message.
func start(x *array.Exec, stream grpc.ServerStream) (*host, *pb.Start, error) {
	request := &pb.FormatRequest{}
	err := receive(x, stream, request)
	return &host{root: x, stream: stream}, request.GetStart(), err
}

// say takes a turn, and returns the host's answer with the owner of its memory.
func (h *host) say(reply *pb.FormatReply) (*pb.FormatRequest, *array.Exec, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	x, answer := h.root.Fork(), &pb.FormatRequest{}
	if err := h.stream.SendMsg(reply); err != nil {
		return answer, x, err
	}
	return answer, x, receive(x, h.stream, answer)
}

func (h *host) note(text string) {
	_, _, _ = h.say(&pb.FormatReply{Step: &pb.FormatReply_Note{Note: strings.ToValidUTF8(text, "?")}}) // the next turn fails too
}

func (h *host) end() error {
	return h.stream.SendMsg(&pb.FormatReply{Step: &pb.FormatReply_End{End: true}})
}

// hostFile is the file that is read, in order or at random.
type hostFile struct {
	*host
	random bool
	offset int64
}

// fetch fills p, or the first 16 MiB of it, unless the file ends first. It also returns the size that the host gives.
func (f *hostFile) fetch(p []byte, offset int64) (n int, size int64, err error) {
	want := &pb.Want{Offset: uint64(offset), Length: uint32(min(len(p), mostWanted)), Random: f.random}
	answer, x, err := f.say(&pb.FormatReply{Step: &pb.FormatReply_Want{Want: want}})
	defer x.Release()
	n = copy(p, answer.GetData())
	if err == nil && n < int(want.Length) {
		err = io.EOF
	}
	return n, int64(answer.GetSize()), err
}

func (f *hostFile) Read(p []byte) (int, error) {
	n, _, err := f.fetch(p, f.offset)
	f.offset += int64(n)
	return n, err
}

func (f *hostFile) ReadAt(p []byte, offset int64) (total int, err error) {
	for total < len(p) && err == nil {
		var n int
		n, _, err = f.fetch(p[total:], offset+int64(total))
		total += n
	}
	return total, err
}

func (h *host) input(name string, r *registry.Registry) registry.FormatInput {
	return registry.FormatInput{
		Name: name, Registry: r, Note: h.note, Remote: true,
		Open: func() (io.Reader, error) { return bufio.NewReaderSize(&hostFile{host: h}, pieceBytes), nil },
		Section: func() (*io.SectionReader, error) {
			file := &hostFile{host: h, random: true}
			_, size, err := file.fetch(nil, 0)
			return io.NewSectionReader(file, 0, size), err
		},
	}
}

func (s *server) readFile(x *array.Exec, stream grpc.ServerStream) error {
	h, started, err := start(x, stream)
	readers := s.Registry.FormatReaders()
	i := slices.IndexFunc(readers, func(r registry.FormatReader) bool { return r.Name == started.GetFormat() })
	if err != nil || i < 0 {
		return cmp.Or(err, format.Unsupportedf("reading the format %q", started.GetFormat()))
	}
	contents, err := readers[i].Read(x.Context(), h.input(started.GetFile(), s.Registry))
	if err != nil {
		return err
	}
	if contents.Close != nil {
		defer contents.Close()
	}
	table, err := tableMessage(replyStyle, contents)
	if err != nil {
		return err
	}
	if _, _, err := h.say(&pb.FormatReply{Step: &pb.FormatReply_Table{Table: table}}); err != nil {
		return err
	}
	for batch, err := range contents.Batches {
		if err == nil {
			err = h.sendBatch(batch)
		}
		if err != nil {
			return err
		}
	}
	return h.end()
}

func (h *host) sendBatch(batch array.Array) error {
	x := h.root.Fork()
	defer x.Release()
	values, err := replyStyle.WriteValues(x, batch)
	if err == nil {
		_, _, err = h.say(&pb.FormatReply{Step: &pb.FormatReply_Values{Values: values}})
	}
	return err
}

// Write sends bytes of the file that is written.
func (h *host) Write(p []byte) (int, error) {
	for piece := range slices.Chunk(p, mostWanted) {
		if _, _, err := h.say(&pb.FormatReply{Step: &pb.FormatReply_Data{Data: piece}}); err != nil {
			return 0, err
		}
	}
	return len(p), nil
}

func (s *server) writeFile(x *array.Exec, stream grpc.ServerStream) error {
	h, started, err := start(x, stream)
	writers := s.Registry.FormatWriters()
	i := slices.IndexFunc(writers, func(w registry.FormatWriter) bool { return w.Name == started.GetFormat() })
	if err != nil || i < 0 {
		return cmp.Or(err, format.Unsupportedf("writing the format %q", started.GetFormat()))
	}
	contents, err := contentsOf(s.Registry, started.GetTable())
	if err != nil {
		return err
	}
	previous := x.Fork()
	contents.Batches = untilNil(func() (array.Array, error) {
		previous.Release()
		answer, memory, err := h.say(&pb.FormatReply{Step: &pb.FormatReply_Next{Next: true}})
		previous = memory
		if err != nil || len(answer.GetValues()) == 0 {
			return nil, err
		}
		return arrowipc.ReadValues(memory, answer.GetValues(), contents.DType)
	})
	out := bufio.NewWriterSize(h, pieceBytes)
	if err := writers[i].Write(x.Context(), registry.FormatOutput{Writer: out, Registry: s.Registry, Note: h.note}, contents); err != nil {
		return err
	}
	if err := out.Flush(); err != nil {
		return err
	}
	return h.end()
}
