package bloom

import (
	"encoding/binary"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/index"
)

// builder keeps the distinct hashes of each zone, since their number sets the size of the filters.
type builder struct {
	contents contents
	zones    [][]uint64
	// pending has the hashes of the last zone, with repeats.
	pending []uint64
	seen    []uint32
}

func newBuilder(dt dtype.DType) (index.Builder, error) {
	b := new(builder)
	if dt.Equatable() {
		b.contents |= hasValues
	}
	if member, ok := memberType(dt); ok && member.Equatable() {
		b.contents |= hasMembers
	}
	if b.contents == 0 {
		return nil, format.Invalidf("a bloom index needs values that can be compared, not %s", dt)
	}
	return b, nil
}

func (b *builder) Add(x *array.Exec, zone int, a array.Array) error {
	for len(b.zones) < zone {
		b.endZone()
	}
	if b.contents&hasValues != 0 {
		if err := b.addValues(x, a); err != nil {
			return err
		}
	}
	if b.contents&hasMembers == 0 {
		return nil
	}
	members, err := membersOf(x, a)
	if err != nil {
		return err
	}
	return b.addValues(x, members)
}

func (b *builder) addValues(x *array.Exec, a array.Array) error {
	hashes, err := hashValues(x, a)
	b.pending = append(b.pending, hashes...)
	return err
}

// membersOf returns the elements of decoded lists, or the values of decoded maps.
func membersOf(x *array.Exec, a array.Array) (array.Array, error) {
	switch a := a.(type) {
	case *array.FixedSizeList:
		return a.Elements(), nil
	case *array.List:
		elements, _, err := compute.Flatten(x, a)
		return elements, err
	case *array.Wrapper:
		entries, err := membersOf(x, a.Storage())
		if err != nil {
			return nil, err
		}
		pairs, err := array.As[*array.Struct](x, entries, array.All(entries))
		if err != nil {
			return nil, err
		}
		return pairs.Fields()[1], nil
	}
	return nil, format.Invalidf("%s has no members", a.DType())
}

// scatter is random so that no input makes the table slow. The result does not depend on it.
var scatter = rand.Uint64() | 1

func (b *builder) endZone() {
	tableBits := bits.Len(uint(len(b.pending))) + 1
	b.seen = slices.Grow(b.seen[:0], 1<<tableBits)[:1<<tableBits]
	clear(b.seen)
	distinct, mask := b.pending[:0], len(b.seen)-1
	for _, hash := range b.pending {
		slot := int(hash * scatter >> (64 - tableBits))
		for b.seen[slot] != 0 && distinct[b.seen[slot]-1] != hash {
			slot = (slot + 1) & mask
		}
		if b.seen[slot] == 0 && hash != nullHash {
			distinct = append(distinct, hash)
			b.seen[slot] = uint32(len(distinct))
		}
	}
	b.zones, b.pending = append(b.zones, slices.Clone(distinct)), b.pending[:0]
}

func (b *builder) Finish(*array.Exec) ([]byte, error) {
	b.endZone()
	needed := func(hashes []uint64) int { return (len(hashes)*bitsPerValue + 8*blockLen - 1) / (8 * blockLen) }
	most, total := 0, 0
	for _, hashes := range b.zones {
		most, total = max(most, needed(hashes)), total+needed(hashes)
	}
	// Each zone gets one block in a stripe, but for those that are far above the mean.
	stripes := max(1, min(most, 2*total/len(b.zones)))
	widths, stripeLen := make([]int, len(b.zones)), 0
	for zone, hashes := range b.zones {
		widths[zone] = (needed(hashes) + stripes - 1) / stripes
		stripeLen += widths[zone] * blockLen
	}
	data, at := make([]byte, stripes*stripeLen, stripes*stripeLen+4*len(widths)+5), 0
	// A zone's filter is built where it stays in cache, and then spread over the stripes.
	var filter []byte
	for zone, hashes := range b.zones {
		shareLen := widths[zone] * blockLen
		filter = slices.Grow(filter[:0], stripes*shareLen)[:stripes*shareLen]
		clear(filter)
		for _, hash := range hashes {
			p := patternOf(hash)
			p.addTo(blockOf(hash, filter[stripeOf(hash, stripes)*shareLen:][:shareLen]))
		}
		for stripe := range stripes {
			copy(data[stripe*stripeLen+at:], filter[stripe*shareLen:][:shareLen])
		}
		at += shareLen
	}
	for _, width := range widths {
		data = binary.LittleEndian.AppendUint32(data, uint32(width))
	}
	return append(binary.LittleEndian.AppendUint32(data, uint32(stripes)), byte(b.contents)), nil
}
