// Vortex converts, prints, inspects and verifies Vortex files. Run "vortex --help" for its commands.
package main

import "github.com/vortex/vortex/cmd/command"

func main() { command.Main() }
