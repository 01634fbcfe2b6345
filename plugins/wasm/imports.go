package wasm

import (
	"context"
	"encoding/binary"
	"math/rand/v2"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/vortex/vortex/plugins/wasm/internal/abi"
	"github.com/vortex/vortex/plugins/wasm/internal/meter"
)

// offer is a function that a module may import. Its types are spelled i for i32 and I for i64.
type offer struct {
	params, results string
	run             func(c *call, guest api.Module, stack []uint64)
}

// offers is everything that a module can reach, by the module and the name that it imports.
var offers map[string]map[string]offer

// The table leads back to itself, since a child may be in another module.
func init() {
	offers = map[string]map[string]offer{
		abi.HostModule:   {"read": {"ii", "", (*call).read}, "write": {"ii", "", (*call).write}, "child": {"", "i", (*call).child}},
		meter.TickModule: {meter.TickName: {"", "", func(*call, api.Module, []uint64) {}}},
		// Go's runtime and library import these. None reaches the host's system, and each gives the same on every run.
		"wasi_snapshot_preview1": {
			"proc_exit":         {"i", "", func(*call, api.Module, []uint64) { panic("it exited") }},
			"sched_yield":       answering("", succeeds),
			"args_get":          answering("ii", succeeds),
			"environ_get":       answering("ii", succeeds),
			"args_sizes_get":    zeroing("ii", 0, 1),
			"environ_sizes_get": zeroing("ii", 0, 1),
			"poll_oneoff":       zeroing("iiii", 3),
			"clock_time_get":    {"iIi", "i", (*call).tellTime},
			"random_get":        {"ii", "i", (*call).fillRandom},
			"fd_write":          {"iiii", "i", (*call).print},

			"fd_close": answering("i", noSuchFile), "fd_read": answering("iiii", noSuchFile), "fd_seek": answering("iIii", noSuchFile),
			"fd_pread": answering("iiiIi", noSuchFile), "fd_readdir": answering("iiiIi", noSuchFile),
			"fd_fdstat_get": answering("ii", noSuchFile), "fd_fdstat_set_flags": answering("ii", noSuchFile),
			"fd_filestat_get": answering("ii", noSuchFile), "fd_prestat_get": answering("ii", noSuchFile),
			"fd_prestat_dir_name": answering("iii", noSuchFile), "path_filestat_get": answering("iiiii", noSuchFile),
			"path_open": answering("iiiiiIIii", noSuchFile),
		},
	}
}

// The error numbers of WASI.
const (
	succeeds   = 0
	noSuchFile = 8
)

func answering(params string, errno uint64) offer {
	return offer{params, "i", func(_ *call, _ api.Module, stack []uint64) { stack[0] = errno }}
}

// zeroing returns a function that sets to zero the counts that some of its arguments point to.
func zeroing(params string, pointers ...int) offer {
	return offer{params, "i", func(c *call, guest api.Module, stack []uint64) {
		for _, i := range pointers {
			clear(c.bytes(guest, stack[i], 4))
		}
		stack[0] = succeeds
	}}
}

func (c *call) tellTime(guest api.Module, stack []uint64) {
	c.instance.clock += uint64(time.Millisecond)
	binary.LittleEndian.PutUint64(c.bytes(guest, stack[2], 8), c.instance.clock)
	stack[0] = succeeds
}

func (c *call) fillRandom(guest api.Module, stack []uint64) {
	_, _ = rand.NewChaCha8([32]byte{}).Read(c.bytes(guest, stack[0], stack[1])) // it never fails
	stack[0] = succeeds
}

// print takes the first buffer of a write. The first lines that a call prints go into its error, should it trap.
func (c *call) print(guest api.Module, stack []uint64) {
	const kept = 300
	var text []byte
	if uint32(stack[2]) > 0 {
		first := c.bytes(guest, stack[1], 8)
		text = c.bytes(guest, uint64(binary.LittleEndian.Uint32(first)), uint64(binary.LittleEndian.Uint32(first[4:])))
	}
	c.lastWords = append(c.lastWords, text[:min(len(text), kept-len(c.lastWords))]...)
	binary.LittleEndian.PutUint32(c.bytes(guest, stack[3], 4), uint32(len(text)))
	stack[0] = succeeds
}

func valueTypes(spelled string) (types []api.ValueType) {
	for _, letter := range spelled {
		types = append(types, map[rune]api.ValueType{'i': api.ValueTypeI32, 'I': api.ValueTypeI64}[letter])
	}
	return types
}

func offerTo(ctx context.Context, r wazero.Runtime) error {
	for name, functions := range offers {
		host := r.NewHostModuleBuilder(name)
		for name, f := range functions {
			run := func(ctx context.Context, guest api.Module, stack []uint64) {
				c := ctx.Value(callKey{}).(*call)
				c.tick()
				f.run(c, guest, stack)
			}
			host.NewFunctionBuilder().WithGoModuleFunction(api.GoModuleFunc(run), valueTypes(f.params), valueTypes(f.results)).Export(name)
		}
		if _, err := host.Instantiate(ctx); err != nil {
			return err
		}
	}
	return nil
}
