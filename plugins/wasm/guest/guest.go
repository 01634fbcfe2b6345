//go:build wasip1

package guest

import (
	"cmp"
	"context"
	"errors"
	"unsafe"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/internal/support/safely"
	"github.com/vortex/vortex/plugins/encoding/canonical"
	"github.com/vortex/vortex/plugins/exttype/temporal"
	"github.com/vortex/vortex/plugins/exttype/uuid"
	"github.com/vortex/vortex/plugins/internal/foreign"
	"github.com/vortex/vortex/plugins/wasm/internal/abi"
	"github.com/vortex/vortex/registry"
)

var (
	server   *foreign.Server
	serveErr = errors.New("no init function has called guest.Serve")
)

// Serve makes the module offer the encodings of p. Call it from an init function, as main is never run.
// Of the built-in plugins it has the canonical arrays, dates, times and UUIDs; with adds any others that p needs.
func Serve(p registry.Plugin, with ...registry.Plugin) {
	r, err := registry.New(canonical.Plugin(), temporal.Plugin(), uuid.Plugin())
	if err == nil {
		err = r.Replace(with...)
	}
	if err == nil {
		server, err = foreign.NewServer(r, p)
	}
	serveErr = err
}

//go:wasmimport vortex_v1 read
func hostRead(dst *byte, n uint32)

//go:wasmimport vortex_v1 write
func hostWrite(src *byte, n uint32)

//go:wasmimport vortex_v1 child
func hostChild() uint32

//go:wasmexport vortex_call_v1
func call(size uint32) {
	// Go ends the module if it runs out of memory, so work that would is refused first.
	const limit = 96 << 20
	x := array.NewExec(context.Background(), format.Limits{MaxBatchBytes: limit, MaxInflatedBytes: limit})
	defer x.Release()
	var reply abi.Writer
	reply.Int(0)
	if err := safely.Do(func() error { return answer(x, size, &reply) }); err != nil {
		reply.Failure(err)
	}
	send(&reply)
}

func receive(x *array.Exec, size uint32) (*abi.Reader, error) {
	message, err := x.Alloc(int(size), 1)
	if err == nil {
		hostRead(&message[0], size)
	}
	return abi.NewReader(message), err
}

func send(w *abi.Writer) {
	for _, piece := range w.Pieces() {
		hostWrite(unsafe.SliceData(piece), uint32(len(piece)))
	}
}

func answer(x *array.Exec, size uint32, reply *abi.Writer) error {
	request, err := receive(x, size)
	if err := cmp.Or(serveErr, err); err != nil {
		return err
	}
	operation := request.Int()
	switch operation {
	case abi.Describe:
		reply.Description(&server.Description)
		return nil
	case abi.Decode:
		return decode(x, request, reply)
	}
	in := request.Input(x, server.Registry)
	if err := request.End(); err != nil {
		return err
	}
	if operation == abi.Estimate {
		estimate, err := server.Estimate(x, in)
		reply.Int(estimate)
		return err
	}
	parts, err := server.Encode(x, in)
	if err != nil {
		return err
	}
	return reply.Parts(x, parts)
}

func decode(x *array.Exec, request *abi.Reader, reply *abi.Writer) error {
	stored := request.Stored(x, server.Registry)
	if err := request.End(); err != nil {
		return err
	}
	stored.Child = askHost
	values, err := server.Decode(x, stored)
	if err != nil {
		return err
	}
	return reply.Values(x, values)
}

func askHost(x *array.Exec, need foreign.Need) (array.Array, error) {
	var request abi.Writer
	request.Need(need)
	send(&request)
	size := hostChild()
	if size == 0 {
		return nil, format.Corruptf("the host cannot give child %d", need.Index)
	}
	answer, err := receive(x, size)
	if err != nil {
		return nil, err
	}
	values := answer.Values(x, need.DType)
	return values, answer.End()
}
