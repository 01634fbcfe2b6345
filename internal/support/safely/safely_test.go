package safely_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/internal/support/safely"
)

func TestAPanicIsAPluginsOnlyIfOneHadAPartInIt(t *testing.T) {
	require.ErrorIs(t, safely.Do(func() error { panic("from outside") }), format.ErrPlugin)

	var missing func() error
	err := safely.Do(missing)
	require.ErrorContains(t, err, "a bug in vortex: panic")
	require.NotErrorIs(t, err, format.ErrPlugin)
	require.True(t, safely.Broke(err))
}
