package like_test

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/internal/support/like"
)

func TestPatternsMatchAsRegularExpressionsDo(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	draw := func(most int, choices ...string) (text string) {
		for range r.IntN(most) {
			text += choices[r.IntN(len(choices))]
		}
		return text
	}
	translate := strings.NewReplacer(`\%`, "%", "%", ".*", "_", ".")
	for range 2000 {
		pattern := draw(7, "a", "é", "%", "%", "_", `\%`, strings.Repeat("_", 33))
		p, err := like.Compile(pattern)
		require.NoError(t, err)
		oracle := regexp.MustCompile(`(?s)\A` + translate.Replace(pattern) + `\z`)
		for range 10 {
			text := draw(8, "a", "é", "%", "\n", strings.Repeat("a", 33))
			require.Equal(t, oracle.MatchString(text), p.Match([]byte(text)), "%q LIKE %q", text, pattern)
		}
	}
}

func TestLongPatternsWithUnderscores(t *testing.T) {
	p, err := like.Compile("%" + strings.Repeat("a_", 1000) + "b%")
	require.NoError(t, err)
	text := strings.Repeat("a", 20_000)
	for range 50 {
		assert.False(t, p.Match([]byte(text)))
	}
	assert.True(t, p.Match([]byte(text+"ba")))

	_, err = like.Compile("%" + strings.Repeat("_", like.MaxSearched+1) + "%")
	assert.ErrorContains(t, err, "at most 4096")
}

func TestLiterals(t *testing.T) {
	p, err := like.Compile(`ab%c\%d_é%%`)
	require.NoError(t, err)
	assert.Equal(t, []string{"ab", "c%d", "é"}, p.Literals())
}
