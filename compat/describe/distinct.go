package describe

import "github.com/cespare/xxhash/v2"

// distinctCount keeps the hashes whose top bits are zero, and asks for one more such bit whenever
// it has too many. Each one that it keeps then stands for twice as many values.
type distinctCount struct {
	// slots is an open hash table, in which 0 is empty.
	slots []uint64
	held  int
	zeros int
}

const mostHashes = 1 << 14

func (d *distinctCount) add(key []byte) {
	hash := xxhash.Sum64(key) | 1
	if hash>>(64-d.zeros) != 0 {
		return
	}
	if 2*d.held >= len(d.slots) && d.held < mostHashes {
		d.rebuild(max(16, 2*len(d.slots)))
	}
	d.insert(hash)
	for d.held > mostHashes {
		d.zeros++
		d.rebuild(len(d.slots))
	}
}

func (d *distinctCount) insert(hash uint64) {
	mask := uint64(len(d.slots) - 1)
	for at := hash >> 1 & mask; d.slots[at] != hash; at = (at + 1) & mask {
		if d.slots[at] == 0 {
			d.slots[at] = hash
			d.held++
			return
		}
	}
}

func (d *distinctCount) rebuild(size int) {
	old := d.slots
	d.slots, d.held = make([]uint64, size), 0
	for _, hash := range old {
		if hash != 0 && hash>>(64-d.zeros) == 0 {
			d.insert(hash)
		}
	}
}

func (d *distinctCount) estimate() int64 { return int64(d.held) << d.zeros }
