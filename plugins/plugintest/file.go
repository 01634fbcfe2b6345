package plugintest

import "github.com/vortex/vortex/format/array"

func (c *checker) checkFile(array.Array, *model) error { return nil }
