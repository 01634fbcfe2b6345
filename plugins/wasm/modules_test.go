package wasm

import (
	"cmp"
	"context"
	"encoding/binary"
	"os"
	"slices"
	"strings"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/format/wire"
	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/plugins/internal/foreign"
	"github.com/vortex/vortex/plugins/wasm/internal/abi"
	"github.com/vortex/vortex/registry"
)

// This file assembles modules that describe themselves well, and then decode as a test says.

func unsigned(n int) string { return string(binary.AppendUvarint(nil, uint64(n))) }

func sized(content string) string { return unsigned(len(content)) + content }

func vector(items ...string) string { return unsigned(len(items)) + strings.Join(items, "") }

// i32 is the instruction i32.const.
func i32(n int32) string {
	code := []byte{0x41}
	for ; n < -64 || n >= 64; n >>= 7 {
		code = append(code, byte(n)|0x80)
	}
	return string(append(code, byte(n)&0x7f))
}

const (
	callRead, callWrite, callChild = "\x10\x00", "\x10\x01", "\x10\x02"
	// callItself calls a function that calls itself twice, as deep as its argument says.
	callItself = "\x10\x05"
	drop       = "\x1a"
	// payloadAt is where a module's payload lies in its memory.
	payloadAt = 1024
	testID    = "test.hostile"
)

func forever(code string) string { return "\x03\x40" + code + "\x0c\x00\x0b" }

// times runs code n times, counting in local 0.
func times(n int32, code string) string {
	return i32(n) + "\x21\x00\x03\x40" + code + "\x20\x00" + i32(1) + "\x6b\x22\x00\x0d\x00\x0b"
}

type testModule struct {
	// decode is the code for any request but the first.
	decode  string
	payload []byte
	// fourth is an import of the type (i32, i32) -> i32, after the three of the ABI.
	fourth [2]string
	start  string
	pages  int
}

func (m testModule) sendPayload() string {
	return i32(payloadAt) + i32(int32(len(m.payload))) + callWrite
}

func (m testModule) assemble() []byte {
	var w abi.Writer
	w.Int(0)
	w.Description(&foreign.Description{Name: "hostile", Reads: []format.WireID{testID}})
	description := string(slices.Concat(w.Pieces()...))
	const describes = "\x28\x02\x00\x45\x04\x40" // if the word at an address is zero
	entry := i32(0) + i32(8) + callRead + i32(0) + describes + i32(16) + i32(int32(len(description))) + callWrite + "\x0f\x0b" + m.decode
	less := "\x20\x00" + i32(1) + "\x6b" + callItself
	function := func(code string) string { return sized("\x00" + code + "\x0b") }
	imported := func(module, name string, typeIndex int) string {
		return sized(module) + sized(name) + "\x00" + unsigned(typeIndex)
	}
	fourth := cmp.Or(m.fourth, [2]string{"wasi_snapshot_preview1", "random_get"})
	module := "\x00asm\x01\x00\x00\x00"
	for _, section := range []string{
		"\x01" + vector("\x60\x02\x7f\x7f\x00", "\x60\x00\x01\x7f", "\x60\x01\x7f\x00", "\x60\x02\x7f\x7f\x01\x7f", "\x60\x00\x00"),
		"\x02" + vector(imported(abi.HostModule, "read", 0), imported(abi.HostModule, "write", 0), imported(abi.HostModule, "child", 1),
			imported(fourth[0], fourth[1], 3)),
		"\x03" + vector("\x02", "\x02", "\x04"),
		"\x05" + vector("\x00"+unsigned(cmp.Or(m.pages, 1))),
		"\x07" + vector(sized("memory")+"\x02\x00", sized(abi.Entry)+"\x00\x04"),
		"\x08\x06",
		"\x0a" + vector(function(entry), function("\x20\x00\x04\x40"+less+less+"\x0b"), function(m.start)),
		"\x0b" + vector("\x00"+i32(16)+"\x0b"+sized(description), "\x00"+i32(payloadAt)+"\x0b"+sized(string(m.payload))),
	} {
		module += section[:1] + sized(section[1:])
	}
	return []byte(module)
}

// ints returns numbers as the ABI has them.
func ints(numbers ...int) (message []byte) {
	for _, n := range numbers {
		message = binary.LittleEndian.AppendUint64(message, uint64(n))
	}
	return message
}

// oneValue is the reply of one u64, and childZero a request for the first child as such.
var (
	oneValue  = ints(0, 1, 0, 1, 8, 42, 0)
	childZero = ints(0, 16, 5, 0, 1, 16, 0, 1)
)

// replying returns a module that runs some code, and then sends a reply.
func replying(code string, reply []byte) testModule {
	m := testModule{payload: reply}
	m.decode = code + m.sendPayload()
	return m
}

// file is the plugins of one file.
type file struct{ *registry.Registry }

func fileWith(ctx context.Context, s *Sandbox, module []byte) (*file, error) {
	p, err := s.Load(ctx, module)
	if err != nil {
		return nil, err
	}
	r := plugins.Default()
	return &file{r}, r.Replace(p)
}

// decode returns the one u64 of a node that has one child.
func (f *file) decode(ctx context.Context) (uint64, error) {
	x := array.NewExec(ctx, format.Limits{})
	child := &wire.Tree{ID: "vortex.constant", Buffers: []wire.Buffer{{Bytes: wire.EncodeScalar(scalar.Of[uint64](7))}}}
	a, err := wire.Read(x, f, &wire.Tree{ID: testID, Children: []*wire.Tree{child}}, dtype.U64.DType(), 1)
	if err != nil {
		return 0, err
	}
	v, err := array.ScalarAt(x, a, 0)
	return v.Bits(), err
}

func xorModule() []byte { return Must(os.ReadFile("../../examples/wasm/xor.wasm")) }
