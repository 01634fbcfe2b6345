package plugintest_test

import (
	"context"
	"io"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/plugins/plugintest"
	"github.com/vortex/vortex/registry"
)

// bytesFormat is a file format for one column of u8, with the named fault.
func bytesFormat(fault string) registry.Plugin {
	read := func(_ context.Context, in registry.FormatInput) (*registry.Contents, error) {
		r, _ := in.Open()
		data, _ := io.ReadAll(r)
		if fault != "panics" && len(data) == 0 || data[0] != 'B' {
			if fault == "has no kind" {
				return nil, io.ErrNoProgress
			}
			return nil, format.Corruptf("no mark")
		}
		if fault == "drops a row" && len(data) > 1 {
			data = data[1:]
		}
		table, err := array.Table(array.Child{Name: "v", Array: array.FromSlice(data[1:])})
		return &registry.Contents{DType: table.DType(), Batches: func(yield func(array.Array, error) bool) { yield(table, nil) }}, err
	}
	write := func(ctx context.Context, out registry.FormatOutput, contents *registry.Contents) error {
		if contents.DType.String() != "struct<v: u8>" {
			return format.Unsupportedf("any but u8")
		}
		data := []byte("B")
		for batch, err := range contents.Batches {
			if err != nil && fault == "passes over errors" {
				break
			}
			if err != nil {
				return err
			}
			table, _ := batch.(*array.Struct)
			values, _, _ := array.Numbers[uint8](array.NewExec(ctx, format.Limits{}), table.Fields()[0])
			data = append(data, values...)
		}
		if fault == "changes a value" && len(data) > 1 {
			data[1]++
		}
		_, err := out.Write(data)
		return err
	}
	return registry.Plugin{
		Name: "bytes", FormatReaders: []registry.FormatReader{{Name: "bytes", Read: read}}, FormatWriters: []registry.FormatWriter{{Name: "bytes", Write: write}},
	}
}

func TestFaultsOfAFileFormatAreFound(t *testing.T) {
	plugintest.Run(t, bytesFormat(""))
	files := map[string][][]byte{"bytes": make([][]byte, 20)}
	for i := range files["bytes"] {
		files["bytes"][i] = []byte("B")
	}
	for _, fault := range []string{"panics", "has no kind", "drops a row", "passes over errors", "changes a value"} {
		_, err := plugintest.Check(t.Context(), bytesFormat(fault), plugintest.Options{Files: files})
		require.Error(t, err, fault)
	}
}
