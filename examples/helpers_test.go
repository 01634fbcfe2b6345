package examples_test

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"log"
	"os"
	"testing"

	"github.com/vortex/vortex/examples/xor"
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/plugins/remote"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/registry"
	"github.com/vortex/vortex/writer"
)

// The test binary doubles as the plugin program.
var pluginPath = must(os.Executable())

func TestMain(m *testing.M) {
	if os.Getenv("VORTEX_PLUGIN") != "" {
		remote.Serve(xor.Plugin())
		return
	}
	os.Exit(m.Run())
}

var ctx = context.Background()

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// with returns the built-in plugins and p.
func with(p ...registry.Plugin) *registry.Registry {
	r := plugins.Default()
	check(r.Register(p...))
	return r
}

// write returns a file whose one column, named "level", holds a.
func write(a array.Array, opts ...writer.Option) ([]byte, error) {
	table := must(array.Table(array.Child{Name: "level", Array: a}))
	var file bytes.Buffer
	w, err := writer.New(ctx, &file, table.DType(), opts...)
	if err != nil {
		return nil, err
	}
	err = cmp.Or(w.Write(table), w.Close())
	return file.Bytes(), err
}

func open(file []byte, r *registry.Registry) *reader.File {
	return must(reader.New(ctx, reader.Bytes(file), reader.Registry(r)))
}

// storedAs returns the wire IDs of a file from write: that of its first chunk, and then those of that node's children.
func storedAs(file []byte, r *registry.Registry) (nodes []string) {
	spies := registry.Plugin{Name: "spies"}
	depth := 0
	for _, p := range r.Plugins() {
		for _, original := range p.Readers {
			spies.Readers = append(spies.Readers, registry.Reader{ID: original.ID, Read: func(x *array.Exec, n *wire.Node) (array.Array, error) {
				if depth++; depth <= 2 {
					nodes = append(nodes, string(n.ID))
				}
				defer func() { depth-- }()
				return original.Read(x, n)
			}})
		}
	}
	r = r.Clone()
	check(r.Replace(spies))
	must(open(file, r).ReadAll(ctx, reader.Take(0), reader.Concurrency(1)))
	return nodes
}

func scalars(a array.Array) string {
	return fmt.Sprint(must(array.Scalars(array.NewExec(ctx, format.Limits{}), a)))
}
