package plugintest

import (
	"bytes"
	"cmp"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/writer"
)

// checkFile writes a as the column of a file and scans it. In turn, the array keeps its
// form or goes through the layouts and the compressor.
func (c *checker) checkFile(x *array.Exec, a array.Array, want *model) error {
	table, err := array.Table(array.Child{Name: "values", Array: a})
	if err != nil {
		return err
	}
	opts := []writer.Option{writer.Registry(c.registry), writer.Editions(c.editions...)}
	if c.report.Arrays%4 != 1 {
		opts = append(opts, writer.NoCompress())
	}
	var stored bytes.Buffer
	w, err := writer.New(x.Context(), &stored, table.DType(), opts...)
	if err != nil {
		return err
	}
	defer w.Abort()
	if err := cmp.Or(w.Write(table), w.Close()); err != nil {
		return err
	}
	file, err := reader.New(x.Context(), reader.Bytes(stored.Bytes()), reader.Registry(c.registry))
	if err != nil {
		return err
	}
	rows, err := file.ReadAll(x.Context(), reader.BatchRows(max(700, a.Len()/5)))
	if err != nil {
		return err
	}
	if table, err = array.As[*array.Struct](x, rows, array.All(rows)); err != nil {
		return err
	}
	return want.compare(x, table.Fields()[0])
}
