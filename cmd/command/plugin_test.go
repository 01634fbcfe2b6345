package command

import (
	"fmt"
	"os"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/vortex/vortex/examples/ipv4"
	"github.com/vortex/vortex/examples/xor"
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/plugins/remote"
	"github.com/vortex/vortex/registry"
)

// servePlugin is the plugin programs of the scripts. Its first argument picks one.
func servePlugin() {
	fmt.Fprintln(os.Stderr, "started with", os.Args[2:])
	remote.Serve(map[string]registry.Plugin{"net": ipv4.Plugin(), "versions": twoVersions()}[os.Args[1]])
}

// twoVersions is example.xor with a second ID, which it writes where it may.
func twoVersions() registry.Plugin {
	const v2 = "example.xor.v2"
	p := xor.Plugin()
	asV2 := registry.WriterOf(p.Writers[0].Encoding, v2, p.Writers[0].Write)
	p.Writers = append([]registry.Writer{asV2}, p.Writers...)
	p.Readers = append(p.Readers, registry.Reader{ID: v2, Read: p.Readers[0].Read})
	p.Editions = append(p.Editions, format.Edition{Name: "xor2027.01.0", Arrays: []format.WireID{v2}})
	return p
}

// program NAME makes bin/vortex-plugin-NAME.
func program(ts *testscript.TestScript, _ bool, args []string) {
	script := "#!/bin/sh\nexec serve-plugin " + args[0] + " \"$@\"\n"
	ts.Check(os.WriteFile(ts.MkAbs("script"), []byte(script), 0o600))
	// Another process copies it, since one that this process has had open while it forked cannot be run.
	ts.Check(ts.Exec("install", "script", "bin/vortex-plugin-"+args[0]))
}
