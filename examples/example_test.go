package examples_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/vortex/vortex/examples/ipv4"
	"github.com/vortex/vortex/examples/pages"
	"github.com/vortex/vortex/examples/xor"
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/plugins/plugintest"
	"github.com/vortex/vortex/plugins/remote"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/writer"
)

func TestXOR(t *testing.T) { plugintest.Run(t, xor.Plugin()) }

func TestIPv4(t *testing.T) {
	plugintest.Run(t, ipv4.Plugin(), must(writer.Column(ctx, []ipv4.Address{0, 0xc0000201})))
}

// levels are the f32 readings of a slow sensor, kept as f64.
func levels() []float64 {
	r, values, level := rand.New(rand.NewPCG(1, 2)), make([]float64, 50_000), 1000.0
	for i := range values {
		level += r.NormFloat64() / 10
		values[i] = float64(float32(level))
	}
	return values
}

func Example_encoding() {
	r := plugins.Default()
	check(r.Register(xor.Plugin()))

	// With its edition enabled, the compressor picks the encoding where it wins, and compresses its children.
	opts := []writer.Option{writer.Registry(r), writer.Editions("xor")}
	file := must(write(array.FromSlice(levels()), opts...))
	fmt.Println(storedAs(file, r)[0], slices.Equal(levels(), must(reader.Column[float64](ctx, open(file, r), "level"))))

	// Where it loses, it can be forced.
	zeros := array.FromSlice(make([]float64, 1000))
	fmt.Println(storedAs(must(write(zeros, opts...)), r))
	opts = append(opts, writer.Scheme("level", "example.xor"))
	fmt.Println(storedAs(must(write(zeros, opts...)), r))
	// Output:
	// example.xor true
	// [vortex.constant]
	// [example.xor vortex.constant vortex.constant]
}

func Example_remote() {
	program, err := remote.Start(ctx, pluginPath, remote.CallTimeout(time.Minute))
	check(err)
	defer program.Close()
	r := plugins.Default()
	check(r.Register(program.Plugin()))

	// From here on it is a plugin like any other, and its files are the same.
	file := must(write(array.FromSlice(levels()), writer.Registry(r), writer.Editions("xor")))
	fmt.Println(slices.Equal(levels(), must(reader.Column[float64](ctx, open(file, with(xor.Plugin())), "level"))))

	_, err = open(file, plugins.Default()).ReadAll(ctx)
	if unknown, ok := errors.AsType[*format.UnknownIDError](err); ok {
		fmt.Println("needs", unknown.ID)
	}
	// Output:
	// true
	// needs example.xor
}

func Example_layout() {
	r := with(pages.Plugin())
	file := must(write(array.FromSlice(levels()),
		writer.Registry(r), writer.Editions("pages"), writer.Layouts("struct", "zoned", "pages", "flat")))
	fmt.Println(slices.Equal(levels(), must(reader.Column[float64](ctx, open(file, r), "level"))))

	taken := must(reader.Column[float64](ctx, open(file, r), "level", reader.Take(49_999, 1000)))
	fmt.Println(slices.Equal(taken, []float64{levels()[49_999], levels()[1000]}))

	_, err := open(file, plugins.Default()).ReadAll(ctx)
	if unknown, ok := errors.AsType[*format.UnknownIDError](err); ok {
		fmt.Println("needs the", unknown.Kind, unknown.ID)
	}
	// Output:
	// true
	// true
	// needs the layout example.pages
}

func Example_extensionType() {
	dir := must(os.MkdirTemp("", "example"))
	defer func() { check(os.RemoveAll(dir)) }()
	path := filepath.Join(dir, "visits.vortex")

	type visit struct{ From ipv4.Address }
	r := with(ipv4.Plugin())
	check(writer.Save(ctx, path, []visit{{0xc0000201}, {0xc6336407}}, writer.Registry(r), writer.Editions("net")))

	// With the plugin the type comes back. Without it, the storage does.
	file := must(os.ReadFile(path))
	fmt.Println(open(file, r).DType(), scalars(must(open(file, r).ReadAll(ctx))))
	fmt.Println(scalars(must(open(file, plugins.Default()).ReadAll(ctx))))
	// Output:
	// struct<From: ipv4> [{From: 192.0.2.1} {From: 198.51.100.7}]
	// [{From: 3221225985} {From: 3325256711}]
}

// The type's Go values are those of package netip, which knows nothing of it.
func Example_goValues() {
	dir := must(os.MkdirTemp("", "example"))
	defer func() { check(os.RemoveAll(dir)) }()
	path := filepath.Join(dir, "visits.vortex")

	type visit struct {
		From netip.Addr `vortex:"from,type=ipv4"`
	}
	r, home := with(ipv4.Plugin()), netip.MustParseAddr("10.0.0.1")
	check(writer.Save(ctx, path, []visit{{netip.MustParseAddr("192.0.2.1")}, {home}}, writer.Registry(r)))

	file := open(must(os.ReadFile(path)), r)
	fmt.Println(must(reader.Collect[visit](ctx, file, reader.Where(expr.Col("from").Eq(home)))))
	fmt.Println(must(reader.Column[netip.Addr](ctx, file, "from")))
	// Output:
	// [{10.0.0.1}]
	// [192.0.2.1 10.0.0.1]
}
