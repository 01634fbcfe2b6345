//go:build lite

package convert

import (
	"context"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/registry"
)

// arrowPlugins refuses by name the formats that this build leaves out.
func arrowPlugins() []registry.Plugin {
	p := registry.Plugin{Name: "arrow"}
	for _, name := range []string{"parquet", "arrow", "arrows"} {
		err := format.Unsupportedf("the format %s, in a build with the tag lite", name)
		p.FormatReaders = append(p.FormatReaders, registry.FormatReader{
			Name: name, Read: func(context.Context, registry.FormatInput) (*registry.Contents, error) { return nil, err },
		})
		p.FormatWriters = append(p.FormatWriters, registry.FormatWriter{
			Name: name, Write: func(context.Context, registry.FormatOutput, *registry.Contents) error { return err },
		})
	}
	return []registry.Plugin{p}
}
