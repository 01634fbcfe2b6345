//go:build unix

package remote

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/examples/xor"
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/registry"
)

// The test binary is also every program that the tests start: "run NAME ARG..." picks one.
func TestMain(m *testing.M) {
	if len(os.Args) > 2 && os.Args[1] == "run" {
		programs[os.Args[2]](os.Args[3:])
		return
	}
	os.Exit(m.Run())
}

var programs = map[string]func(args []string){
	"xor":   func([]string) { Serve(xor.Plugin()) },
	"kinds": func([]string) { Serve(kindsPlugin()) },
	"idle":  func([]string) { Serve(idlePlugin(leaveAlone)) },
	"builtin": func(args []string) {
		for _, p := range plugins.Default().Plugins() {
			if p.Name == args[0] {
				p.Editions = nil
				Serve(p)
			}
		}
	},
	"faulty":   serveFaulty,
	"versions": func([]string) { Serve(versionsPlugin()) },
	"named": func(args []string) {
		Serve(registry.Plugin{Name: string(testkit.Must(os.ReadFile(args[0])))})
	},
	"print": func(args []string) {
		fmt.Println(strings.ReplaceAll(args[0], "DIR", os.Getenv("PLUGIN_UNIX_SOCKET_DIR")))
		time.Sleep(time.Hour)
	},
	"silent": func([]string) { time.Sleep(time.Hour) },
	"mute": func([]string) {
		listener := testkit.Must(net.Listen("unix", os.Getenv("PLUGIN_UNIX_SOCKET_DIR")+"/socket"))
		fmt.Printf("1|1|unix|%s|grpc\n", listener.Addr())
		time.Sleep(time.Hour)
	},
	"environment": func([]string) {
		fmt.Fprintln(os.Stderr, os.Environ())
		os.Exit(3)
	},
	// launcher leaves a process behind that heeds neither its standard input nor its parent.
	"launcher": func(args []string) {
		stray := exec.Command(os.Args[0], "run", "silent")
		if err := stray.Start(); err != nil {
			panic(err)
		}
		if err := os.WriteFile(args[0], []byte(strconv.Itoa(stray.Process.Pid)), 0o600); err != nil {
			panic(err)
		}
		Serve(xor.Plugin())
	},
	"host": hostLauncher,
	"echo": echo,
}

func startProgram(tb testing.TB, args []string, opts ...Option) *Program {
	tb.Helper()
	p, err := tryProgram(tb, args, opts...)
	require.NoError(tb, err)
	tb.Cleanup(p.Close)
	return p
}

// patient keeps a loaded machine from running into the default timeouts.
func patient(c *config) { c.startTimeout, c.callTimeout = 2*time.Minute, 2*time.Minute }

func tryProgram(tb testing.TB, args []string, opts ...Option) (*Program, error) {
	usual := []Option{Args(append([]string{"run"}, args...)...), patient}
	return Start(tb.Context(), testkit.Must(os.Executable()), append(usual, opts...)...)
}

func (p *Program) pid() int { return p.current.child.cmd.Process.Pid }

func registryOf(tb testing.TB, p registry.Plugin) *registry.Registry {
	r := plugins.Default()
	require.NoError(tb, r.Register(p))
	return r
}

// idle stores numbers as they are.
type idle struct{ array.Fixed }

func (idle) Encoding() array.Encoding { return "idle" }

const idleID = "test.idle"

func leaveAlone(_ *array.Exec, data []byte) ([]byte, error) { return data, nil }

// idlePlugin does no work, beyond passing each buffer to meddle, which may give another.
func idlePlugin(meddle func(x *array.Exec, data []byte) ([]byte, error)) registry.Plugin {
	through := func(x *array.Exec, dt dtype.DType, data []byte) (array.Fixed, error) {
		data, err := meddle(x, data)
		if err != nil {
			return nil, err
		}
		return array.NewFixed(dt, data, array.Validity{})
	}
	ids := []format.WireID{idleID}
	return registry.Plugin{
		Name: "idle",
		Readers: []registry.Reader{{ID: idleID, Read: func(x *array.Exec, n *wire.Node) (array.Array, error) {
			return through(x, n.DType, n.Buffer(0))
		}}},
		Writers: []registry.Writer{registry.WriterOf("idle", idleID, func(_ *array.Exec, a idle) (*wire.Parts, error) {
			return &wire.Parts{Buffers: []wire.Buffer{{Bytes: a.Data(), Align: 8}}}, nil
		})},
		Schemes: []registry.Scheme{{
			Name: "idle", IDs: ids, Accepts: func(dt dtype.DType) bool { return dt.Equal(dtype.U64.DType()) },
			Encode: func(x *array.Exec, in *registry.Input) (array.Array, error) {
				a, err := through(x, in.Array.DType(), in.Array.(array.Fixed).Data())
				return idle{a}, err
			},
		}},
		Editions: []format.Edition{{Name: "idle2026.01.0", Arrays: ids}},
	}
}

// versionsPlugin writes short arrays as test.idle, and long ones under an ID of a later edition.
func versionsPlugin() registry.Plugin {
	const v2 = "test.idle.v2"
	p := idlePlugin(leaveAlone)
	writeV1 := p.Writers[0].Write
	p.Writers[0].IDs = append(p.Writers[0].IDs, v2)
	p.Writers[0].Write = func(x *array.Exec, a array.Array) (*wire.Parts, error) {
		parts, err := writeV1(x, a)
		if a.Len() > 100 {
			parts.ID = v2
		}
		return parts, err
	}
	p.Readers = append(p.Readers, registry.Reader{ID: v2, Read: p.Readers[0].Read})
	p.Editions = append(p.Editions, format.Edition{Name: "idle2026.02.0", Arrays: []format.WireID{v2}})
	return p
}

// echo answers each message of the given size with itself, over the socket at the given path.
func echo(args []string) {
	conn, message := testkit.Must(net.Dial("unix", args[0])), make([]byte, testkit.Must(strconv.Atoi(args[1])))
	for {
		if _, err := io.ReadFull(conn, message); err != nil {
			return
		}
		testkit.Must(conn.Write(message))
	}
}
