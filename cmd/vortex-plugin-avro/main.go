// Command vortex-plugin-avro serves the file format avro, Avro's object container files, as in
//
//	vortex convert events.avro events.vortex --plugin ./vortex-plugin-avro
package main

import (
	"github.com/vortex/vortex/cmd/vortex-plugin-avro/internal/avro"
	"github.com/vortex/vortex/plugins/remote"
)

func main() { remote.Serve(avro.Plugin()) }
