package onpair

import (
	"math/bits"
	"math/rand/v2"
)

// An edge of the matcher's trie. The assembly knows its layout.
type edge struct {
	label    uint64 // little-endian bytes
	from, to node
}

// An edgeTable is a perfect hash table: the top bits of an edge's hash choose a
// bucket, whose multiplier sends each of its edges to a slot of its own. The
// assembly knows its layout.
type edgeTable struct {
	slots                  []edge
	multipliers            []uint16
	labelSeed, nodeSeed    uint64
	bucketShift, slotShift uint64
	empty                  bool
}

func (t *edgeTable) hash(label uint64, from node) uint64 {
	return label*t.labelSeed + uint64(from)*t.nodeSeed
}

func (t *edgeTable) bucket(hash uint64) uint64 { return hash >> (t.bucketShift & 63) }

func (t *edgeTable) slot(hash uint64, multiplier uint16) uint64 {
	return hash * uint64(multiplier) >> (t.slotShift & 63)
}

// find returns the only slot in which the edge can be.
func (t *edgeTable) find(label uint64, from node) *edge {
	hash := t.hash(label, from)
	return &t.slots[t.slot(hash, t.multipliers[t.bucket(hash)])]
}

// buckets holds edges grouped by bucket, as linked lists of indexes plus one.
type buckets struct {
	first, next []uint32
	sizes       []uint32
	hashes      []uint64
}

// build fills the table with distinct edges.
func (t *edgeTable) build(edges []edge, b *buckets) {
	t.empty = len(edges) == 0
	slotBits := max(bits.Len(uint(len(edges)+len(edges)/2)), 2)
	t.slotShift, t.bucketShift = uint64(64-slotBits), uint64(64-slotBits+1)
	t.slots, t.multipliers = resize(t.slots, 1<<slotBits), resize(t.multipliers, 1<<(slotBits-1))
	// At this load nearly every pair of seeds works.
	for seeds := rand.NewPCG(1, 2); ; {
		t.labelSeed, t.nodeSeed = seeds.Uint64()|1, seeds.Uint64()|1
		if t.fill(edges, b) {
			return
		}
	}
}

func (t *edgeTable) fill(edges []edge, b *buckets) bool {
	b.first, b.sizes = resize(b.first, len(t.multipliers)), resize(b.sizes, len(t.multipliers))
	b.next, b.hashes = resize(b.next, len(edges)+1), resize(b.hashes, len(edges)+1)
	clear(b.first)
	clear(b.sizes)
	clear(t.slots)
	clear(t.multipliers)
	for i, e := range edges {
		hash := t.hash(e.label, e.from)
		bucket := t.bucket(hash)
		b.hashes[i+1], b.next[i+1], b.first[bucket] = hash, b.first[bucket], uint32(i+1)
		b.sizes[bucket]++
	}
	// Crowded buckets go first, while there is room.
	for _, least := range [...]uint32{4, 1} {
		for bucket, size := range b.sizes {
			if size >= least {
				if !t.place(edges, b, bucket) {
					return false
				}
				b.sizes[bucket] = 0
			}
		}
	}
	return true
}

// place looks for a multiplier that sends a bucket's edges to free slots.
func (t *edgeTable) place(edges []edge, b *buckets, bucket int) bool {
	const attempts, step = 2000, 40502
	multiplier := uint16(1)
	for range attempts {
		multiplier += step
		i := b.first[bucket]
		for ; i != 0; i = b.next[i] {
			slot := &t.slots[t.slot(b.hashes[i], multiplier)]
			if slot.from != 0 {
				break
			}
			*slot = edges[i-1]
		}
		if i == 0 {
			t.multipliers[bucket] = multiplier
			return true
		}
		for placed := b.first[bucket]; placed != i; placed = b.next[placed] {
			t.slots[t.slot(b.hashes[placed], multiplier)] = edge{}
		}
	}
	return false
}
