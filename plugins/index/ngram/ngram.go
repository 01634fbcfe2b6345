// Package ngram is the index "ngram": for each zone of text, a signature of the short runs of bytes
// that it has, for LIKE, contains and =. It helps where a pattern has three or more plain bytes in a row.
//
// The runs are all those of three bytes, and those of four that have no digit: numbers and IDs would
// fill a signature with those. Each run sets one bit. The signatures are stored bit by bit, so a probe
// reads a few bytes for each run of its pattern, and they answer for all the zones.
//
//	vortexgo.ngram
//	  for each bit of a signature: that bit of each zone, padded to whole bytes
//
// Of a signature of n bits, a run with the hash h sets bit h*n >> 19.
package ngram

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/format/index"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/registry"
)

const id format.IndexID = "vortexgo.ngram"

// Plugin returns the prober and the index "ngram".
func Plugin() registry.Plugin {
	return registry.Plugin{
		Name:         "index/ngram",
		IndexReaders: []registry.IndexReader{{ID: id, Probe: probe}},
		IndexWriters: []registry.IndexWriter{{Name: "ngram", ID: id, New: newBuilder}},
	}
}

const (
	hashBits = 19
	// bitsPerRun leaves about one bit in six set, so that a few runs of a pattern rule a zone out.
	bitsPerRun = 6
	// textPerIndexByte bounds the index by the text, which takes a quarter to a sixth of its bytes in a file.
	textPerIndexByte = 48
)

// runs yields the hash of each run in text.
func runs(text []byte) iter.Seq[uint32] {
	hash := func(run uint64) uint32 { return uint32(run * 0x9e3779b97f4a7c15 >> (64 - hashBits)) }
	return func(yield func(uint32) bool) {
		var latest, digits uint32
		for i, b := range text {
			latest, digits = latest<<8|uint32(b), digits<<1
			if b-'0' < 10 {
				digits |= 1
			}
			if i >= 2 && !yield(hash(uint64(latest&0xffffff)|1<<32)) {
				return
			}
			if i >= 3 && digits&15 == 0 && !yield(hash(uint64(latest))) {
				return
			}
		}
	}
}

func place(hash uint32, signatureBits int) int {
	return int(uint64(hash) * uint64(signatureBits) >> hashBits)
}

// hashSet has a bit for each hash.
type hashSet [1 << hashBits / 64]uint64

type builder struct {
	zones []*hashSet
	// seen has a byte for each hash of the last zone, which is quicker to set than a bit.
	seen      *[1 << hashBits]byte
	textBytes int
}

func newBuilder(dt dtype.DType) (index.Builder, error) {
	if !dt.IsBytes() {
		return nil, format.Invalidf("an ngram index needs text or binary, not %s", dt)
	}
	return new(builder), nil
}

func (b *builder) Add(_ *array.Exec, zone int, a array.Array) error {
	if b.seen == nil {
		b.seen = new([1 << hashBits]byte)
	}
	for len(b.zones) < zone {
		b.endZone()
	}
	texts, seen := a.(*array.Bytes), b.seen
	for row := range texts.Validity().Rows(texts.Len()).All() {
		text := texts.At(row)
		b.textBytes += len(text)
		for hash := range runs(text) {
			seen[hash%(1<<hashBits)] = 1
		}
	}
	return nil
}

func (b *builder) endZone() {
	set := new(hashSet)
	for i := range 1 << hashBits / 8 {
		// The product gathers the low bit of each of eight bytes in its top byte.
		set[i/8] |= binary.LittleEndian.Uint64(b.seen[8*i:]) * 0x0102040810204080 >> 56 << (i % 8 * 8)
	}
	clear(b.seen[:])
	b.zones = append(b.zones, set)
}

func (b *builder) Finish(*array.Exec) ([]byte, error) {
	b.endZone()
	distinct := 0
	for _, set := range b.zones {
		for _, word := range set {
			distinct += bits.OnesCount64(word)
		}
	}
	const fewestBits = 4096
	width := (len(b.zones) + 7) / 8
	signatureBits := min(bitsPerRun*distinct/len(b.zones), b.textBytes/textPerIndexByte/width, 1<<hashBits)
	signatureBits = max(signatureBits, fewestBits)
	data := make([]byte, signatureBits*width)
	for zone, set := range b.zones {
		for i, word := range set {
			for ; word != 0; word &= word - 1 {
				hash := uint32(64*i + bits.TrailingZeros64(word))
				data[place(hash, signatureBits)*width+zone/8] |= 1 << (zone % 8)
			}
		}
	}
	return data, nil
}

// literals returns text that every value which satisfies p has in it.
func literals(p *array.Predicate) []string {
	if p == nil || p.Negated() {
		return nil
	}
	if value, ok := p.Equals(); ok {
		return []string{value.Text()}
	}
	plain, _ := p.Literals()
	return plain
}

func probe(_ *array.Exec, part *index.Part, c *expr.Condition, rows array.Rows) (array.Rows, error) {
	width := (part.Zones() + 7) / 8
	if part.Size == 0 || part.Size%width != 0 {
		return rows, format.Corruptf("%d bytes are not whole signatures of %d zones", part.Size, part.Zones())
	}
	var spans []index.Span
	for _, literal := range literals(c.Predicate()) {
		for hash := range runs([]byte(literal)) {
			start := place(hash, part.Size/width) * width
			spans = append(spans, index.Span{Start: start, End: start + width})
		}
	}
	if len(spans) == 0 {
		return rows, nil
	}
	// More runs of a long pattern would cost more to read than they rule out.
	const mostRuns = 32
	for i := range min(len(spans), mostRuns) {
		spans[i] = spans[max(i, i*len(spans)/mostRuns)]
	}
	fetched, err := part.ReadAll(spans[:min(len(spans), mostRuns)])
	if err != nil {
		return rows, err
	}
	return layout.KeepZones(rows, part.ZoneRows, func(zone int) bool {
		return !slices.ContainsFunc(fetched, func(zones []byte) bool { return zones[zone/8]>>(zone%8)&1 == 0 })
	}), nil
}
