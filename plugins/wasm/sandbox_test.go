package wasm

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/plugins/internal/trial"
	"github.com/vortex/vortex/plugins/wasm/internal/abi"
	"github.com/vortex/vortex/plugins/wasm/internal/meter"
)

func run(ctx context.Context, s *Sandbox, m testModule) (uint64, error) {
	f, err := fileWith(ctx, s, m.assemble())
	if err != nil {
		return 0, err
	}
	return f.decode(ctx)
}

func TestModulesThatNeverEndAreStopped(t *testing.T) {
	const fill, getRandom = "\xfc\x0b\x00", "\x10\x03" + drop
	for name, m := range map[string]testModule{
		"a loop":             {decode: forever("")},
		"a loop at start":    {start: forever("")},
		"calls with no loop": {decode: i32(60) + callItself},
		"filling memory":     {pages: 200, decode: forever(i32(0) + i32(0) + i32(200<<16) + fill)},
		"calling the host":   {pages: 200, decode: forever(i32(0) + i32(200<<16) + getRandom)},
		"growing memory":     {decode: forever(i32(10) + "\x40\x00" + drop)},
	} {
		_, err := run(t.Context(), &Sandbox{Limits: Limits{MaxTime: 100 * time.Millisecond, MaxMemoryBytes: 16 << 20}}, m)
		require.ErrorIs(t, err, format.ErrLimit, name)
		assert.ErrorContains(t, err, "MaxTime", name)
	}
}

func TestModulesThatMisbehave(t *testing.T) {
	s := &Sandbox{Limits: Limits{MaxMemoryBytes: 4 << 20, MaxModuleBytes: 1 << 20, MaxTime: time.Minute}}
	asking := func(need []byte, n int32) testModule {
		m := testModule{payload: need}
		m.decode = times(n, m.sendPayload()+callChild+drop)
		return m
	}
	const growOrTrap = "\x40\x00\x41\x7f\x46\x04\x40\x00\x0b"
	for kind, modules := range map[error]map[string]testModule{
		format.ErrPlugin: {
			"unreachable":                   {decode: "\x00"},
			"out of bounds memory access":   {decode: i32(1<<20) + "\x28\x02\x00" + drop},
			"stack overflow":                {decode: i32(-1) + callItself},
			`imports "sock_accept"`:         {fourth: [2]string{"wasi_snapshot_preview1", "sock_accept"}},
			`imports "tick"`:                {fourth: [2]string{meter.TickModule, meter.TickName}},
			"signature mismatch":            {fourth: [2]string{abi.HostModule, "read"}},
			"is not valid":                  {decode: forever(i32(1<<30) + "\x24\x00")}, // it sets what will be the counter
			"spelled at length":             {decode: "\xfd\x8c\x00"},
			"the instruction 0xfc 0xf":      {decode: "\xfc\x0f\x00"},
			"outside its memory":            {decode: i32(8) + i32(-1) + callWrite},
			"past the end of a message":     {decode: i32(0) + i32(5000) + callRead},
			"a length passes the end":       replying("", ints(0, 1, 0, 1, 1<<40, 42, 0)),
			"a buffer is too short":         replying("", ints(0, 1000, 0, 1, 8, 42, 0)),
			"0 values where 1 are expected": replying("", ints(0, 0, 0, 1, 0, 0)),
			"non-nullable":                  replying("", ints(0, 1, 8, 0, 1, 8, 42, 0)),
			"8 bytes follow the message":    replying("", append(ints(0, 1, 0, 1, 8, 42, 0), ints(0)...)),
			"child 3 of 1":                  asking(ints(3, 16, 5, 0, 1, 16, 0, 1), 1),
			"rows 0 to 9 are out of order":  asking(ints(0, 16, 5, 0, 1, 16, 0, 9), 1),
			"asks for a child more than 3 ": asking(childZero, 1000),
			"no dtype has the number 99":    asking(ints(0, 16, 99, 0, 1, 16, 0, 1), 1),
		},
		format.ErrLimit: {
			"needs more than 4194304 bytes": {decode: forever(i32(10) + growOrTrap)},
			"starts with more than":         {pages: 65},
			"(MaxMemoryBytes)":              {decode: forever(i32(0) + i32(60_000) + callWrite)},
			"bytes of memory":               asking(ints(0, 16, 5, 0, 1<<30, 16, 0, 1<<30), 1),
			"(MaxModuleBytes)":              {payload: make([]byte, 1<<20)},
			"blocks times bytes":            {decode: strings.Repeat("\x02\x40\x0b", 20_000)},
			"loops in a function":           {decode: strings.Repeat("\x03\x40\x0b", 1001)},
			"524288 bytes in a function":    {decode: strings.Repeat("\x01", 600<<10)},
		},
	} {
		for says, m := range modules {
			_, err := run(t.Context(), s, m)
			assert.ErrorIs(t, err, kind, says)
			assert.ErrorContains(t, err, says)
		}
	}
	assert.EqualValues(t, 42, Must(run(t.Context(), s, replying("", oneValue))), "the host goes on")
	assert.Len(t, s.recent, mostCached)
}

func TestALoopingModuleNeitherStallsTheCollectorNorOutlastsItsContext(t *testing.T) {
	f := Must(fileWith(t.Context(), &Sandbox{Limits: Limits{MaxTime: time.Hour}}, testModule{decode: forever("")}.assemble()))
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		for allowanceOf(f).spend(0) == 0 {
			time.Sleep(time.Millisecond)
		}
		runtime.GC()
		cancel()
	}()
	_, err := f.decode(ctx)
	assert.ErrorIs(t, err, context.Canceled)
}

func TestTimeIsBoundedOverAFile(t *testing.T) {
	s, module := &Sandbox{Limits: Limits{MaxTime: 500 * time.Millisecond}}, replying(times(3_000_000, ""), oneValue).assemble()
	f := Must(fileWith(t.Context(), s, module))
	var err error
	nodes := 0
	for ; err == nil; nodes++ {
		_, err = f.decode(t.Context())
	}
	require.ErrorIs(t, err, format.ErrLimit)
	assert.Greater(t, nodes, 1, "one node alone is within the limit")
	assert.EqualValues(t, 42, Must(Must(fileWith(t.Context(), s, module)).decode(t.Context())), "another file has time of its own")
}

func TestAnInstanceServesOneFile(t *testing.T) {
	const value = payloadAt + 5*8
	increment := i32(value) + i32(value) + "\x28\x02\x00" + i32(1) + "\x6a\x36\x02\x00"
	s, module := new(Sandbox), replying(increment, oneValue).assemble()
	first, second := Must(fileWith(t.Context(), s, module)), Must(fileWith(t.Context(), s, module))
	require.Len(t, s.recent, 1, "it is compiled once")
	Must(first.decode(t.Context()))
	assert.EqualValues(t, 43, Must(second.decode(t.Context())))
}

func FuzzLoad(f *testing.F) {
	f.Add(xorModule())
	f.Add(replying(times(10, i32(3)+callItself), oneValue).assemble())
	f.Add(replying(i32(0)+i32(0)+i32(9)+"\xfc\x0b\x00", childZero).assemble())
	f.Fuzz(func(t *testing.T, module []byte) {
		s := &Sandbox{Limits: Limits{MaxTime: 50 * time.Millisecond, MaxMemoryBytes: 4 << 20}}
		loaded, err := fileWith(t.Context(), s, module)
		if err == nil {
			_, err = loaded.decode(t.Context())
		}
		if !errors.Is(err, format.ErrPlugin) {
			require.NoError(t, trial.Breach(err))
		}
		// Metering keeps a valid module valid.
		if parsed, err := meter.Parse(module); err == nil && validate(t.Context(), parsed.Plain()) == nil {
			require.NoError(t, validate(t.Context(), parsed.Metered()))
		}
	})
}
