// Package transport moves the protocol's messages for both ends.
// It trusts nothing that it receives.
package transport

import (
	"errors"
	"fmt"
	"math"

	"google.golang.org/grpc"
	"google.golang.org/grpc/encoding"
	grpcproto "google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/experimental"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/internal/support/pool"
)

const (
	// MaxMessage is the most that gRPC can frame.
	MaxMessage = math.MaxInt32
	// A window this large never holds a sender back, and buffers this large make system calls few.
	window   = 1 << 30
	ioBuffer = 256 << 10
	// maxFields stops a message of tiny fields from growing fifty times over when parsed.
	maxFields = 1 << 16
)

// DialOptions returns the settings of the host's end.
func DialOptions() []grpc.DialOption {
	return []grpc.DialOption{
		grpc.WithDefaultCallOptions(grpc.ForceCodecV2(newCodec())),
		grpc.WithStaticStreamWindowSize(window), grpc.WithStaticConnWindowSize(window),
		grpc.WithReadBufferSize(ioBuffer), grpc.WithWriteBufferSize(ioBuffer), experimental.WithBufferPool(recycler{}),
	}
}

// ServerOptions returns the settings of the plugin's end, which would otherwise take only 4 MiB at a time.
func ServerOptions() []grpc.ServerOption {
	return []grpc.ServerOption{
		grpc.ForceServerCodecV2(newCodec()), grpc.MaxRecvMsgSize(MaxMessage),
		grpc.StaticStreamWindowSize(window), grpc.StaticConnWindowSize(window),
		grpc.ReadBufferSize(ioBuffer), grpc.WriteBufferSize(ioBuffer), experimental.BufferPool(recycler{}),
	}
}

// A Frame is a message that has been received and not yet parsed. Pass its address to RecvMsg.
type Frame struct{ pieces mem.BufferSlice }

// FrameOf returns the frame of a message's bytes.
func FrameOf(message []byte) Frame { return Frame{mem.BufferSlice{mem.SliceBuffer(message)}} }

// Parse uses up the frame. The bytes fields of m share memory that belongs to x.
func (f *Frame) Parse(x *array.Exec, m proto.Message) error {
	defer f.pieces.Free()
	// Values come last and are a multiple of 8 long, so aligning the end aligns them.
	padding := -f.pieces.Len() & 7
	b, err := x.Alloc(padding+f.pieces.Len(), 1)
	if err != nil {
		return err
	}
	f.pieces.CopyTo(b[padding:])
	budget := maxFields
	return parse(b[padding:], m.ProtoReflect(), &budget)
}

// parse is [proto.Unmarshal], except that it counts fields and does not copy those of bytes.
func parse(b []byte, m protoreflect.Message, budget *int) error {
	for len(b) > 0 {
		*budget--
		if *budget < 0 {
			return fmt.Errorf("a message has more than %d fields", maxFields)
		}
		number, kind, n := protowire.ConsumeField(b)
		if n < 0 {
			return errors.New("a message is not protobuf")
		}
		var err error
		if field := m.Descriptor().Fields().ByNumber(number); field != nil {
			err = parseField(b[:n:n], kind, m, field, budget)
		}
		if err != nil {
			return err
		}
		b = b[n:]
	}
	return nil
}

func parseField(b []byte, kind protowire.Type, m protoreflect.Message, field protoreflect.FieldDescriptor, budget *int) error {
	if kind != protowire.BytesType || field.Kind() != protoreflect.BytesKind && field.Kind() != protoreflect.MessageKind {
		return proto.UnmarshalOptions{Merge: true}.Unmarshal(b, m.Interface())
	}
	_, _, tag := protowire.ConsumeTag(b)
	content, _ := protowire.ConsumeBytes(b[tag:])
	switch {
	case field.Kind() == protoreflect.BytesKind: // the protocol repeats none
		m.Set(field, protoreflect.ValueOfBytes(content))
		return nil
	case field.IsList():
		return parse(content, m.Mutable(field).List().AppendMutable().Message(), budget)
	default:
		return parse(content, m.Mutable(field).Message(), budget)
	}
}

// codec is gRPC's own, with fewer passes over the bytes: it knows [Frame] and [Lent], and clears no memory.
type codec struct{ encoding.CodecV2 }

func newCodec() codec { return codec{encoding.GetCodecV2(grpcproto.Name)} }

func (c codec) Marshal(v any) (mem.BufferSlice, error) {
	switch v := v.(type) {
	case Lent:
		return v.marshal(v.Message.ProtoReflect())
	case proto.Message:
		b, err := proto.MarshalOptions{}.MarshalAppend(pool.Get(proto.Size(v))[:0], v)
		return mem.BufferSlice{mem.NewBuffer(&b, recycler{})}, err
	default:
		return c.CodecV2.Marshal(v)
	}
}

func (c codec) Unmarshal(data mem.BufferSlice, v any) error {
	f, ok := v.(*Frame)
	if !ok {
		return c.CodecV2.Unmarshal(data, v)
	}
	data.Ref()
	f.pieces = data
	return nil
}

// recycler is package pool as a [mem.BufferPool].
type recycler struct{}

func (recycler) Get(n int) *[]byte {
	b := pool.Get(n)
	return &b
}

func (recycler) Put(b *[]byte) { pool.Put(*b) }
