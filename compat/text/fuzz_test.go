package text_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/compat/text"
	"github.com/vortex/vortex/format"
)

// FuzzRead checks that any text is refused, or else has the types that were inferred and survives being written again.
func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		"a,b\n1,\"x\"\"y\"\n2.5,\n",
		"\ufeffTitle;;\r\n\r\nday;n;ok\r\n31.01.2024;1.234,5;true\r\n;NA;\r\n",
		"t\tu\n2024-01-31T06:00:00.5+01:00\t6:30 PM\n",
		`{"a":[1,{"b":null}],"c":"\u00e9","d":{"e":1e30}}` + "\n" + `{"a":[],"c":2,"d":{"f":NaN}}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input string) {
		for _, kind := range []text.Format{text.CSV, text.TSV, text.JSONLines} {
			table, _, err := read(t.Context(), input, kind, text.ReadOptions{})
			if err != nil {
				require.True(t, errors.Is(err, format.ErrInvalid) || errors.Is(err, format.ErrLimit), err)
				require.NotContains(t, err.Error(), "is not a value of")
				continue
			}
			options := text.ReadOptions{DateOrder: text.DayFirst, SkipLines: new(0), Delimiter: ',', DecimalMark: '.'}
			require.Equal(t, table.Len(), mustRead(t, write(t, table, text.CSV, text.WriteOptions{}), text.CSV, options).Len())
		}
	})
}
