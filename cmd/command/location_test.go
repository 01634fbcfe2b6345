package command

import (
	"net/http/httptest"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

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
