package plugintest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/internal/file/carried"
	"github.com/vortex/vortex/registry"
)

func (c *checker) warnf(detail string, args ...any) {
	if warning := fmt.Sprintf(detail, args...); !slices.Contains(c.report.Warnings, warning) {
		c.report.Warnings = append(c.report.Warnings, warning)
	}
}

// checkDeclarations fails an ID that could never be written, and warns of those that are declared only in part.
func (c *checker) checkDeclarations() {
	var needed, listed []format.WireID
	for _, w := range c.plugin.Writers {
		needed = append(needed, w.IDs...)
	}
	for _, s := range c.plugin.Schemes {
		needed = append(needed, s.IDs...)
	}
	slices.Sort(needed)
	for _, id := range slices.Compact(needed) {
		if err := registry.Require(c.target, id); err != nil {
			c.failures = append(c.failures, err)
		}
	}
	for _, e := range c.plugin.Editions {
		listed = append(listed, e.Arrays...)
		if strings.HasPrefix(e.Name, "core") {
			c.warnf("the edition %s is named as those of Rust Vortex are", e.Name)
		}
		for _, id := range e.Layouts {
			if _, err := c.registry.LayoutReader(id); err != nil {
				c.warnf("no plugin reads the layout %s", id)
			}
		}
		for _, id := range e.ExtTypes {
			if _, known := c.registry.ExtType(id); !known {
				c.warnf("no plugin reads the type %s", id)
			}
		}
	}
	for _, id := range slices.Concat(needed, listed) {
		if _, err := c.registry.ArrayReader(id); err != nil && id != "" {
			c.warnf("no plugin reads %s", id)
		}
	}
	for _, r := range c.plugin.Readers {
		warnOfOwn(c, r.ID)
	}
	for _, r := range c.plugin.LayoutReaders {
		warnOfOwn(c, r.ID)
	}
	for _, t := range c.plugin.ExtTypes {
		warnOfOwn(c, t.ID)
	}
}

func warnOfOwn[T registry.ID](c *checker, id T) {
	if carried.IsReserved(id) {
		c.warnf("%s is under a reserved prefix: give your IDs one of your own", id)
	}
	if _, listed := registry.EditionOf(c.registry, id); !listed {
		c.warnf("no edition has %s, so no file can be written with it", id)
	}
}
