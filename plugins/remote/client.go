package remote

import (
	"errors"
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/plugins/internal/arrowipc"
	"github.com/vortex/vortex/plugins/internal/foreign"
	"github.com/vortex/vortex/plugins/remote/internal/pb"
	"github.com/vortex/vortex/plugins/remote/internal/transport"
	"github.com/vortex/vortex/registry"
)

// client makes the protocol's calls to a program. It trusts no reply.
type client struct {
	path        string
	description *pb.Description
	open        openFunc
	knownTypes  typeCache
}

// plugin returns all that the program offers.
func (c *client) plugin(readBack bool) registry.Plugin {
	p := foreign.Plugin(c.path, encodingsOf(c.description), c, readBack)
	p.Portable = c.description.GetPortable()
	c.addTypes(&p)
	c.addFunctions(&p)
	c.addFormats(&p)
	return p
}

func (c *client) style() arrowipc.Style {
	return arrowipc.Style{PlainStrings: c.description.GetPlainStrings()}
}

func (c *client) badReply(method string, err error) error {
	return foreign.BadReply(c.path, method, err)
}

// call runs an exchange. One that dies with its program is tried once more, as no call depends on an earlier one.
func (c *client) call(x *array.Exec, method string, run func(exchange) error) (err error) {
	for range 2 {
		var e exchange
		if e, err = c.open(x, method); err == nil {
			err = run(e)
			e.end()
		}
		if _, died := errors.AsType[death](err); !died {
			break
		}
	}
	return err
}

// once makes a call of one request and one reply.
func (c *client) once(x *array.Exec, method string, request any, reply proto.Message) error {
	return c.call(x, method, func(e exchange) error { return e.ask(x, request, reply) })
}

// withValues is once for a request that holds values.
func (c *client) withValues(x *array.Exec, method string, a array.Array, request func(values []byte) proto.Message, reply proto.Message) error {
	scratch := x.Fork()
	defer scratch.Release()
	values, err := c.style().WriteValues(scratch, a)
	if err != nil {
		return err
	}
	return c.once(x, method, transport.Lent{Message: request(values), Owner: scratch}, reply)
}

// values reads a reply that should hold n values of dt.
func (c *client) values(x *array.Exec, method string, stream []byte, dt dtype.DType, n int) (array.Array, error) {
	a, err := arrowipc.ReadValues(x, stream, dt)
	if err == nil && a.Len() != n {
		err = fmt.Errorf("%d values where %d are expected", a.Len(), n)
	}
	return a, c.badReply(method, err)
}

// readValues reads values of whatever type their stream gives.
func readValues(x *array.Exec, r *registry.Registry, stream []byte) (array.Array, error) {
	dt, err := arrowipc.ReadType(r, stream)
	if err != nil {
		return nil, err
	}
	return arrowipc.ReadValues(x, stream, dt)
}
