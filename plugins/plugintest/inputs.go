package plugintest

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/file/compressor"
	"github.com/vortex/vortex/internal/kernel"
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
			if turn++; turn%stride != 0 {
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
	for i, sample := range opts.Samples {
		c.guard(fmt.Sprint("sample ", i), func(x *array.Exec) error {
			if err := c.checkExtType(sample.DType()); err != nil {
				return err
			}
			if err := c.checkVerbatim(x, sample); err != nil || sample.Len() == 0 {
				return err
			}
			a, err := array.Canonicalize(x, sample, array.All(sample))
			if err != nil {
				return err
			}
			return c.checkSchemes(x, a, compressor.Memory{})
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

// checkSchemes offers a to each scheme. Memory is what they left for earlier arrays of its dtype.
func (c *checker) checkSchemes(x *array.Exec, a array.Array, memory compressor.Memory) error {
	for _, s := range c.plugin.Schemes {
		if !s.Accepts(a.DType()) {
			continue
		}
		if err := c.checkScheme(x, s, a, memory); err != nil {
			return fmt.Errorf("with scheme %s: %w", s.Name, err)
		}
	}
	return nil
}

var errDeclined = errors.New("the scheme declined")

func (c *checker) checkScheme(x *array.Exec, s registry.Scheme, a array.Array, memory compressor.Memory) error {
	var encoded array.Array
	spy := s
	spy.Encode = func(x *array.Exec, in *registry.Input) (_ array.Array, err error) {
		if s.Estimate != nil {
			if size, err := s.Estimate(x, in); err != nil {
				return nil, err
			} else if size < 0 && size != registry.Skip && size != registry.Sample {
				return nil, fmt.Errorf("the estimate is %d", size)
			}
		}
		if encoded, err = s.Encode(x, in); encoded == nil && err == nil {
			err = errDeclined
		}
		return encoded, err
	}
	// The children stay plain, or are compressed as in a default file, or as in a compact one.
	children := compressor.Verbatim(c.target)
	if turn := c.report.Encoded[s.Name] % 6; turn%2 == 1 {
		children = compressor.New(c.target, turn == 5)
	}
	var after compressor.Memory
	tree, err := c.writeTwice(x, func(x *array.Exec) (*wire.Tree, error) {
		after = maps.Clone(memory)
		return children.Compress(x, a, compressor.Options{Forced: &spy, Memory: after})
	})
	if errors.Is(err, errDeclined) {
		return nil
	} else if err != nil {
		return err
	}
	maps.Copy(memory, after)
	c.report.Encoded[s.Name]++
	want, err := newModel(x, a)
	if err != nil {
		return err
	}
	if err := c.checkArray(encoded, want); err != nil {
		return fmt.Errorf("before it is written: %w", err)
	}
	return c.checkTree(x, tree, want)
}

// writeTwice returns the tree that write makes, having checked that its bytes do not
// depend on what the recycled memory held.
func (c *checker) writeTwice(x *array.Exec, write func(*array.Exec) (*wire.Tree, error)) (tree *wire.Tree, err error) {
	var segments [2]segment
	for i, dirt := range []byte{0xa5, 0x5a} {
		c.soil(dirt)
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

// soil fills the memory that the next Exec is likely to get.
func (c *checker) soil(dirt byte) {
	x := c.x.Fork()
	defer x.Release()
	for size := 1 << 10; size <= 32<<10; size += size / 12 {
		b, _ := x.Alloc(size, 1) // far below the limit
		kernel.Fill(b, []byte{dirt})
	}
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

func (c *checker) reread(x *array.Exec, t *wire.Tree, want *model) (array.Array, error) {
	s, err := store(t)
	if err != nil {
		return nil, err
	}
	if t, err = wire.DecodeTree(s.bytes, s.ids, x.Limits()); err != nil {
		return nil, err
	}
	return wire.Read(x, c.registry, t, want.array.DType(), want.array.Len())
}

// checkTree checks the array that the bytes of t are read into, its copies, and damage to t.
func (c *checker) checkTree(x *array.Exec, t *wire.Tree, want *model) error {
	c.report.Arrays++
	t.Walk(func(node *wire.Tree) { c.seen[string(node.ID)] = true })
	a, err := c.reread(x, t, want)
	if err == nil {
		err = c.checkConcurrently(a, want)
	}
	if err == nil {
		err = c.checkArray(a, want)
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
	if a, err = c.reread(x, t, want); err != nil {
		return err
	}
	return want.compare(x, a)
}
