//go:build unix

package remote

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/registry"
	"github.com/vortex/vortex/writer"
)

const (
	chunkRows = 8192
	// poison is the first value of the chunk at which the faulty program fails, well into the column.
	poison = 5 * chunkRows
)

// serveFaulty is the idle plugin, except for what it does on meeting the poisoned chunk.
func serveFaulty(args []string) {
	fmt.Fprintln(os.Stderr, "first words")
	Serve(idlePlugin(func(x *array.Exec, data []byte) ([]byte, error) {
		if kernel.Cast[uint64](data)[0] != poison {
			return data, nil
		}
		fmt.Fprintln(os.Stderr, "last words")
		switch args[0] {
		case "killed":
			return nil, syscall.Kill(os.Getpid(), syscall.SIGKILL)
		case "stopped":
			_ = syscall.Kill(os.Getpid(), syscall.SIGSTOP)
			time.Sleep(time.Hour)
		case "exits once":
			if os.Mkdir(args[1]+"/exited", 0o700) == nil {
				os.Exit(7)
			}
		case "exits":
			os.Exit(7)
		case "panics":
			panic("out of ideas")
		case "lies":
			data = slices.Clone(data)
			data[8]++
		case "babbles":
			babble()
			time.Sleep(time.Hour)
		case "waits": // until the call is cancelled, and leaves a file at each end of that
			_ = os.WriteFile(args[1]+"/waiting", nil, 0o600)
			<-x.Context().Done()
			return nil, os.WriteFile(args[1]+"/cancelled", nil, 0o600)
		}
		return data, nil
	}))
}

// babble writes rubbish into this process's connection to the host.
func babble() {
	for fd := 3; fd < 64; fd++ {
		name, _ := syscall.Getsockname(fd)
		if at, ok := name.(*syscall.SockaddrUnix); ok && filepath.Dir(at.Name) == os.Getenv("PLUGIN_UNIX_SOCKET_DIR") {
			_, _ = syscall.Write(fd, slices.Repeat([]byte{0xff}, 1000)) // the listener takes none
		}
	}
}

func counting(tb testing.TB, n int) array.Array {
	values := make([]uint64, n)
	for i := range values {
		values[i] = uint64(i)
	}
	table, err := array.Table(array.Child{Name: "n", Array: array.FromSlice(values)})
	require.NoError(tb, err)
	return table
}

func idleOptions(r *registry.Registry) []writer.Option {
	return []writer.Option{writer.Registry(r), writer.Editions("idle"), writer.Scheme("n", "idle"), writer.ChunkBytes(8 * chunkRows)}
}

func poisonedFile(t *testing.T) []byte {
	return testkit.Write(t, counting(t, 10*chunkRows), idleOptions(registryOf(t, idlePlugin(leaveAlone)))...)
}

var faults = map[string][]string{
	"killed":  {"signal: killed", "last words"},
	"stopped": {"did not answer", "within 1s", "first words"},
	"exits":   {"exit status 7", "last words"},
	"panics":  {"out of ideas"},
	"babbles": {"lost its connection", "last words"},
}

func requireFailure(t *testing.T, err error, p *Program, says ...string) {
	t.Helper()
	require.ErrorIs(t, err, format.ErrPlugin)
	for _, text := range append(says, p.path) {
		assert.ErrorContains(t, err, text)
	}
}

func startFaulty(t *testing.T, fault string, opts ...Option) *Program {
	p := startProgram(t, []string{"faulty", fault}, opts...)
	if fault == "stopped" {
		p.callTimeout = time.Second // only now, so that it does not cut the start short
	}
	return p
}

// callsAtOnce keeps rubbish from landing within the reply to another call, where it would be another fault.
func callsAtOnce(fault string) int {
	if fault == "babbles" {
		return 1
	}
	return 3
}

func TestFaultsInMidScan(t *testing.T) {
	t.Parallel()
	for fault, says := range faults {
		t.Run(fault, func(t *testing.T) {
			t.Parallel()
			p := startFaulty(t, fault)
			file := testkit.Open(t, poisonedFile(t), reader.Registry(registryOf(t, p.Plugin())))
			_, err := file.ReadAll(t.Context(), reader.Concurrency(callsAtOnce(fault)))
			requireFailure(t, err, p, says...)

			// The next call starts it again.
			patient(&p.config)
			values, err := reader.Column[uint64](t.Context(), file, "n", reader.Take(7, poison+chunkRows))
			require.NoError(t, err)
			assert.Equal(t, []uint64{7, poison + chunkRows}, values)
		})
	}
}

func TestFaultsInMidWrite(t *testing.T) {
	t.Parallel()
	check := func(fault string, says ...string) {
		t.Run(fault, func(t *testing.T) {
			t.Parallel()
			p, dir := startFaulty(t, fault), t.TempDir()
			opts := append(idleOptions(registryOf(t, p.Plugin())), writer.Concurrency(callsAtOnce(fault)))
			err := writer.WriteFile(t.Context(), filepath.Join(dir, "out.vortex"), counting(t, 10*chunkRows), opts...)
			requireFailure(t, err, p, says...)
			assert.Empty(t, testkit.Must(os.ReadDir(dir)))
		})
	}
	for fault, says := range faults {
		check(fault, says...)
	}
	check("lies", "cannot read back what it encoded", "value 1 is ")
}

func TestRestartsAreBounded(t *testing.T) {
	t.Parallel()
	p := startFaulty(t, "exits", Restarts(3))
	file := testkit.Open(t, poisonedFile(t), reader.Registry(registryOf(t, p.Plugin())))
	pids := map[int]bool{}
	for range 2 { // each kills two processes, as it is tried once more
		_, err := file.ReadAll(t.Context(), reader.Take(poison))
		requireFailure(t, err, p, "exit status 7")
		pids[p.pid()] = true
	}
	assert.Len(t, pids, 2)
	_, err := file.ReadAll(t.Context(), reader.Take(0))
	requireFailure(t, err, p, "exit status 7", "given up after 3 restarts")
}

func TestACallThatDiesWithItsProgramIsTriedOnceMore(t *testing.T) {
	t.Parallel()
	var stderr tail
	p := startProgram(t, []string{"faulty", "exits once", t.TempDir()}, Stderr(&stderr))
	file := testkit.Open(t, poisonedFile(t), reader.Registry(registryOf(t, p.Plugin())))
	testkit.RequireSame(t, counting(t, 10*chunkRows), testkit.Read(t, file))
	assert.Contains(t, stderr.String(), "first words\nlast words\nfirst words\n")
}

func TestCancellingReachesTheProgramAndSparesIt(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	exists := func(name string) func() bool {
		return func() bool {
			_, err := os.Stat(filepath.Join(dir, name))
			return err == nil
		}
	}
	p := startProgram(t, []string{"faulty", "waits", dir}, Restarts(0), CallTimeout(time.Hour))
	file := testkit.Open(t, poisonedFile(t), reader.Registry(registryOf(t, p.Plugin())))
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		eventually(t, exists("waiting"))
	}()
	_, err := file.ReadAll(ctx)
	require.ErrorIs(t, err, context.Canceled)
	assert.False(t, errors.Is(err, format.ErrPlugin))
	eventually(t, exists("cancelled"))
	_, err = file.ReadAll(t.Context(), reader.Take(0))
	require.NoError(t, err)
}

func TestCancellingFreesACallToAStoppedProgram(t *testing.T) {
	t.Parallel()
	p := startProgram(t, []string{"idle"}, CallTimeout(time.Hour))
	stop(t, p)
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	err := writer.WriteFile(ctx, filepath.Join(t.TempDir(), "out.vortex"), counting(t, 1<<20), idleOptions(registryOf(t, p.Plugin()))...)
	require.ErrorIs(t, err, context.DeadlineExceeded)
}

// stop returns once every thread of the program has stopped.
func stop(t *testing.T, p *Program) {
	require.NoError(t, syscall.Kill(p.pid(), syscall.SIGSTOP))
	_, err := syscall.Wait4(p.pid(), nil, syscall.WUNTRACED, nil)
	require.NoError(t, err)
}

func eventually(t *testing.T, condition func() bool) {
	t.Helper()
	assert.Eventually(t, condition, 30*time.Second, 5*time.Millisecond)
}
