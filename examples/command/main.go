// Command command is the vortex command with a plugin of each kind built in.
package main

import (
	"github.com/vortex/vortex/cmd/command"
	"github.com/vortex/vortex/examples/ipv4"
	"github.com/vortex/vortex/examples/lines"
	"github.com/vortex/vortex/examples/pages"
	"github.com/vortex/vortex/examples/words"
	"github.com/vortex/vortex/examples/xor"
)

func main() {
	command.Main(xor.Plugin(), pages.Plugin(), words.Plugin(), ipv4.Plugin(), lines.Plugin())
}
