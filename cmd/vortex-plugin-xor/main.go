// Command vortex-plugin-xor serves the example encoding to a host, as in
//
//	vortex convert in.parquet out.vortex --plugin ./vortex-plugin-xor --encoding price=example.xor
package main

import (
	"github.com/vortex/vortex/examples/xor"
	"github.com/vortex/vortex/plugins/remote"
)

func main() { remote.Serve(xor.Plugin()) }
