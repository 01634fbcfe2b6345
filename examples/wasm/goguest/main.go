//go:build wasip1

// Command goguest is the Go encoding example.xor as a WebAssembly module. Package guest says how to build it.
package main

import (
	"github.com/vortex/vortex/examples/xor"
	"github.com/vortex/vortex/plugins/wasm/guest"
)

func init() { guest.Serve(xor.Plugin()) }

func main() {}
