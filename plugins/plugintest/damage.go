package plugintest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/support/safely"
	"github.com/vortex/vortex/plugins/internal/trial"
)

// victim is a copy of a tree, with what its parent says of it, to be damaged.
type victim struct {
	root *wire.Tree
	dt   dtype.DType
	n    int

	rng    *rand.Rand
	dtypes []dtype.DType
}

// checkDamage reads damaged copies of t. Any values and any error of a kind will do, but for a panic.
func (c *checker) checkDamage(t *wire.Tree, dt dtype.DType, n int) error {
	// The first arrays get the most, so that a plugin with few inputs is damaged enough.
	rounds, own, dtypes := 12+300/c.report.Arrays, c.ownIDs(), trial.DTypes(c.registry)
	for range rounds {
		v := &victim{cloneTree(t), dt, n, c.rng, dtypes}
		nodes := []*wire.Tree{v.root}
		v.root.Walk(func(node *wire.Tree) {
			nodes = append(nodes, node)
			if own[node.ID] {
				nodes = append(nodes, node, node)
			}
		})
		node := oneOf(c.rng, nodes...)
		damage := oneOf(c.rng, v.metadata, v.metadata, v.buffers, v.buffers, v.buffers, v.children, v.claims)(node)
		c.report.Damaged++
		err := safely.Do(func() error {
			x := array.NewExec(c.x.Context(), trial.Limits())
			defer x.Release()
			a, err := wire.Read(x, c.registry, v.root, v.dt, v.n)
			if err != nil {
				return err
			}
			return trial.Exercise(x, a)
		})
		if err := trial.Breach(err); err != nil {
			return fmt.Errorf("after damage to %s (%s): %w", node.ID, damage, err)
		}
	}
	return nil
}

func oneOf[T any](rng *rand.Rand, choices ...T) T { return choices[rng.IntN(len(choices))] }

// cloneTree copies the nodes and shares their bytes.
func cloneTree(t *wire.Tree) *wire.Tree {
	clone := &wire.Tree{ID: t.ID, Metadata: t.Metadata, Buffers: slices.Clone(t.Buffers)}
	for _, child := range t.Children {
		clone.Children = append(clone.Children, cloneTree(child))
	}
	return clone
}

func (v *victim) metadata(t *wire.Tree) string {
	if v.rng.IntN(2) == 0 {
		return "metadata " + v.spoil(&t.Metadata)
	}
	// The last occurrence of a protobuf field wins.
	field, old := 1+v.rng.IntN(8), wire.ParseFields(t.Metadata)
	for tries := 4; tries > 0 && !old.Has(field); tries-- {
		field = 1 + v.rng.IntN(8)
	}
	value := oneOf(v.rng, 0, v.rng.Uint64N(12), old.Uint(field)+1, old.Uint(field)-1, 65, 1<<20, math.MaxInt/4, math.MaxUint64)
	t.Metadata = wire.Message(slices.Clone(t.Metadata)).Uint(field, value)
	return fmt.Sprintf("metadata field %d set to %d", field, value)
}

func (v *victim) buffers(t *wire.Tree) string {
	if len(t.Buffers) == 0 || v.rng.IntN(6) == 0 {
		return "a buffer " + rearrange(v.rng, &t.Buffers, wire.Buffer{Bytes: make([]byte, 16)})
	}
	i := v.rng.IntN(len(t.Buffers))
	return fmt.Sprintf("buffer %d %s", i, v.spoil(&t.Buffers[i].Bytes))
}

func (v *victim) children(t *wire.Tree) string {
	// A constant is a child of any length, so it gets past the checks of structure.
	const signed, unsigned = 3, 4
	value := oneOf(v.rng, 0, 1, 2, 255, 1000, 1<<31, uint64(math.MaxUint64))
	constant := &wire.Tree{ID: "vortex.constant", Buffers: []wire.Buffer{{Bytes: wire.Message{}.Uint(oneOf(v.rng, signed, unsigned), value)}}}
	if len(t.Children) == 0 || v.rng.IntN(2) == 0 {
		return "a child " + rearrange(v.rng, &t.Children, constant)
	}
	i := v.rng.IntN(len(t.Children))
	t.Children[i] = constant
	return fmt.Sprintf("child %d made a constant", i)
}

func (v *victim) claims(*wire.Tree) string {
	if v.rng.IntN(2) == 0 {
		v.dt = oneOf(v.rng, v.dt, oneOf(v.rng, v.dtypes...), oneOf(v.rng, v.dtypes...)).WithNullable(v.rng.IntN(2) == 0)
	} else {
		v.n = oneOf(v.rng, 0, v.n/2, max(0, v.n-1), v.n+1, v.n+1024, math.MaxInt/4)
	}
	return fmt.Sprintf("the root read as %d rows of %s", v.n, v.dt)
}

// spoil replaces some bytes with a damaged copy, and says how.
func (v *victim) spoil(bytes *[]byte) string {
	b := slices.Clone(*bytes)
	defer func() { *bytes = slices.Clip(b) }()
	if len(b) == 0 || v.rng.IntN(8) == 0 {
		b = append(b, byte(v.rng.Uint32()))
		return "grown by a byte"
	}
	// Headers and trailers matter most.
	edge := v.rng.IntN(min(len(b), 12))
	switch at := oneOf(v.rng, v.rng.IntN(len(b)), edge, len(b)-1-edge); v.rng.IntN(4) {
	case 0:
		b = b[:at]
		return fmt.Sprintf("cut to %d bytes", at)
	case 1:
		end, fill := min(len(b), at+oneOf(v.rng, 1, 4, 8, len(b))), oneOf[byte](v.rng, 0, 0x7f, 0x80, 0xff)
		copy(b[at:], slices.Repeat([]byte{fill}, end-at))
		return fmt.Sprintf("filled with %#x from byte %d to %d", fill, at, end)
	default:
		bit := v.rng.IntN(8)
		b[at] ^= 1 << bit
		return fmt.Sprintf("with bit %d of byte %d flipped", bit, at)
	}
}

// rearrange adds, drops or swaps items, and says which.
func rearrange[T any](rng *rand.Rand, items *[]T, extra T) string {
	list := *items
	if len(list) == 0 || rng.IntN(3) == 0 {
		*items = append(*items, extra)
		return "added"
	}
	i, j := rng.IntN(len(list)), rng.IntN(len(list))
	if i == j {
		*items = slices.Delete(list, i, i+1)
		return fmt.Sprintf("dropped at %d", i)
	}
	list[i], list[j] = list[j], list[i]
	return fmt.Sprintf("swapped between %d and %d", i, j)
}
