package text_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/compat/text"
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
)

func TestSchemasAreSpelledAsTheyPrint(t *testing.T) {
	const schema = `a: u16?, "odd, name": decimal(9,-2), t: timestamp[ms, UTC]?, s: struct<l: list<uuid?>, d: date[days]>?, j: json`
	fields, err := text.ParseSchema(schema)
	require.NoError(t, err)
	assert.Equal(t, "struct<"+schema+">", dtype.Struct(fields...).String())
}

func TestBadSchemasAreRefused(t *testing.T) {
	for _, schema := range []string{"a", "a:", "a:int", "a:decimal(9)", "a:decimal(99,0)", "a:list<i8", "a:time[days]", "a:date[days, UTC]"} {
		_, err := text.ParseSchema(schema)
		require.ErrorIs(t, err, format.ErrInvalid, schema)
	}
	_, err := text.ParseSchema("a:" + strings.Repeat("list<", 100) + "i8" + strings.Repeat(">", 100))
	require.ErrorIs(t, err, format.ErrLimit)
}
