package vortexio_test

import (
	"log"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/vortex/vortex/compat/beam/vortexio"
	"github.com/vortex/vortex/examples/xor"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/registry"
)

type Flight struct {
	Origin string   `vortex:"origin"`
	Delay  *float64 `vortex:"dep_delay"`
}

func init() { vortexio.Register[Flight]() }

func Example() {
	_, s := beam.NewPipelineWithRoot()
	flights, err := vortexio.Read[Flight](s, "s3://bucket/flights/", vortexio.ReadOptions{Where: "dest = 'SFO'"})
	if err != nil {
		log.Fatal(err)
	}
	if err := vortexio.Write[Flight](s, "s3://bucket/to-sfo/", flights, vortexio.WriteOptions{Shards: 8}); err != nil {
		log.Fatal(err)
	}
}

var ourPlugins = vortexio.RegisterPlugins("ours", func() (*registry.Registry, error) {
	r := plugins.Default()
	return r, r.Register(xor.Plugin())
})

func ExampleRegisterPlugins() {
	_, s := beam.NewPipelineWithRoot()
	if _, err := vortexio.Read[Flight](s, "s3://bucket/flights/", vortexio.ReadOptions{Plugins: ourPlugins}); err != nil {
		log.Fatal(err)
	}
}
