package describe

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/vortex/vortex/compat/text"
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/support/display"
)

// String returns the description as a table for people.
func (d *Description) String() string {
	const longestValue = 32
	rows := [][]string{{"column", "dtype", "nulls", "min", "max", "distinct"}}
	for _, c := range d.Columns {
		rows = append(rows, []string{
			display.Escape(c.Name), display.Escape(c.DType.String()), strconv.FormatInt(c.Nulls, 10),
			display.Cut(shown(c.Min), longestValue), display.Cut(shown(c.Max), longestValue), c.distinctText(),
		})
	}
	grid := display.Grid{Right: []bool{false, false, true, false, false, true}}
	grid.Fit(rows...)
	out := grid.Append(grid.Append(fmt.Appendf(nil, "rows  %d\n\n", d.Rows), rows[0]), grid.Rule())
	for _, row := range rows[1:] {
		out = grid.Append(out, row)
	}
	return string(out)
}

func (c Column) distinctText() string {
	if c.Distinct > mostHashes {
		return fmt.Sprint("~", c.Distinct)
	}
	return strconv.FormatInt(c.Distinct, 10)
}

func shown(value scalar.Scalar) string {
	texts, err := text.Strings(array.NewExec(context.Background(), format.Limits{}), builder.NewConstant(value, 1))
	if err != nil || value.IsNull() {
		return "-"
	}
	return display.Escape(texts[0])
}

// MarshalJSON gives the keys name, dtype, nulls, min, max and distinct. The extremes are as JSON Lines has them.
func (c Column) MarshalJSON() ([]byte, error) {
	var out struct {
		Name     string          `json:"name"`
		DType    string          `json:"dtype"`
		Nulls    int64           `json:"nulls"`
		Min      json.RawMessage `json:"min"`
		Max      json.RawMessage `json:"max"`
		Distinct int64           `json:"distinct"`
	}
	extremes, err := c.extremesAsJSON()
	if err == nil {
		err = json.Unmarshal(extremes, &out)
	}
	if err != nil {
		return nil, err
	}
	out.Name, out.DType, out.Nulls, out.Distinct = c.Name, c.DType.String(), c.Nulls, c.Distinct
	return json.Marshal(out)
}

func (c Column) extremesAsJSON() ([]byte, error) {
	row, err := array.Table(
		array.Child{Name: "min", Array: builder.NewConstant(c.Min, 1)}, array.Child{Name: "max", Array: builder.NewConstant(c.Max, 1)})
	if err != nil {
		return nil, err
	}
	var line bytes.Buffer
	w, err := text.NewWriter(context.Background(), &line, text.JSONLines, row.DType(), text.WriteOptions{})
	if err != nil {
		return nil, err
	}
	if err := w.Write(row); err != nil {
		return nil, err
	}
	err = w.Close()
	return line.Bytes(), err
}
