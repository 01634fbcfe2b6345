package convert_test

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/compat/convert"
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/writer"
)

func TestEveryWholeRowComesBeforeTheError(t *testing.T) {
	table := Must(array.Table(array.Child{Name: "n", Array: array.FromSlice(make([]int64, 700))}))
	var data bytes.Buffer
	stream := Must(writer.NewStream(t.Context(), &data, table.DType()))
	for range 4 {
		require.NoError(t, stream.Write(table))
	}
	for f, headerLines := range map[convert.Format]int{convert.CSV: 1, convert.JSONLines: 0, convert.Table: 2} {
		torn := bytes.NewReader(data.Bytes()[:data.Len()-1])
		input := Must(convert.OpenAll(t.Context(), []convert.Source{{Format: convert.VortexStream, Pipe: torn}}, convert.Options{}))
		var out bytes.Buffer
		err := input.Write(t.Context(), &out, f)
		require.ErrorIs(t, err, format.ErrCorrupt)
		require.ErrorContains(t, err, "after row 2100")
		assert.Equal(t, 2100+headerLines, strings.Count(out.String(), "\n"), f)
	}
}

func TestEveryFormatComesCompressedThroughAPipe(t *testing.T) {
	const table = "id,name\n1,Zoë\n"
	for _, name := range (convert.Options{}).FormatNames() {
		for _, suffix := range []string{"", ".gz", ".zst"} {
			f := convert.Format(name + suffix)
			pipe := struct{ io.Reader }{bytes.NewReader(turn(t, []byte(table), convert.CSV, f, convert.Options{}))}
			input, err := convert.OpenAll(t.Context(), []convert.Source{{Format: f, Pipe: pipe}}, convert.Options{})
			require.NoError(t, err, f)
			var out bytes.Buffer
			require.NoError(t, input.Write(t.Context(), &out, convert.CSV), f)
			assert.Equal(t, table, out.String(), f)
		}
	}
}
