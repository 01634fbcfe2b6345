package command

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/internal/test/fakestore"
)

// TestLocations gives each script an object store of its own on loopback, whose address is $HOST.
func TestLocations(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/location", RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			server := httptest.NewServer(new(fakestore.Store))
			env.Defer(server.Close)
			for name, value := range fakestore.Environment(server.URL) {
				env.Setenv(name, value)
			}
			env.Setenv("HOST", server.Listener.Addr().String())
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"fails": failsWith(exitFailure), "misused": failsWith(exitUsage)},
	})
}

func TestAServerWithoutRanges(t *testing.T) {
	const rows = 200_000 // more than a server may answer a range with
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "n\n"+strings.Repeat("12\n", rows))
	}))
	defer server.Close()
	out, err := exec.Command("vortex", "count", server.URL+"/t.csv").CombinedOutput()
	require.NoError(t, err, "%s", out)
	require.Equal(t, fmt.Sprintln(rows), string(out))
}
