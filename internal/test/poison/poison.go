// Package poison has recycled memory overwritten for the whole run of a test that imports
// it. A run of benchmarks is left alone.
package poison

import (
	"os"
	"slices"
	"strings"

	"github.com/vortex/vortex/internal/support/pool"
)

func init() {
	// The flags are not parsed yet.
	if !slices.ContainsFunc(os.Args, func(arg string) bool { return strings.HasPrefix(arg, "-test.bench") }) {
		pool.Poison()
	}
}
