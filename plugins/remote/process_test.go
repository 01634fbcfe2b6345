//go:build unix

package remote

import (
	"bufio"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/internal/test/testkit"
)

func TestFailuresToStart(t *testing.T) {
	t.Parallel()
	for says, args := range map[string][]string{
		`it printed "hello" in place of a handshake`: {"print", "hello"},
		`speaks protocol "1|2"`:                      {"print", "1|2|unix|DIR/socket|grpc"},
		"offers a certificate":                       {"print", "1|1|unix|DIR/socket|grpc|" + strings.Repeat("A", 100)},
		`listens at "tcp:127.0.0.1:0"`:               {"print", "1|1|tcp|127.0.0.1:0|grpc"},
		"not on a socket in PLUGIN_UNIX_SOCKET_DIR":  {"print", "1|1|unix|DIR/missing|grpc"},
		"exit status 3 before its handshake":         {"environment"},
	} {
		_, err := tryProgram(t, args)
		require.ErrorIs(t, err, format.ErrPlugin, args)
		assert.ErrorContains(t, err, says)
	}
	_, err := Start(t.Context(), filepath.Join(t.TempDir(), "missing"))
	require.ErrorIs(t, err, format.ErrPlugin)
	assert.ErrorContains(t, err, "no such file")
}

func TestStartEnds(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"silent", "mute"} {
		_, err := tryProgram(t, []string{program}, StartTimeout(400*time.Millisecond))
		require.ErrorIs(t, err, format.ErrPlugin)
		assert.ErrorContains(t, err, "did not start within 400ms")

		ctx, cancel := context.WithTimeout(t.Context(), 400*time.Millisecond)
		_, err = Start(ctx, os.Args[0], Args("run", program), StartTimeout(time.Hour))
		cancel()
		require.ErrorIs(t, err, context.DeadlineExceeded)
	}
}

func TestEnvironmentIsMinimal(t *testing.T) {
	t.Setenv("HOST_ONLY", "1")
	t.Setenv("PATH", "/somewhere")
	_, err := tryProgram(t, []string{"environment"}, Env("GIVEN=1"))
	require.ErrorContains(t, err, "[PATH=/somewhere GIVEN=1 VORTEX_PLUGIN=encoding ")
	assert.NotContains(t, err.Error(), "HOST_ONLY")
}

func TestLongTemporaryFolder(t *testing.T) {
	dir := filepath.Join(t.TempDir(), strings.Repeat("long", 30))
	require.NoError(t, os.Mkdir(dir, 0o700))
	t.Setenv("TMPDIR", dir)
	assert.Equal(t, "xor", startProgram(t, []string{"xor"}).Plugin().Name)
}

// restart kills the program and has it started again.
func restart(t *testing.T, p *Program) error {
	require.NoError(t, syscall.Kill(p.pid(), syscall.SIGKILL))
	<-p.current.child.exited
	_, err := p.running(t.Context())
	return err
}

// Not parallel: a script cannot be run while a process forked meanwhile still has it open for writing.
func TestPinHoldsAtEveryStart(t *testing.T) {
	path, script := filepath.Join(t.TempDir(), "plugin"), fmt.Sprintf("#!/bin/sh\nexec '%s' run xor\n", testkit.Must(os.Executable()))
	require.NoError(t, os.WriteFile(path, []byte(script), 0o700))
	digest := fmt.Sprintf("%X", sha256.Sum256([]byte(script)))
	for _, wrong := range []string{"", digest[1:], strings.Repeat("0", len(digest))} {
		_, err := Start(t.Context(), path, SHA256(wrong))
		require.ErrorContains(t, err, "has SHA-256 "+strings.ToLower(digest))
	}
	p, err := Start(t.Context(), path, SHA256(digest), patient)
	require.NoError(t, err)
	defer p.Close()
	require.NoError(t, restart(t, p))
	require.NoError(t, os.WriteFile(path, []byte(script+"\n"), 0o700))
	requireFailure(t, restart(t, p), p, "not the pinned")
}

func TestRestartMustOfferTheSame(t *testing.T) {
	t.Parallel()
	name := filepath.Join(t.TempDir(), "name")
	require.NoError(t, os.WriteFile(name, []byte("first"), 0o600))
	p := startProgram(t, []string{"named", name})
	require.NoError(t, os.WriteFile(name, []byte("second"), 0o600))
	requireFailure(t, restart(t, p), p, "describes itself differently")
}

// isGone counts a zombie as gone: an orphan stays one where nothing reaps it.
func isGone(pid int) func() bool {
	return func() bool {
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		return syscall.Kill(pid, 0) != nil || strings.Contains(string(stat), ") Z ")
	}
}

func pidIn(path string) int {
	return testkit.Must(strconv.Atoi(string(testkit.Must(os.ReadFile(path)))))
}

func TestCloseLeavesNothing(t *testing.T) {
	t.Parallel()
	for _, stopped := range []bool{false, true} {
		stray := filepath.Join(t.TempDir(), "pid")
		p := startProgram(t, []string{"launcher", stray})
		assert.NoDirExists(t, p.current.child.socketDir)
		if stopped {
			stop(t, p)
		}
		p.Close()
		assert.True(t, isGone(p.pid())())
		eventually(t, isGone(pidIn(stray)))
		_, err := p.running(t.Context())
		requireFailure(t, err, p, "has been closed")
	}
}

// hostLauncher is a host that starts the launcher, says where that is, and waits to be killed.
func hostLauncher(args []string) {
	p := testkit.Must(Start(context.Background(), os.Args[0], Args("run", "launcher", args[0]), patient))
	fmt.Println(p.pid(), p.current.child.socketDir)
	time.Sleep(time.Hour)
}

func TestNothingOutlivesAKilledHost(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("elsewhere a program has to end itself")
	}
	t.Parallel()
	stray := filepath.Join(t.TempDir(), "pid")
	host := exec.CommandContext(t.Context(), testkit.Must(os.Executable()), "run", "host", stray)
	out := testkit.Must(host.StdoutPipe())
	require.NoError(t, host.Start())
	var pid int
	var socketDir string
	_, err := fmt.Fscanln(bufio.NewReader(out), &pid, &socketDir)
	require.NoError(t, err)
	require.False(t, isGone(pid)() || isGone(pidIn(stray))())

	require.NoError(t, host.Process.Kill())
	require.Error(t, host.Wait())
	eventually(t, isGone(pid))
	eventually(t, isGone(pidIn(stray)))
	assert.NoDirExists(t, socketDir)
}

func TestProgramOutlivesTheThreadThatStartedIt(t *testing.T) {
	t.Parallel()
	started := make(chan *Program)
	go func() {
		runtime.LockOSThread() // never unlocked, so the thread ends with the goroutine
		p, _ := tryProgram(t, []string{"xor"})
		started <- p
	}()
	p := <-started
	require.NotNil(t, p)
	defer p.Close()
	assert.Never(t, isGone(p.pid()), 200*time.Millisecond, 10*time.Millisecond)
}

func TestServeByHand(t *testing.T) {
	t.Parallel()
	out, err := exec.Command(os.Args[0], "run", "xor").CombinedOutput()
	require.Error(t, err)
	assert.Contains(t, string(out), "this is a Vortex plugin")
}
