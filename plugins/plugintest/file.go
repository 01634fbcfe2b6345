package plugintest

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/internal/values/overwrite"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/registry"
	"github.com/vortex/vortex/writer"
)

// checkFile writes a as the column of a file and scans it. In turn, the array keeps its
// form or goes through the layouts and the compressor.
func (c *checker) checkFile(x *array.Exec, a array.Array, want *model) error {
	opts := slices.Clone(c.writing)
	if c.report.Arrays%4 != 1 {
		opts = append(opts, writer.NoCompress())
	}
	stored, err := c.writeFile(x, a, opts...)
	if err != nil {
		return err
	}
	file, err := reader.New(x.Context(), reader.Bytes(stored), reader.Registry(c.registry))
	if err != nil {
		return err
	}
	return checkScan(x, file, want)
}

// writeFile returns a file whose one column is a.
func (c *checker) writeFile(x *array.Exec, a array.Array, opts ...writer.Option) ([]byte, error) {
	table, err := array.Table(array.Child{Name: "values", Array: a})
	if err != nil {
		return nil, err
	}
	var stored bytes.Buffer
	w, err := writer.New(x.Context(), &stored, table.DType(), append(opts, writer.Registry(c.registry), writer.Editions(c.editions...))...)
	if err != nil {
		return nil, err
	}
	defer w.Abort()
	// What is encoded has to reach the plugin as it is. The rest is overwritten once it is written, as a caller's buffer may be.
	if isDecoded(table) {
		err = overwrite.After(x, table, w.Write)
	} else {
		err = w.Write(table)
	}
	err = cmp.Or(err, w.Close())
	return stored.Bytes(), err
}

func isDecoded(a array.Array) bool {
	parent, _ := a.(array.Parent)
	if parent == nil || !array.IsCanonical(a) {
		return array.IsCanonical(a)
	}
	return !slices.ContainsFunc(parent.Children(), func(child array.Child) bool { return !isDecoded(child.Array) })
}

// checkScan compares the one column of a scan, read in several batches, with the model.
func checkScan(x *array.Exec, file *reader.File, want *model, opts ...reader.ScanOption) error {
	rows, err := file.ReadAll(x.Context(), append(opts, reader.BatchRows(max(700, want.array.Len()/5)))...)
	if err != nil {
		return err
	}
	table, err := array.As[*array.Struct](x, rows, array.All(rows))
	if err != nil {
		return err
	}
	return want.compare(x, table.Fields()[0])
}

// usePortable has the writer check the plugin's module, which it does for one that it stores.
func (c *checker) usePortable(sandbox registry.Sandbox) {
	switch {
	case len(c.plugin.Portable) == 0:
	case sandbox == nil:
		c.report.Warnings = append(c.report.Warnings, "its Portable module is not checked without Options.Sandbox")
	default:
		c.writing = append(c.writing, writer.EmbedDecoders(sandbox))
	}
}
