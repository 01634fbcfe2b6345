//go:build unix

package remote

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/examples/xor"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/registry"
	"github.com/vortex/vortex/writer"
)

// BenchmarkTransport sends a chunk to another process and back: over a bare Unix socket, and
// through a plugin that does no work. The three take turns, and each reports its fastest trip.
func BenchmarkTransport(b *testing.B) {
	for _, mib := range []int{1, 4, 64} {
		b.Run(fmt.Sprint(mib, "MiB"), func(b *testing.B) {
			chunk := array.FromSlice(slices.Repeat([]uint64{1}, mib<<20/8))
			r := registryOf(b, startProgram(b, []string{"idle"}, NoReadBack()).Plugin())
			in, encode := &registry.Input{Array: chunk, Target: testkit.Must(r.Target("idle"))}, testkit.Must(r.Scheme("idle")).Encode
			tree := &wire.Tree{ID: idleID, Buffers: []wire.Buffer{{Bytes: chunk.Data()}}}
			conn, back := dialEcho(b, mib<<20), make([]byte, mib<<20)
			trips := map[string]func(x *array.Exec){
				"socket": func(*array.Exec) {
					testkit.Must(conn.Write(chunk.Data()))
					testkit.Must(io.ReadFull(conn, back))
				},
				"encode": func(x *array.Exec) { testkit.Must(encode(x, in)) },
				"decode": func(x *array.Exec) {
					testkit.Must(array.DecodeAll(x, testkit.Must(wire.Read(x, r, tree, chunk.DType(), chunk.Len()))))
				},
			}
			times := map[string][]float64{}
			for b.Loop() {
				for name, trip := range trips {
					x, start := testkit.Exec(b), time.Now()
					trip(x)
					x.Release()
					times[name] = append(times[name], time.Since(start).Seconds())
				}
			}
			for name := range trips {
				b.ReportMetric(float64(len(back))/1e6/slices.Min(times[name]), name+"-MB/s")
				if name != "socket" {
					b.ReportMetric(slices.Min(times["socket"])/slices.Min(times[name]), name+"/socket")
				}
			}
		})
	}
}

func dialEcho(b *testing.B, size int) net.Conn {
	path := filepath.Join(b.TempDir(), "echo")
	listener := testkit.Must(net.Listen("unix", path))
	peer := exec.Command(os.Args[0], "run", "echo", path, fmt.Sprint(size))
	require.NoError(b, peer.Start())
	conn := testkit.Must(listener.Accept())
	b.Cleanup(func() {
		require.NoError(b, listener.Close())
		require.NoError(b, conn.Close())
		require.NoError(b, peer.Wait())
	})
	return conn
}

// BenchmarkXOR writes and scans a file of 32 MB of floats.
func BenchmarkXOR(b *testing.B) {
	const rows = 4_000_000
	table := readings(b, rows)
	run := func(name string, p registry.Plugin) {
		r := registryOf(b, p)
		opts := []writer.Option{writer.Registry(r), writer.Editions("xor"), writer.Scheme("level", "example.xor")}
		file := testkit.Open(b, testkit.Write(b, table, opts...), reader.Registry(r))
		b.Run(name+"/write", func(b *testing.B) {
			b.SetBytes(8 * rows)
			for b.Loop() {
				testkit.Write(b, table, opts...)
			}
		})
		b.Run(name+"/scan", func(b *testing.B) {
			b.SetBytes(8 * rows)
			for b.Loop() {
				for batch, err := range file.Scan(b.Context()) {
					require.NoError(b, err)
					batch.Release()
				}
			}
		})
	}
	run("in", xor.Plugin())
	run("out", startProgram(b, []string{"xor"}).Plugin())
	run("out-unchecked", startProgram(b, []string{"xor"}, NoReadBack()).Plugin())
}
