//go:build unix && !lite

package command

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestInATerminal drives a shell in a tmux server of its own.
func TestInATerminal(t *testing.T) {
	if _, err := exec.LookPath("tmux"); err != nil {
		t.Skip("tmux is not installed")
	}
	socket := filepath.Join(t.TempDir(), "s")
	tmux := func(args ...string) string {
		out, err := exec.Command("tmux", append([]string{"-u", "-f", "/dev/null", "-S", socket}, args...)...).CombinedOutput()
		require.NoError(t, err, "%s", out)
		return string(out)
	}
	expect := func(want string, keys ...string) (screen string) {
		t.Helper()
		tmux(append([]string{"send-keys"}, keys...)...)
		for deadline := time.Now().Add(time.Minute); !strings.Contains(screen, want); time.Sleep(20 * time.Millisecond) {
			require.True(t, time.Now().Before(deadline), "no %q in\n%s", want, screen)
			screen = tmux("capture-pane", "-p", "-J")
		}
		return screen
	}
	tmux("new-session", "-d", "-x", "120", "-y", "20", "-c", "../../fixtures/demo", "sh")
	defer tmux("kill-server")

	screen := expect("more columns do not fit", "vortex cat flights.csv", "Enter")
	assert.Contains(t, screen, "only 14 rows are shown")
	assert.Contains(t, screen, "year  month")

	expect("row 0 of 2005", "clear; vortex browse flights.csv; echo status $?", "Enter")
	expect("row 2004 of 2005", "G")
	assert.NotContains(t, expect("where dest", "/", "dest = 'LAX'", "Enter"), "row 0 of")
	expect("commonest values", "s")
	expect("status 0", "s", "q")
}
