package plugintest_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/expr"
	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/plugins/function"
	"github.com/vortex/vortex/plugins/plugintest"
	"github.com/vortex/vortex/registry"
	"github.com/vortex/vortex/writer"
)

func TestTheBuiltInFunctionsPass(t *testing.T) {
	times := Must(writer.Column(t.Context(), []time.Time{time.Unix(-5, 0), time.Unix(1e9, 7), time.Unix(2e9, 0)}))
	report := Must(plugintest.Check(t.Context(), function.Plugin(), plugintest.Options{Samples: []array.Array{times}}))
	assert.Equal(t, []string{"ilike_escape", "like_escape"}, report.Unread, "these take three arguments, one of them constant")
}

func TestFalseClaimsOfFunctionsAreCaught(t *testing.T) {
	for want, planted := range map[string]struct {
		name  string
		claim func(*expr.Kernel)
	}{
		"claims to be increasing": {"*", func(k *expr.Kernel) { k.Increasing = true }},
		"Predicate does not":      {"starts_with", func(k *expr.Kernel) { k.Predicate = array.In() }},
		"passes its Member":       {"list_contains", func(k *expr.Kernel) { k.Member = array.In() }},
		"claims to pick a member": {"+", func(k *expr.Kernel) { k.PicksMember = true }},
	} {
		honest := Must(plugins.Default().Function(planted.name))
		liar := expr.Function{Name: "liar", Bind: func(args []expr.Argument) (expr.Kernel, error) {
			k, err := honest.Bind(args)
			planted.claim(&k)
			return k, err
		}}
		_, err := plugintest.Check(t.Context(), registry.Plugin{Name: "liar", Functions: []expr.Function{liar}}, plugintest.Options{})
		assert.ErrorContains(t, err, want)
	}
}
