package browse

import (
	"fmt"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/compat/convert"
	"github.com/vortex/vortex/internal/support/display"
	"github.com/vortex/vortex/reader"
)

const testWidth, testHeight = 70, 13

func open(t *testing.T, rows int) *model {
	var lines strings.Builder
	for i := range rows {
		fmt.Fprintf(&lines, `{"n":%d,"word":"w%d\u001b[2J","long":"%s","more":"%[3]s","tags":{"a":[%[1]d]}}`+"\n", i, i%3, strings.Repeat("x", 50))
	}
	input, err := convert.Open(t.Context(), reader.Bytes([]byte(lines.String())), convert.JSONLines, convert.Options{})
	require.NoError(t, err)
	t.Cleanup(input.Close)
	input, err = input.Stored(t.Context())
	require.NoError(t, err)
	table, _ := input.Scanner().(reader.Table)
	m := newModel(t.Context(), "test", table, error.Error)
	send(m, tea.WindowSizeMsg{Width: testWidth, Height: testHeight})
	return m
}

func send(m *model, msg tea.Msg) {
	for _, cmd := m.Update(msg); cmd != nil; {
		_, cmd = m.Update(cmd())
	}
}

// press types the keys, with a line feed for enter, and returns the screen.
func press(t *testing.T, m *model, keys string) string {
	for _, key := range keys {
		msg := tea.KeyPressMsg{Code: key, Text: string(key)}
		if code, special := map[rune]rune{'\n': tea.KeyEnter, '\x1b': tea.KeyEscape}[key]; special {
			msg = tea.KeyPressMsg{Code: code}
		}
		send(m, msg)
	}
	content := m.View().Content
	require.NotContains(t, content, "\x1b[2J")
	lines := strings.Split(ansi.Strip(content), "\n")
	require.Len(t, lines, testHeight)
	for _, line := range lines {
		require.LessOrEqual(t, display.Width(line), testWidth, line)
	}
	return ansi.Strip(content)
}

func TestMoving(t *testing.T) {
	m := open(t, 40_000)
	assert.Contains(t, press(t, m, ""), `w1\x1b[2J`)
	for _, step := range [][2]string{
		{"k", "row 0 of 40000"}, {"jjjjjjjjjjjj", "row 12 of"}, {" ", "row 22 of"}, {"bbb", "row 0 of"},
		{"G", "row 39999 of"}, {"j ", "row 39999 of"}, {"b", "row 39989 of"}, {":777\n", "row 777 of"}, {"k", "row 776 of"},
		{"$", `{"a":[776]}`}, {"\n", "    776"}, {"\x1br", `word  w2\x1b[2J`}, {"\x1b0", "column 1 of 5"},
	} {
		assert.Contains(t, press(t, m, step[0]), step[1], step[0])
	}
}

func TestFiltering(t *testing.T) {
	m := open(t, 40_000)
	for _, step := range [][2]string{
		{"/nn = 1\n", `no column "nn"`}, {"\x1b/n < 0\n", "no row of"}, {"jG\n\x1b/n < 5 OR n > 39990\n", "row 0 of"},
		{"jjjjj", "row 39991 of"}, {"G", "row 39999 of"}, {"kkkkkkkkkkk", "row 2 of"}, {"ls", "rows  14"}, {"", "commonest values"},
		{"\x1b\x1b0s", "ten equal ranges"}, {"", "4000  ███"}, {"G", "vortex."},
	} {
		assert.Contains(t, press(t, m, step[0]), step[1], step[0])
	}
}
