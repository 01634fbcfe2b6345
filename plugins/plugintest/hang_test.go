package plugintest

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/registry"
)

func TestHangIsReported(t *testing.T) {
	defer func(usual time.Duration) { patience = usual }(patience)
	patience = 50 * time.Millisecond
	stuck := func(dtype.DType) bool {
		<-t.Context().Done()
		return false
	}
	decline := func(*array.Exec, *registry.Input) (array.Array, error) { return nil, nil }
	_, err := Check(t.Context(), registry.Plugin{Name: "stuck", Schemes: []registry.Scheme{{Name: "stuck", Accepts: stuck, Encode: decline}}}, Options{})
	require.ErrorContains(t, err, "no answer after")
}
