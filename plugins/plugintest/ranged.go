package plugintest

import (
	"bytes"
	"fmt"
	"sync"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/file/container"
)

// checkRanged reads t from buffers that hold rubbish wherever the plugin has not asked for their bytes.
func (c *checker) checkRanged(t *wire.Tree, want *model) error {
	var ids container.Numbering[format.WireID]
	pieces, _, err := t.Encode(ids.Number)
	if err != nil {
		return err
	}
	stored := bytes.Join(pieces, nil)
	for _, rows := range c.selections(want.array.Len()) {
		x := c.x.Fork()
		tree, fetch, err := unfetched(stored, ids.IDs)
		if err != nil {
			return err
		}
		a, err := wire.ReadPartly(x, c.registry, tree, want.array.DType(), want.array.Len(), fetch)
		if err == nil {
			err = want.pick(rows).compare(x, array.Select(a, rows))
		}
		if err == nil {
			err = c.checkMatch(x, a, rows, want.pick(rows))
		}
		if err != nil {
			return fmt.Errorf("%s: %w", describe(rows), err)
		}
	}
	return nil
}

// unfetched returns the tree of a segment whose buffers get their bytes only from fetch.
func unfetched(stored []byte, ids []format.WireID) (_ *wire.Tree, fetch wire.FetchFunc, _ error) {
	memory := bytes.Clone(stored)
	tree, err := wire.DecodeTree(memory, ids, format.Limits{})
	if err != nil {
		return nil, nil, err
	}
	tree.Walk(func(t *wire.Tree) {
		for _, b := range t.Buffers {
			for i := range b.Bytes {
				b.Bytes[i] = 0xa5
			}
		}
	})
	var mu sync.Mutex
	return tree, func(part []byte) error {
		mu.Lock()
		defer mu.Unlock()
		if offset, ok := container.OffsetIn(memory, part); ok && !bytes.Equal(part, stored[offset:][:len(part)]) {
			copy(part, stored[offset:])
		}
		return nil
	}, nil
}
