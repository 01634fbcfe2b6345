// Command rewrite converts the file IN to OUT. It is built inside an earlier release, whose whole command takes minutes to compile.
package main

import (
	"context"
	"log"
	"os"

	"github.com/vortex/vortex/compat/convert"
)

func main() {
	if err := convert.File(context.Background(), os.Args[1], os.Args[2], convert.Options{}); err != nil {
		log.Fatal(err)
	}
}
