package plugintest

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/file/carried"
	"github.com/vortex/vortex/internal/file/compressor"
	"github.com/vortex/vortex/registry"
)

// checkSchemes offers a to each scheme. Memory is what they left for earlier arrays of its dtype.
func (c *checker) checkSchemes(x *array.Exec, a array.Array, memory compressor.Memory) error {
	for _, s := range c.plugin.Schemes {
		if !s.Accepts(a.DType()) {
			continue
		}
		if err := c.checkScheme(x, s, a, memory); err != nil && !errors.Is(err, errDeclined) {
			return fmt.Errorf("with scheme %s: %w", s.Name, err)
		}
	}
	return nil
}

var errDeclined = errors.New("the scheme declined")

// spy is a scheme that keeps what it last estimated and encoded, and that fails where it would decline.
type spy struct {
	registry.Scheme
	estimate int
	encoded  array.Array
}

func spyOn(s registry.Scheme) *spy {
	spy := &spy{Scheme: s, estimate: registry.Sample}
	spy.Encode = func(x *array.Exec, in *registry.Input) (_ array.Array, err error) {
		if s.Estimate != nil {
			if spy.estimate, err = s.Estimate(x, in); err != nil {
				return nil, err
			}
		}
		if spy.estimate < registry.Sample {
			return nil, fmt.Errorf("the estimate is %d", spy.estimate)
		}
		spy.encoded, err = s.Encode(x, in)
		if spy.encoded == nil && err == nil {
			err = errDeclined
		}
		return spy.encoded, err
	}
	return spy
}

func (c *checker) checkScheme(x *array.Exec, s registry.Scheme, a array.Array, memory compressor.Memory) error {
	want, err := copiedModel(x, a)
	if err != nil {
		return err
	}
	// The children stay plain, or are compressed as in a default file, or as in a compact one.
	children, turn := compressor.Verbatim(c.target), c.report.Encoded[s.Name]%6
	if turn%2 == 1 {
		children = compressor.New(c.target, turn == 5)
	}
	spy := spyOn(s)
	var after compressor.Memory
	tree, err := c.writeTwice(x, func(x *array.Exec) (*wire.Tree, error) {
		after = maps.Clone(memory)
		tree, err := children.Compress(x, a, compressor.Options{Forced: &spy.Scheme, Memory: after})
		if changed := want.compare(x, a); changed != nil {
			return nil, fmt.Errorf("it changed its input: %w", changed)
		}
		return tree, err
	})
	if err != nil {
		return err
	}
	maps.Copy(memory, after)
	c.report.Encoded[s.Name]++
	if !slices.Contains(s.IDs, tree.ID) && !carried.IsReserved(tree.ID) {
		c.warnf("scheme %s writes %s, which is not among its IDs", s.Name, tree.ID)
	}
	if err := cmp.Or(checkEstimate(spy.estimate, tree, turn%2 == 1), c.noteVariety(s.Name, want.array)); err != nil {
		return err
	}
	if err := c.checkArray(spy.encoded, want); err != nil {
		return fmt.Errorf("before it is written: %w", err)
	}
	return c.checkTree(x, tree, want)
}

// checkEstimate reports one that would make its scheme always win, or never. Children that
// are left plain bound the size from above, and compressed ones from below.
func checkEstimate(estimate int, tree *wire.Tree, childrenCompressed bool) error {
	const factor, slack = 8, 1024
	size := tree.Size()
	if estimate >= 0 && (childrenCompressed && estimate < (size-slack)/factor || !childrenCompressed && estimate > size*factor+slack) {
		return fmt.Errorf("the estimate is %d bytes, but the result takes %d", estimate, size)
	}
	return nil
}
