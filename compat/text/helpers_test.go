package text_test

import (
	"bytes"
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/compat/text"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/internal/test/testkit"
)

// read returns the rows of some text, and the notes on one line each.
func read(ctx context.Context, input string, f text.Format, o text.ReadOptions) (_ array.Array, notes string, _ error) {
	r, err := text.NewReader(ctx, strings.NewReader(input), f, o)
	if err != nil {
		return nil, "", err
	}
	var batches []array.Array
	for batch, err := range r.Batches(ctx) {
		if err != nil {
			return nil, "", err
		}
		batches = append(batches, batch)
	}
	table, err := builder.Chunks(r.DType(), batches...)
	return table, strings.Join(r.Notes(), "\n"), err
}

func mustRead(t *testing.T, input string, f text.Format, o text.ReadOptions) array.Array {
	t.Helper()
	table, _, err := read(t.Context(), input, f, o)
	require.NoError(t, err)
	return table
}

func write(t *testing.T, a array.Array, f text.Format, o text.WriteOptions) string {
	t.Helper()
	var out bytes.Buffer
	w, err := text.NewWriter(t.Context(), &out, f, a.DType(), o)
	require.NoError(t, err)
	require.NoError(t, w.Write(a))
	require.NoError(t, w.Close())
	return out.String()
}

func withSchema(schema string) text.ReadOptions {
	return text.ReadOptions{Schema: testkit.Must(text.ParseSchema(schema))}
}

// soleColumn returns the dtype of the column "v", and its values as JSON, with spaces between.
func soleColumn(t *testing.T, table array.Array) (dt, values string) {
	t.Helper()
	lines := write(t, table, text.JSONLines, text.WriteOptions{})
	values = strings.NewReplacer(`{"v":`, "", "}\n", " ").Replace(lines)
	return table.DType().Fields()[0].DType.String(), strings.TrimSpace(values)
}
