package wasm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tetratelabs/wazero/api"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/internal/support/safely"
	"github.com/vortex/vortex/plugins/internal/foreign"
	"github.com/vortex/vortex/plugins/wasm/internal/abi"
)

// call is one run of a module's entry. The functions that the module imports find it in their context.
type call struct {
	module    *module
	instance  *instance
	allowance *allowance
	x         *array.Exec
	// stored is nil unless the call decodes.
	stored *foreign.Stored
	asks   foreign.Asks

	// unread is the rest of the request, or of the last child, whose memory is that of childMemory.
	unread      [][]byte
	childMemory *array.Exec
	written     []byte
	lastWords   []byte

	// counted is the moment up to which the running time has been spent.
	counted time.Time
	// err, once set, is the outcome, whatever the module goes on to do.
	err error
}

type callKey struct{}

// call sends a request on behalf of a file, and returns the reply after its status. That belongs to x.
func (m *module) call(x *array.Exec, file any, request *abi.Writer, stored *foreign.Stored) (*abi.Reader, error) {
	c := &call{module: m, allowance: allowanceOf(file), x: x, stored: stored, asks: foreign.Asks{}, unread: request.Pieces(), childMemory: x.Fork()}
	defer func() { c.childMemory.Release() }()
	size := lengthOf(c.unread)
	if size > m.limits.MaxMemoryBytes {
		return nil, c.outOfMemory()
	}
	c.allowance.spend(-earnedPerCall - time.Duration(size)*earnedPerByte)
	trap := c.run(size)
	c.count()
	if trap != nil {
		c.instance.close()
		return nil, c.explain(trap)
	}
	m.idle.keep(c.instance)
	if c.err != nil {
		return nil, c.err
	}
	reply := abi.NewReader(c.written)
	if err := reply.Status(m.name); err != nil {
		return nil, err
	}
	c.allowance.spend(-time.Duration(len(c.written)) * earnedPerByte)
	return reply, nil
}

func lengthOf(pieces [][]byte) (n int) {
	for _, piece := range pieces {
		n += len(piece)
	}
	return n
}

func (c *call) run(size int) error {
	ctx := context.WithValue(context.Background(), callKey{}, c)
	c.counted, c.instance = time.Now(), c.module.idle.take(c.allowance)
	if c.instance == nil {
		c.instance = &instance{memory: linearMemory{allowance: c.allowance, limit: c.module.limits.MaxMemoryBytes}}
		if err := c.instance.start(ctx, c.module); err != nil {
			return err
		}
	}
	c.instance.memory.refused = false
	_, err := c.instance.entry.Call(ctx, uint64(size))
	return err
}

func (c *call) outOfMemory() error {
	return format.Limitf("%s needs more than %d bytes of memory (MaxMemoryBytes)", c.module.name, c.module.limits.MaxMemoryBytes)
}

// explain says why a module did not return.
func (c *call) explain(trap error) error {
	switch {
	case c.err != nil:
		return c.err
	case c.instance.memory.refused:
		return c.outOfMemory()
	}
	reason, _, _ := strings.Cut(trap.Error(), "\n") // a stack of numbers follows
	reason = fmt.Sprintf("%.200s", printable(reason))
	if len(c.lastWords) > 0 {
		reason += fmt.Sprintf("; it printed %q", c.lastWords)
	}
	return foreign.Failure(c.module.name, errors.New(reason))
}

// stop ends the call from within an imported function. The runtime recovers the panic.
func (c *call) stop(err error) {
	c.err = cmp.Or(c.err, err)
	panic(err)
}

func (c *call) misbehaves(how string) { c.stop(foreign.Failure(c.module.name, errors.New(how))) }

// count spends the time since it was last counted, and returns how far the file is overdrawn.
// No module runs for a second between two counts, so a longer gap is a suspended process.
func (c *call) count() time.Duration {
	since := c.counted
	c.counted = time.Now()
	return c.allowance.spend(min(c.counted.Sub(since), time.Second))
}

// tick stops a module that has been cancelled or is out of time. Every imported function starts with it.
func (c *call) tick() {
	if err := c.x.Context().Err(); err != nil {
		c.stop(err)
	}
	if limit := c.module.limits.MaxTime; c.count() > limit {
		c.stop(format.Limitf("%s has run %s longer than its data allows (MaxTime)", c.module.name, limit))
	}
}

// bytes returns a view of the module's memory.
func (c *call) bytes(guest api.Module, address, n uint64) []byte {
	view, ok := guest.Memory().Read(uint32(address), uint32(n))
	if !ok {
		c.misbehaves("names bytes outside its memory")
	}
	return view
}

func (c *call) read(guest api.Module, args []uint64) {
	for dst := c.bytes(guest, args[0], args[1]); len(dst) > 0; {
		if len(c.unread) == 0 {
			c.misbehaves("reads past the end of a message")
		}
		n := copy(dst, c.unread[0])
		dst, c.unread[0] = dst[n:], c.unread[0][n:]
		if len(c.unread[0]) == 0 {
			c.unread = c.unread[1:]
		}
	}
}

func (c *call) write(guest api.Module, args []uint64) {
	src := c.bytes(guest, args[0], args[1])
	if len(c.written) > c.module.limits.MaxMemoryBytes-len(src) {
		c.stop(c.outOfMemory())
	}
	if len(src) > cap(c.written)-len(c.written) {
		const spare = 256 // for the numbers that follow a large buffer
		larger, err := c.x.Alloc(len(src)+2*len(c.written)+spare, 1)
		if err != nil {
			c.stop(err)
		}
		n := copy(larger, c.written)
		c.x.Free(c.written[:cap(c.written)])
		c.written = larger[:n]
	}
	c.written = append(c.written, src...)
}

// child takes what has been written as a request for a child, and gives the size of its values, or zero after a failure.
func (c *call) child(_ api.Module, results []uint64) {
	if c.stored == nil || c.err != nil {
		c.misbehaves("asks for a child where there is none to give")
	}
	c.childMemory.Release()
	c.childMemory = c.x.Fork()
	var answer abi.Writer
	// A panic in another plugin would otherwise be taken for a trap.
	c.err = safely.Do(func() error { return c.supply(&answer) })
	c.written, c.unread = c.written[:0], answer.Pieces()
	size := lengthOf(c.unread)
	if size > c.module.limits.MaxMemoryBytes {
		c.err = c.outOfMemory()
	}
	if c.err != nil {
		c.unread, size = nil, 0
	}
	c.allowance.spend(time.Duration(size) * chargedPerByte)
	c.counted, results[0] = time.Now(), uint64(size)
}

func (c *call) supply(answer *abi.Writer) error {
	request := abi.NewReader(c.written)
	need := request.Need(c.childMemory, c.stored.Registry)
	if err := cmp.Or(request.End(), c.asks.Add(c.stored, need)); err != nil {
		return foreign.BadReply(c.module.name, "Decode", err)
	}
	if need.Rows.Len() > c.module.limits.MaxMemoryBytes/max(1, need.DType.Width()) {
		return c.outOfMemory()
	}
	child, err := c.stored.Child(c.childMemory, need)
	if err != nil {
		return err
	}
	return answer.Values(c.childMemory, child)
}
