package examples_test

import (
	"fmt"
	"os"
	"slices"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/plugins/wasm"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/writer"
)

func Example_embeddedDecoder() {
	module := must(os.ReadFile("wasm/xor.wasm"))

	sandbox := new(wasm.Sandbox)
	plugin, err := sandbox.Load(ctx, module)
	check(err)
	file := must(write(array.FromSlice(levels()),
		writer.Registry(with(plugin)), writer.Editions("xor"), writer.EmbedDecoders(sandbox)))

	// This reader has no plugin for the encoding.
	opened, err := reader.New(ctx, reader.Bytes(file), reader.EmbeddedDecoders(sandbox))
	check(err)
	fmt.Println(storedAs(file, with(plugin))[0], slices.Equal(levels(), must(reader.Column[float64](ctx, opened, "level"))))
	// Output: example.xor true
}
