// Package patched reads numbers whose exceptions lie beside their encoding, not in it.
//
//	vortex.patched.integer, vortex.patched.float
//	  metadata  1: the index, a message of 1: patches; 3: the type of their places;
//	               4: blocks; 5: the type of the starts
//	            2: the operation, where zero replaces a value and its validity
//	  children  the array to patch; each patch's place in its block of 1,024 rows;
//	            the values; for each block, the number of patches before it
//
// These IDs are in no frozen edition, and have no published layout. The one above is that of
// the files that Rust Vortex 0.97 writes. Any other field or operation is refused by
// name, and so is vortex.patched.bool. Nothing is written.
package patched

import (
	"bytes"
	"math"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/internal/kernel/lanes"
	"github.com/vortex/vortex/plugins/internal/deliver"
	"github.com/vortex/vortex/plugins/internal/intstats"
	"github.com/vortex/vortex/plugins/toolkit"
	"github.com/vortex/vortex/registry"
)

// Plugin returns the readers.
func Plugin() registry.Plugin {
	return registry.Plugin{
		Name: "patched",
		Readers: []registry.Reader{
			{ID: "vortex.patched.integer", Read: read}, {ID: "vortex.patched.float", Read: read}, {ID: "vortex.patched.bool", Read: refuse},
		},
	}
}

type patched struct {
	array.Base
	inner, places, values, starts array.Array
	patches                       array.Lazy[*toolkit.Patches]
}

func refuse(_ *array.Exec, n *wire.Node) (array.Array, error) {
	return nil, format.Unsupportedf("this form of the unstable encoding %s: write the file with a frozen edition", n.ID)
}

func read(x *array.Exec, n *wire.Node) (array.Array, error) {
	m := n.Fields()
	index := m.Message(1)
	count, blocks, placeType, startType := index.Count(1), index.Count(4), index.Integer(3), index.Integer(5)
	// Spelling the known form out again shows whether the metadata says anything more.
	known := wire.Message{}.Count(1, count).PType(3, placeType).Count(4, blocks).PType(5, startType)
	if n.Err() == nil && !bytes.Equal(n.Metadata, wire.Message{}.Bytes(1, known).Uint(2, 0)) {
		return refuse(x, n)
	}
	n.Expect(0, 4, 4)
	n.RequireDType(n.DType.Kind() == dtype.KindPrimitive, "not primitive")
	n.Require(count <= n.Len && uint64(n.Len) <= math.MaxUint32, "%d patches for %d rows", count, n.Len)
	n.Require(blocks == intstats.Blocks(n.Len), "%d blocks for %d rows", blocks, n.Len)
	return &patched{
		Base:  array.NewBase(n.DType, n.Len),
		inner: n.Child(0, n.DType, n.Len), places: n.Child(1, placeType, count),
		values: n.Child(2, n.DType, count), starts: n.Child(3, startType, blocks),
	}, nil
}

// load turns the places into rows.
func (a *patched) load(x *array.Exec) (*toolkit.Patches, error) {
	rows, err := array.DecodeOffsets(x, a.places, array.All(a.places), lanes.BlockLen-1)
	if err != nil {
		return nil, err
	}
	starts, err := array.DecodeOffsets(x, a.starts, array.All(a.starts), len(rows))
	if err != nil {
		return nil, err
	}
	if len(starts) > 0 && starts[0] != 0 || !kernel.Sorted(starts) {
		return nil, format.Corruptf("the blocks of patches do not start in order from zero")
	}
	end := uint32(len(rows))
	for block, start := range slices.Backward(starts) {
		inBlock := kernel.Bytes(rows[start:end])
		kernel.Add(inBlock, inBlock, 4, uint64(block*lanes.BlockLen))
		end = start
	}
	return toolkit.NewPatches(x, a.Len(), rows, a.values)
}

func (*patched) Encoding() array.Encoding { return "patched" }

func (a *patched) Children() []array.Child {
	return []array.Child{
		{Name: "inner", Array: a.inner}, {Name: "patch_places", Array: a.places},
		{Name: "patch_values", Array: a.values}, {Name: "block_starts", Array: a.starts},
	}
}

func (a *patched) Decode(x *array.Exec, rows array.Rows) (array.Array, error) {
	all, err := a.patches.Get(x, a.load)
	if err != nil {
		return nil, err
	}
	chosen, each, err := all.Load(x, rows, 0)
	if err != nil {
		return nil, err
	}
	defer chosen.Free(x)
	data, v, err := deliver.Values(x, a.inner, rows, 0)
	if err != nil {
		return nil, err
	}
	chosen.Apply(0, data)
	if !v.AllValid() || !each.AllValid() {
		valid, err := array.NewBitmap(x, rows.Len())
		if err != nil {
			return nil, err
		}
		valid.Fill(0, rows.Len(), true)
		valid.Copy(0, v.Bits())
		for i := range chosen.Len() {
			valid.Set(chosen.Rank(i), each.IsValid(i))
		}
		v = array.ValidWhere(valid)
	}
	return array.NewFixed(a.DType(), data, v)
}
