package plugintest_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/expr"
	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/plugins/function"
	"github.com/vortex/vortex/plugins/plugintest"
	"github.com/vortex/vortex/registry"
)

func TestTheBuiltInFunctionsPass(t *testing.T) { plugintest.Run(t, function.Plugin()) }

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
