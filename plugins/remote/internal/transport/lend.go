package transport

import (
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/vortex/vortex/format/array"
)

// Lent is a message whose large fields are sent from where they are. Pass it to SendMsg.
type Lent struct {
	Message proto.Message
	// Owner owns or holds the memory of the fields. gRPC writes them after SendMsg
	// has returned, and keeps Owner from being recycled until then.
	Owner *array.Exec
}

func (l Lent) marshal(m protoreflect.Message) (mem.BufferSlice, error) {
	const worthLending = 16 << 10
	var pieces mem.BufferSlice
	delimited := func(field protoreflect.FieldDescriptor, content ...mem.Buffer) {
		tag := protowire.AppendTag(nil, field.Number(), protowire.BytesType)
		pieces = append(pieces, mem.SliceBuffer(protowire.AppendVarint(tag, uint64(mem.BufferSlice(content).Len()))))
		pieces = append(pieces, content...)
	}
	small, fields := m.New(), m.Descriptor().Fields()
	for i := range fields.Len() {
		switch field := fields.Get(i); {
		case !m.Has(field):
		case field.Kind() == protoreflect.BytesKind && len(m.Get(field).Bytes()) >= worthLending:
			delimited(field, l.lend(m.Get(field).Bytes()))
		case field.Kind() == protoreflect.MessageKind:
			for _, inner := range messagesIn(m, field) {
				content, err := l.marshal(inner)
				if err != nil {
					return nil, err
				}
				delimited(field, content...)
			}
		default:
			small.Set(field, m.Get(field))
		}
	}
	head, err := proto.Marshal(small.Interface())
	return append(mem.BufferSlice{mem.SliceBuffer(head)}, pieces...), err
}

func messagesIn(m protoreflect.Message, field protoreflect.FieldDescriptor) (all []protoreflect.Message) {
	if !field.IsList() {
		return append(all, m.Get(field).Message())
	}
	for list, i := m.Get(field).List(), 0; i < list.Len(); i++ {
		all = append(all, list.Get(i).Message())
	}
	return all
}

func (l Lent) lend(b []byte) mem.Buffer {
	holder := l.Owner.Fork()
	holder.Hold(l.Owner)
	return mem.NewBuffer(&b, loan{holder: holder})
}

// loan is the [mem.BufferPool] of one lent field.
type loan struct {
	mem.NopBufferPool
	holder *array.Exec
}

func (l loan) Put(*[]byte) { l.holder.Release() }
