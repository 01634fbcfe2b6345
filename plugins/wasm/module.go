package wasm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/support/safely"
	"github.com/vortex/vortex/plugins/internal/foreign"
	"github.com/vortex/vortex/plugins/wasm/internal/abi"
	"github.com/vortex/vortex/plugins/wasm/internal/meter"
	"github.com/vortex/vortex/registry"
)

// module is compiled code, with a runtime of its own. The garbage collector frees both.
type module struct {
	name        string
	binary      []byte
	limits      Limits
	runtime     wazero.Runtime
	compiled    wazero.CompiledModule
	description *foreign.Description
	idle        idleInstances
}

func load(name string, binary []byte, limits Limits) (*module, error) {
	m := &module{name: name, binary: binary, limits: limits}
	patience := time.Duration(float64(limits.MaxCompileTime) * (1 + float64(len(binary))/(1<<20)))
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	// The compiler looks at its context only between functions, so it is not waited for.
	outcome := make(chan error, 1)
	go func() { outcome <- safely.Do(func() error { return m.compile(ctx) }) }()
	var err error
	select {
	case err = <-outcome:
	case <-ctx.Done():
		err = ctx.Err()
	}
	switch {
	case err == nil:
		return m, m.describe()
	case ctx.Err() != nil:
		return nil, format.Limitf("%s takes more than %s to compile (MaxCompileTime)", name, patience.Round(time.Millisecond))
	case errors.Is(err, format.ErrLimit):
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return nil, foreign.Failure(name, fmt.Errorf("%.500s", printable(err.Error())))
}

// printable quotes text from a module if it could upset a terminal.
func printable(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) || r == utf8.RuneError }) {
		return strconv.Quote(text)
	}
	return text
}

func (m *module) compile(ctx context.Context) error {
	parsed, err := meter.Parse(m.binary)
	if err != nil {
		return err
	}
	for _, wanted := range parsed.Imports {
		if _, offered := offers[wanted.Module][wanted.Name]; !offered || wanted.Module == meter.TickModule {
			return fmt.Errorf("imports %.80q from %.80q, which is not offered", wanted.Name, wanted.Module)
		}
	}
	if parsed.MemoryBytes > uint64(m.limits.MaxMemoryBytes) {
		return format.Limitf("it starts with more than %d bytes of memory (MaxMemoryBytes)", m.limits.MaxMemoryBytes)
	}
	if err := validate(ctx, parsed.Plain()); err != nil {
		return err
	}
	m.runtime = wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfig().WithDebugInfoEnabled(false))
	if err := offerTo(ctx, m.runtime); err != nil {
		return err
	}
	// One worker would not look at the context at all.
	m.compiled, err = m.runtime.CompileModule(experimental.WithCompilationWorkers(ctx, max(2, runtime.GOMAXPROCS(0))), parsed.Metered())
	return err
}

// validate has a module checked as it came, by the interpreter, which does little else with it.
func validate(ctx context.Context, binary []byte) error {
	checker := wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfigInterpreter())
	defer checker.Close(ctx) //nolint:errcheck // nothing has run
	valid, err := checker.CompileModule(ctx, binary)
	if err != nil {
		return fmt.Errorf("is not valid: %w", err)
	}
	entry := valid.ExportedFunctions()[abi.Entry]
	if entry == nil || !slices.Equal(entry.ParamTypes(), valueTypes("i")) || len(entry.ResultTypes()) > 0 || valid.ExportedMemories()["memory"] == nil {
		return fmt.Errorf("does not export memory and %s(i32), as version 1 of the ABI needs", abi.Entry)
	}
	return nil
}

func (m *module) describe() error {
	var request abi.Writer
	request.Int(abi.Describe)
	const maxDescription = 1 << 20
	x := array.NewExec(context.Background(), format.Limits{MaxBatchBytes: maxDescription})
	reply, err := m.call(x, nil, &request, nil)
	if err != nil {
		return err
	}
	m.description = reply.Description()
	return foreign.BadReply(m.name, "Describe", cmp.Or(reply.End(), m.description.Check()))
}

// offer makes a call whose request is the input of a scheme.
func (m *module) offer(x *array.Exec, operation int, in *foreign.Input) (*abi.Reader, error) {
	scratch := x.Fork()
	defer scratch.Release()
	var request abi.Writer
	request.Int(operation)
	if err := request.Input(scratch, in); err != nil {
		return nil, err
	}
	return m.call(x, in.Target, &request, nil)
}

func (m *module) Estimate(x *array.Exec, in *foreign.Input) (int, error) {
	reply, err := m.offer(x, abi.Estimate, in)
	if err != nil {
		return registry.Skip, err
	}
	size := max(registry.Sample, min(reply.Signed(), math.MaxInt/4))
	return int(size), foreign.BadReply(m.name, "Estimate", reply.End())
}

func (m *module) Encode(x *array.Exec, in *foreign.Input) (*wire.Parts, error) {
	reply, err := m.offer(x, abi.Encode, in)
	if err != nil {
		return nil, err
	}
	parts := reply.Parts(x, in.Target.Registry())
	return parts, foreign.BadReply(m.name, "Encode", reply.End())
}

func (m *module) Decode(x *array.Exec, s *foreign.Stored) (array.Array, error) {
	if s.Rows.Len() > m.limits.MaxMemoryBytes {
		return nil, format.Limitf("%d rows are too many for the memory of %s (MaxMemoryBytes)", s.Rows.Len(), m.name)
	}
	var request abi.Writer
	request.Int(abi.Decode)
	request.Stored(s)
	reply, err := m.call(x, s.File, &request, s)
	if err != nil {
		return nil, err
	}
	values := reply.Values(x, s.DType)
	return values, foreign.BadReply(m.name, "Decode", reply.End())
}
