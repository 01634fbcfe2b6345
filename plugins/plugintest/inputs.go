package plugintest

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/file/compressor"
	"github.com/vortex/vortex/internal/support/safely"
	"github.com/vortex/vortex/plugins/internal/trial"
	"github.com/vortex/vortex/registry"
)

// patience is how long the checks of one array may take. They usually take milliseconds.
var patience = time.Minute

// guard runs the checks of one input, and records an error, a panic or a hang.
func (c *checker) guard(input string, check func(x *array.Exec) error) {
	if c.done() {
		return
	}
	result := make(chan error, 1)
	go func() {
		x := c.x.Fork()
		defer x.Release()
		result <- safely.Do(func() error { return check(x) })
	}()
	select {
	case err := <-result:
		if p, ok := errors.AsType[*safely.PanicError](err); ok {
			c.failf("%s: %w\n%s", input, err, p.Stack)
		} else if err != nil {
			c.failf("%s: %w", input, err)
		}
	case <-time.After(patience):
		c.hung = true
		c.failf("%s: no answer after %s", input, patience)
	}
}

func (c *checker) checkGenerated(seed uint64) {
	dtypes := slices.DeleteFunc(trial.DTypes(c.registry), func(dt dtype.DType) bool { return !c.concerns(dt) })
	// A plugin for many dtypes sees each shape with only some of them.
	const fullCoverage = 5
	stride, turn := max(1, len(dtypes)/fullCoverage)|1, 0
	for _, dt := range dtypes {
		memory := map[bool]compressor.Memory{false: {}, true: {}}
		for recipe := range trial.Recipes(dt, seed) {
			turn++
			if turn%stride != 0 {
				continue
			}
			c.guard(recipe.String(), func(x *array.Exec) error {
				a, err := recipe.Make(x)
				if err != nil {
					return err
				}
				if c.writes(a.Encoding()) {
					if err := c.checkVerbatim(x, a); err != nil {
						return err
					}
				}
				return c.checkSchemes(x, a, memory[a.DType().Nullable()])
			})
		}
	}
}

// concerns reports whether the plugin encodes or writes canonical arrays of dt.
func (c *checker) concerns(dt dtype.DType) bool {
	yes := false
	c.guard(dt.String(), func(x *array.Exec) error {
		for _, s := range c.plugin.Schemes {
			yes = yes || s.Accepts(dt) || s.Accepts(dt.AsNullable())
		}
		empty, err := builder.New(x, dt).Finish()
		yes = yes || err == nil && c.writes(empty.Encoding())
		return err
	})
	return !c.done() && yes
}

func (c *checker) writes(e array.Encoding) bool {
	return slices.ContainsFunc(c.plugin.Writers, func(w registry.Writer) bool { return w.Encoding == e })
}

func (c *checker) checkGiven(opts Options) {
	samples := slices.Clone(opts.Samples)
	c.guard("its types", func(*array.Exec) error {
		samples = append(samples, c.typeSamples(c.x.Fork())...)
		return nil
	})
	for i, sample := range samples {
		c.guard(fmt.Sprint("sample ", i), func(x *array.Exec) error {
			if err := c.checkExtType(sample.DType()); err != nil {
				return err
			}
			if err := c.checkConversions(x, sample); err != nil {
				return err
			}
			if err := c.checkVerbatim(x, sample); err != nil || sample.Len() == 0 {
				return err
			}
			a, err := array.Canonicalize(x, sample, array.All(sample))
			if err != nil {
				return err
			}
			if err := c.checkSchemes(x, a, compressor.Memory{}); err != nil {
				return err
			}
			return c.checkVariations(x, a)
		})
	}
	for i, stored := range opts.Stored {
		c.guard(fmt.Sprint("stored tree ", i), func(x *array.Exec) error {
			want, err := newModel(x, stored.Want)
			if err != nil {
				return err
			}
			return c.checkTree(x, stored.Tree, want)
		})
	}
}

func (c *checker) checkVerbatim(x *array.Exec, a array.Array) error {
	want, err := newModel(x, a)
	if err != nil {
		return err
	}
	if err := c.checkArray(a, want); err != nil {
		return err
	}
	tree, err := c.writeTwice(x, func(x *array.Exec) (*wire.Tree, error) {
		return compressor.Verbatim(c.target).Compress(x, a, compressor.Options{})
	})
	if err != nil {
		return err
	}
	return c.checkTree(x, tree, want)
}

// writeTwice returns the tree that write makes, having checked that its bytes do not
// depend on what the recycled memory held.
func (c *checker) writeTwice(x *array.Exec, write func(*array.Exec) (*wire.Tree, error)) (tree *wire.Tree, err error) {
	var segments [2]segment
	for i := range segments {
		if tree, err = write(x); err != nil {
			return nil, err
		}
		if segments[i], err = store(tree); err != nil {
			return nil, err
		}
	}
	if !bytes.Equal(segments[0].bytes, segments[1].bytes) {
		return nil, errors.New("equal input gave different bytes: look for memory from Exec that is not overwritten, such as padding")
	}
	return tree, nil
}

// segment is a tree as a file holds it.
type segment struct {
	bytes []byte
	ids   []format.WireID
}

func store(t *wire.Tree) (s segment, err error) {
	pieces, _, err := t.Encode(func(id format.WireID) uint16 {
		if !slices.Contains(s.ids, id) {
			s.ids = append(s.ids, id)
		}
		return uint16(slices.Index(s.ids, id))
	})
	s.bytes = slices.Concat(pieces...)
	return s, err
}

// reread returns the array that the bytes of t are read into, and a check that they are still as they were.
func (c *checker) reread(x *array.Exec, t *wire.Tree, want *model) (_ array.Array, intact func() error, _ error) {
	s, err := store(t)
	if err != nil {
		return nil, nil, err
	}
	before := bytes.Clone(s.bytes)
	if t, err = wire.DecodeTree(s.bytes, s.ids, x.Limits()); err != nil {
		return nil, nil, err
	}
	a, err := wire.Read(x, c.registry, t, want.array.DType(), want.array.Len())
	return a, func() error {
		if !bytes.Equal(before, s.bytes) {
			return errors.New("it wrote into the node's bytes, which may be a mapped file, and are shared with other reads")
		}
		return nil
	}, err
}

// checkTree checks the array that the bytes of t are read into, its copies, and damage to t.
func (c *checker) checkTree(x *array.Exec, t *wire.Tree, want *model) error {
	c.report.Arrays++
	t.Walk(func(node *wire.Tree) { c.seen[string(node.ID)] = true })
	a, intact, err := c.reread(x, t, want)
	if err == nil {
		err = cmp.Or(c.checkConcurrently(a, want), c.checkArray(a, want))
		err = cmp.Or(intact(), err)
	}
	if err != nil {
		return fmt.Errorf("read from its bytes: %w", err)
	}
	if err := c.checkRanged(t, want); err != nil {
		return fmt.Errorf("read from buffers that are fetched on demand: %w", err)
	}
	n := a.Len()
	for _, rows := range []array.Rows{array.All(a), array.Range(n/3, n/2), {}} {
		if err := c.checkCopy(x, array.Select(a, rows), want.pick(rows)); err != nil {
			return fmt.Errorf("%s written again: %w", describe(rows), err)
		}
	}
	if err := c.checkFile(x, a, want); err != nil {
		return fmt.Errorf("through a file: %w", err)
	}
	return c.checkDamage(t, want.array.DType(), n)
}

func (c *checker) checkCopy(x *array.Exec, a array.Array, want *model) error {
	t, err := compressor.Verbatim(c.target).Compress(x, a, compressor.Options{})
	if err != nil {
		return err
	}
	if a, _, err = c.reread(x, t, want); err != nil {
		return err
	}
	return want.compare(x, a)
}
