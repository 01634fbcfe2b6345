package remote

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// child is a process of the operating system, as a go-plugin runner. The stock runner
// shares the host's standard input, kills one process and not its group, and dials any address.
type child struct {
	*config
	socketDir string
	stdout    firstLine
	stderr    tail

	cmd   *exec.Cmd // nil until it has started
	input io.Closer
	// exited is closed once the process has been reaped and its group killed.
	exited chan struct{}
	// dialled is closed once go-plugin is through with connecting.
	dialled chan struct{}
}

func newChild(c *config) *child {
	return &child{config: c, stdout: firstLine{done: make(chan struct{})}, exited: make(chan struct{}), dialled: make(chan struct{})}
}

// launch starts the process and waits for its handshake.
func (c *child) launch(ctx context.Context, protocolEnv []string, socketDir string) error {
	c.socketDir = socketDir
	if err := c.checkPin(); err != nil {
		return err
	}
	cmd := exec.Command(c.path, c.args...)
	// On Windows, package exec adds SYSTEMROOT.
	cmd.Env = slices.Concat([]string{"PATH=" + os.Getenv("PATH")}, c.env, protocolEnv)
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = &c.stdout, c.errorOutput(), ownGroup()
	cmd.WaitDelay = grace / 2 // what it started may keep the pipes open
	started := make(chan error)
	go c.run(cmd, started)
	if err := <-started; err != nil {
		return err
	}
	select {
	case <-c.stdout.done:
		return checkHandshake(c.stdout.String())
	case <-c.exited:
		return fmt.Errorf("ended with %s before its handshake", c.wait())
	case <-ctx.Done():
		return ctx.Err()
	}
}

// errorOutput keeps the end of the program's standard error, and passes all of it on if the host has asked.
func (c *child) errorOutput() io.Writer {
	if c.passStderr == nil {
		return &c.stderr
	}
	return io.MultiWriter(&c.stderr, c.passStderr)
}

// run lasts as long as the process.
func (c *child) run(cmd *exec.Cmd, started chan<- error) {
	// Linux sends the parent-death signal when the thread that forked ends, so no other goroutine may end this one.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	// Nothing is written to standard input. Its end tells the program that the host has gone.
	input, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		started <- err
		return
	}
	c.cmd, c.input = cmd, input
	untie := tieToHost(cmd.Process)
	started <- nil
	_ = cmd.Wait() // the outcome is in ProcessState
	killGroup(cmd.Process)
	untie()
	close(c.exited)
}

// checkPin stands in for go-plugin's SecureConfig, which hashes no file when there is a runner.
func (c *child) checkPin() error {
	if !c.pinned {
		return nil
	}
	file, err := os.Open(c.path)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // It is only read.
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return err
	}
	if got := hex.EncodeToString(hash.Sum(nil)); !strings.EqualFold(got, c.digest) {
		return fmt.Errorf("has SHA-256 %s, not the pinned %q", got, c.digest)
	}
	return nil
}

// checkHandshake refuses what go-plugin would explain badly, or panic on: a certificate when the host has none.
func checkHandshake(line string) error {
	const certificate = 5
	switch parts := strings.Split(strings.TrimSpace(line), "|"); {
	case len(parts) < certificate:
		return fmt.Errorf("is not a Vortex plugin: it printed %.80q in place of a handshake", line)
	case parts[0] != "1" || parts[1] != fmt.Sprint(handshake.ProtocolVersion):
		return fmt.Errorf("speaks protocol %.20q, and this host speaks 1|%d", parts[0]+"|"+parts[1], handshake.ProtocolVersion)
	case len(parts) > certificate && parts[certificate] != "" && !usesTCP:
		return errors.New("offers a certificate that the host did not ask for")
	}
	return nil
}

func (c *child) closeInput() { _ = c.input.Close() }

func (c *child) kill() {
	select {
	case <-c.exited: // its number may be another's by now
	default:
		if c.cmd != nil {
			killGroup(c.cmd.Process)
		}
	}
}

// wait returns the exit status, or nil if the process never started.
func (c *child) wait() *os.ProcessState {
	if c.cmd == nil {
		return nil
	}
	<-c.exited
	return c.cmd.ProcessState
}

// PluginToHost lets the host dial only the place that it offered.
func (c *child) PluginToHost(network, address string) (string, string, error) {
	if usesTCP {
		if at, err := netip.ParseAddrPort(address); network == "tcp" && err == nil && at.Addr().IsLoopback() {
			return network, address, nil
		}
	} else if network == "unix" && filepath.Dir(address) == filepath.Clean(c.socketDir) {
		if info, err := os.Lstat(address); err == nil && info.Mode().Type() == os.ModeSocket {
			return network, address, nil
		}
	}
	return "", "", fmt.Errorf("listens at %.120q, and not on a socket in PLUGIN_UNIX_SOCKET_DIR", network+":"+address)
}

// Wait holds the news of an exit back while go-plugin is connecting, since it would leak the connection.
func (c *child) Wait(context.Context) error {
	<-c.dialled
	<-c.exited
	return nil
}

func (c *child) Kill(context.Context) error {
	c.kill()
	return nil
}

func (*child) Start(context.Context) error     { return nil }
func (*child) Diagnose(context.Context) string { return "" }
func (c *child) Name() string                  { return c.path }
func (c *child) ID() string                    { return strconv.Itoa(c.cmd.Process.Pid) }
func (c *child) Stdout() io.ReadCloser {
	return io.NopCloser(strings.NewReader(c.stdout.String() + "\n"))
}
func (*child) Stderr() io.ReadCloser { return io.NopCloser(strings.NewReader("")) }

func (*child) HostToPlugin(network, address string) (string, string, error) {
	return network, address, nil
}
