package remote

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"
	goplugin "github.com/hashicorp/go-plugin"
	"github.com/hashicorp/go-plugin/runner"
	"google.golang.org/grpc"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/plugins/internal/foreign"
	"github.com/vortex/vortex/plugins/remote/internal/transport"
)

// grace is how long a process has to end by itself.
const grace = time.Second

var handshake = goplugin.HandshakeConfig{ProtocolVersion: 1, MagicCookieKey: "VORTEX_PLUGIN", MagicCookieValue: "encoding"}

// usesTCP says that go-plugin listens on loopback here, which only mutual TLS keeps private.
const usesTCP = runtime.GOOS == "windows"

var (
	errClosed  = errors.New("has been closed")
	errChanged = errors.New("describes itself differently after a restart")
)

// process is one run of a program, and the connection to it. A go-plugin client cannot start twice.
type process struct {
	*config
	child  *child
	client *goplugin.Client
	conn   *grpc.ClientConn

	end     sync.Once
	ending  chan struct{}
	failure error // set by end
}

func newProcess(c *config) *process {
	return &process{config: c, child: newChild(c), ending: make(chan struct{})}
}

// connect runs the program and dials it. After an error, the process has to be abandoned.
func (p *process) connect(ctx context.Context) error {
	defer close(p.child.dialled)
	// The socket is removed once it is connected, so an idle connection has to stay.
	dial := append(transport.DialOptions(), grpc.WithIdleTimeout(0))
	if !usesTCP {
		dial = append(dial, grpc.WithTransportCredentials(transport.UnixSocket()))
	}
	p.client = goplugin.NewClient(&goplugin.ClientConfig{
		HandshakeConfig:  handshake,
		Plugins:          goplugin.PluginSet{},
		AllowedProtocols: []goplugin.Protocol{goplugin.ProtocolGRPC},
		GRPCDialOptions:  dial,
		UnixSocketConfig: &goplugin.UnixSocketConfig{TempDir: socketRoot()},
		AutoMTLS:         usesTCP,
		SkipHostEnv:      true,
		Logger:           hclog.NewNullLogger(),
		SyncStderr:       p.child.errorOutput(),
		RunnerFunc: func(_ hclog.Logger, template *exec.Cmd, socketDir string) (runner.Runner, error) {
			return p.child, p.child.launch(ctx, template.Env, socketDir)
		},
	})
	// With no name left, the socket takes no other client, and is not left behind by a host that is killed.
	defer func() { _ = os.RemoveAll(p.child.socketDir) }()
	if _, err := p.client.Start(); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, p.child.kill)()
	protocol, err := p.client.Client() // returns once the first attempt to connect is over
	if err != nil {
		return err
	}
	p.conn = protocol.(*goplugin.GRPCClient).Conn
	return nil
}

// socketRoot returns the folder for temporary files, unless a socket's path of about 100 bytes would not fit under it.
func socketRoot() string {
	if dir := os.TempDir(); usesTCP || len(dir) <= 60 {
		return dir
	}
	return "/tmp"
}

func (p *process) isAlive() bool {
	select {
	case <-p.child.exited:
		return false
	case <-p.ending:
		return false
	default:
		return true
	}
}

// close asks the process to end, and kills it if it does not.
func (p *process) close() {
	p.end.Do(func() {
		close(p.ending)
		p.failure = foreign.Failure(p.path, errClosed)
		// Kill waits for an answer to its request to shut down, which a stopped process never gives.
		defer time.AfterFunc(grace, p.child.kill).Stop()
		p.child.closeInput()
		p.client.Kill()
	})
}

// abandon kills the process, and returns why it ended: the first cause that was given, or for nil
// its exit status, with the end of its standard error.
func (p *process) abandon(cause error) error {
	p.end.Do(func() {
		close(p.ending)
		p.child.kill()
		if p.conn != nil {
			_ = p.conn.Close()
		}
		p.client.Kill()
		status := p.child.wait()
		switch {
		case errors.Is(cause, format.ErrPlugin):
			p.failure = cause
			return
		case cause == nil:
			cause = fmt.Errorf("ended with %s", status)
		}
		if text := strings.TrimSpace(p.child.stderr.String()); text != "" {
			cause = fmt.Errorf("%w; its standard error ends %q", cause, text)
		}
		p.failure = foreign.Failure(p.path, cause)
	})
	return p.failure
}

// lost abandons a process whose connection has broken. If it is dying, its exit status says more.
func (p *process) lost(cause error) error {
	select {
	case <-p.child.exited:
		cause = nil
	case <-p.ending:
	case <-time.After(2 * grace):
	}
	return p.abandon(cause)
}
