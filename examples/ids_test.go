package examples_test

import (
	"fmt"
	"math"
	"strconv"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/registry"
	"github.com/vortex/vortex/writer"
)

// same is one u64, repeated.
type same struct {
	array.Base
	value uint64
}

func threeOf(value uint64) *same { return &same{array.NewBase(dtype.U64.DType(), 3), value} }

func (*same) Encoding() array.Encoding { return "same" }

func (a *same) Decode(_ *array.Exec, rows array.Rows) (array.Array, error) {
	return builder.NewConstant(scalar.Of(a.value), rows.Len()), nil
}

func levelsOf(file []byte, r *registry.Registry) []uint64 {
	return must(reader.Column[uint64](ctx, open(file, r), "level"))
}

// oldFile is from a program that stored the value as text, under an ID that has since been retired.
func oldFile() []byte {
	old := registry.Plugin{
		Name: "old",
		Writers: []registry.Writer{registry.WriterOf("same", "example.same.text", func(_ *array.Exec, a *same) (*wire.Parts, error) {
			return &wire.Parts{Metadata: fmt.Append(nil, a.value)}, nil
		})},
		Editions: []format.Edition{{Name: "same2020.01.0", Arrays: []format.WireID{"example.same.text"}}},
	}
	return must(write(threeOf(7), writer.Registry(with(old)), writer.Editions("same"), writer.NoCompress()))
}

func Example_retiredID() {
	readText := func(_ *array.Exec, n *wire.Node) (array.Array, error) {
		value, err := strconv.ParseUint(string(n.Metadata), 10, 64)
		n.Require(err == nil, "the metadata is not a number")
		return builder.NewConstant(scalar.Of(value), n.Len), n.Err()
	}
	r := with(registry.Plugin{Name: "retired", Readers: []registry.Reader{{ID: "example.same.text", Read: readText}}})
	fmt.Println(storedAs(oldFile(), r)[0], levelsOf(oldFile(), r))
	// Output: example.same.text [7 7 7]
}

func Example_writeOnly() {
	asConstant := registry.WriterOf("same", "vortex.constant", func(_ *array.Exec, a *same) (*wire.Parts, error) {
		return &wire.Parts{Buffers: []wire.Buffer{{Bytes: wire.EncodeScalar(scalar.Of(a.value))}}}, nil
	})
	r := with(registry.Plugin{Name: "same", Writers: []registry.Writer{asConstant}})
	file := must(write(threeOf(7), writer.Registry(r), writer.NoCompress()))
	fmt.Println(storedAs(file, plugins.Default())[0], levelsOf(file, plugins.Default()))
	// Output: vortex.constant [7 7 7]
}

func Example_twoVersions() {
	const v1, v2 = "example.same", "example.same.v2"
	readV1 := func(_ *array.Exec, n *wire.Node) (array.Array, error) {
		if n.Require(len(n.Metadata) == 1, "the metadata is not one byte"); n.Err() != nil {
			return nil, n.Err()
		}
		return &same{array.NewBase(dtype.U64.DType(), n.Len), uint64(n.Metadata[0])}, nil
	}
	readV2 := func(_ *array.Exec, n *wire.Node) (array.Array, error) {
		return &same{array.NewBase(dtype.U64.DType(), n.Len), n.Fields().Uint(1)}, n.Err()
	}

	writeV1 := registry.WriterOf("same", v1, func(_ *array.Exec, a *same) (*wire.Parts, error) {
		if a.value > math.MaxUint8 {
			return nil, nil // declines, so the next writer is asked
		}
		return &wire.Parts{Metadata: []byte{byte(a.value)}}, nil
	})
	writeV2 := registry.WriterOf("same", v2, func(_ *array.Exec, a *same) (*wire.Parts, error) {
		return &wire.Parts{Metadata: wire.Message{}.Uint(1, a.value)}, nil
	})
	r := with(registry.Plugin{
		Name:    "same",
		Readers: []registry.Reader{{ID: v1, Read: readV1}, {ID: v2, Read: readV2}},
		Writers: []registry.Writer{writeV1, writeV2},
		Editions: []format.Edition{
			{Name: "same2025.01.0", Arrays: []format.WireID{v1}},
			{Name: "same2026.01.0", Arrays: []format.WireID{v2}},
		},
	})

	for _, edition := range []string{"same2026.01.0", "same2025.01.0"} {
		for _, value := range []uint64{7, 700} {
			if file, err := write(threeOf(value), writer.Registry(r), writer.Editions(edition), writer.NoCompress()); err != nil {
				fmt.Println(err)
			} else {
				fmt.Println(storedAs(file, r)[0], levelsOf(file, r))
			}
		}
	}
	// Output:
	// example.same [7 7 7]
	// example.same.v2 [700 700 700]
	// example.same [7 7 7]
	// column "level": not in the enabled editions: example.same.v2 needs edition same2026.01.0
}

func Example_replacedReader() {
	r := plugins.Default()
	builtIn := must(r.ArrayReader("vortex.constant"))
	logged := registry.Plugin{Name: "logged", Readers: []registry.Reader{{
		ID: "vortex.constant",
		Read: func(x *array.Exec, n *wire.Node) (array.Array, error) {
			fmt.Println("reading", n.Len, "rows of", n.DType)
			return builtIn(x, n)
		},
	}}}
	fmt.Println(r.Register(logged))
	check(r.Replace(logged))

	fmt.Println(levelsOf(must(write(array.FromSlice([]uint64{7, 7, 7}))), r))
	// Output:
	// plugin logged: reader "vortex.constant" belongs to plugin canonical; Replace takes it over
	// reading 3 rows of u64
	// [7 7 7]
}
