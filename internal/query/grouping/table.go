package grouping

import (
	"bytes"
	"hash/maphash"
	"math/bits"

	"github.com/vortex/vortex/internal/values/rowkey"
)

// table numbers distinct keys from 0, in the order in which they come.
type table struct {
	slots []slot
	// Key i is data[ends[i]:ends[i+1]].
	data []byte
	ends []int
	seed maphash.Seed
	salt uint64
}

type slot struct {
	// word is the key itself if all have one width of at most eight bytes, and else its hash.
	word uint64
	// number counts from 1, and is 0 in an empty slot.
	number uint32
}

func newTable() *table {
	seed := maphash.MakeSeed()
	return &table{slots: make([]slot, 64), ends: []int{0}, seed: seed, salt: maphash.String(seed, "")}
}

func (t *table) len() int         { return len(t.ends) - 1 }
func (t *table) key(i int) []byte { return t.data[t.ends[i]:t.ends[i+1]] }
func (t *table) size() int        { return 16*len(t.slots) + cap(t.data) + 8*cap(t.ends) }

func (t *table) home(word uint64) int {
	const odd = 0x9e3779b97f4a7c15
	hi, lo := bits.Mul64(word^t.salt, odd)
	return int((hi^lo)*odd>>32) & (len(t.slots) - 1)
}

// number sets each of numbers to that of its key.
func (t *table) number(keys *rowkey.Keys, numbers []uint32) {
	width, fixed := keys.Width()
	if !fixed || width > 8 {
		for i := range numbers {
			numbers[i] = t.find(keys.At(i))
		}
		return
	}
	// Looking only at the first slot of each lets the processor wait for many of them at once.
	const stretch = 256
	var words [stretch]uint64
	var found [stretch]slot
	for start := 0; start < len(numbers); start += stretch {
		part := numbers[start:min(start+stretch, len(numbers))]
		for i := range part {
			words[i] = rowkey.Word(keys.At(start + i))
		}
		for i := range part {
			found[i] = t.slots[t.home(words[i])]
		}
		for i := range part {
			if part[i] = found[i].number - 1; found[i].word != words[i] || found[i].number == 0 {
				part[i] = t.probe(words[i], keys.At(start+i), false)
			}
		}
	}
}

// find returns the number of a key of any length. Do not mix it with keys that are words.
func (t *table) find(key []byte) uint32 { return t.probe(maphash.Bytes(t.seed, key), key, true) }

func (t *table) probe(word uint64, key []byte, hashed bool) uint32 {
	for at := t.home(word); ; at = (at + 1) & (len(t.slots) - 1) {
		s := &t.slots[at]
		if s.number == 0 {
			t.data = append(t.data, key...)
			t.ends = append(t.ends, len(t.data))
			if *s = (slot{word, uint32(t.len())}); 2*t.len() > len(t.slots) {
				t.grow()
			}
			return uint32(t.len() - 1)
		}
		if s.word == word && (!hashed || bytes.Equal(t.key(int(s.number-1)), key)) {
			return s.number - 1
		}
	}
}

func (t *table) grow() {
	old := t.slots
	t.slots = make([]slot, 2*len(old))
	for _, s := range old {
		if s.number == 0 {
			continue
		}
		at := t.home(s.word)
		for t.slots[at].number != 0 {
			at = (at + 1) & (len(t.slots) - 1)
		}
		t.slots[at] = s
	}
}
