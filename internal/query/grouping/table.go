package grouping

import (
	"bytes"
	"hash/maphash"
	"math/bits"
	"slices"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/internal/kernel"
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
	// window has the numbers, from 1, of the words from base that have been looked up. It is far
	// smaller than the slots, and spares those for integers that lie close together.
	window []uint32
	base   uint64
}

type slot struct {
	// word is the key itself, or its hash.
	word   uint64
	hashed bool
	// number counts from 1, and is 0 in an empty slot.
	number uint32
}

func newTable() *table {
	seed := maphash.MakeSeed()
	return &table{slots: make([]slot, 64), ends: []int{0}, seed: seed, salt: maphash.String(seed, "")}
}

func (t *table) len() int         { return len(t.ends) - 1 }
func (t *table) key(i int) []byte { return t.data[t.ends[i]:t.ends[i+1]] }
func (t *table) size() int        { return 16*len(t.slots) + cap(t.data) + 8*cap(t.ends) + 4*cap(t.window) }

func (t *table) home(word uint64) int {
	const odd = 0x9e3779b97f4a7c15
	hi, lo := bits.Mul64(word^t.salt, odd)
	return int((hi^lo)*odd>>32) & (len(t.slots) - 1)
}

// number sets each of numbers to that of its key.
func (t *table) number(x *array.Exec, keys *rowkey.Keys, numbers []uint32) error {
	width, fixed := keys.Width()
	if !fixed || width > 9 {
		for i := range numbers {
			numbers[i] = t.find(keys.At(i))
		}
		return nil
	}
	words, err := array.Make[uint64](x, len(numbers))
	if err != nil || len(words) == 0 {
		return err
	}
	// A ninth byte is mostly the mark of a nullable word, which is zero but for the nulls.
	skip, spare := max(0, width-8), 8*max(0, 8-width)
	for i := range words {
		words[i] = rowkey.Word(keys.At(i)[skip:]) >> spare
	}
	t.guess(words, numbers)
	for i, number := range numbers {
		if number > 0 && skip == 0 {
			numbers[i]--
			continue
		}
		switch key := keys.At(i); {
		case skip > 0 && key[0] != 0:
			numbers[i] = t.find(key)
		case number > 0:
			numbers[i]--
		default:
			if numbers[i] = t.probe(words[i], key, false); words[i]-t.base < uint64(len(t.window)) {
				t.window[words[i]-t.base] = numbers[i] + 1
			}
		}
	}
	return nil
}

// guess sets numbers to those of the words, from 1, or to 0 where one look does not tell. With no
// branch to wait for, the processor has many of the looks under way at once.
func (t *table) guess(words []uint64, numbers []uint32) {
	const widest = 32 // times the words
	lo, hi := kernel.MinMax(words)
	if span := hi - lo; (lo < t.base || hi-t.base >= uint64(len(t.window))) && span < widest*uint64(len(words)) {
		t.base, t.window = lo-min(lo, span/8), make([]uint32, 1+span+span/4)
	}
	if lo >= t.base && hi-t.base < uint64(len(t.window)) {
		for i, word := range words {
			numbers[i] = t.window[word-t.base]
		}
		return
	}
	for i, word := range words {
		s, number := t.slots[t.home(word)], uint32(0)
		if s.word == word && !s.hashed {
			number = s.number
		}
		numbers[i] = number
	}
}

// find returns the number of a key by its hash.
func (t *table) find(key []byte) uint32 { return t.probe(maphash.Bytes(t.seed, key), key, true) }

func (t *table) probe(word uint64, key []byte, hashed bool) uint32 {
	for at := t.home(word); ; at = (at + 1) & (len(t.slots) - 1) {
		s := &t.slots[at]
		if s.number == 0 {
			t.data = append(t.data, key...)
			t.ends = append(t.ends, len(t.data))
			if *s = (slot{word, hashed, uint32(t.len())}); 2*t.len() > len(t.slots) {
				t.grow()
			}
			return uint32(t.len() - 1)
		}
		if s.word == word && s.hashed == hashed && (!hashed || bytes.Equal(t.key(int(s.number-1)), key)) {
			return s.number - 1
		}
	}
}

func (t *table) grow() {
	old := t.slots
	t.slots = make([]slot, 2*len(old))
	t.data, t.ends = slices.Grow(t.data, len(t.data)), slices.Grow(t.ends, len(t.ends))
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
