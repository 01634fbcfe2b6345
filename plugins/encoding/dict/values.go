package dict

import (
	"sync"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
)

// Values is a dictionary that many arrays of codes can share. It is decoded once, and
// tested once for each predicate.
type Values struct {
	encoded array.Array
	decoded array.Lazy[decoded]
	wide    array.Lazy[[]byte]

	mu      sync.Mutex
	matched map[*array.Predicate]*array.Lazy[matched]
}

// NewValues returns the dictionary of values, which are in any encoding.
func NewValues(values array.Array) *Values { return &Values{encoded: values} }

type decoded struct {
	array.Array
	// valid has a byte for each value, and is nil if none is null.
	valid []byte
	// storage is the dictionary of the storage, for a dtype that has one.
	storage *Values
}

func (v *Values) decode(x *array.Exec) (decoded, error) {
	return v.decoded.Get(x, func(x *array.Exec) (d decoded, err error) {
		if d.Array, err = array.Canonicalize(x, v.encoded, array.All(v.encoded)); err != nil {
			return d, err
		}
		if w, ok := d.Array.(*array.Wrapper); ok {
			d.storage = NewValues(w.Storage())
			return d, nil
		}
		validity, err := array.DecodeValidity(x, d.Array, array.All(d))
		if err == nil && !validity.AllValid() {
			d.valid, err = byteTable(x, validity.Bits())
		}
		return d, err
	})
}

// arrowDecimalWidth is the one width, beyond their own, at which decimal values are kept.
const arrowDecimalWidth = 16

func (v *Values) widen(x *array.Exec, decoded array.Array) ([]byte, error) {
	return v.wide.Get(x, func(x *array.Exec) ([]byte, error) {
		wide, err := x.Alloc(decoded.Len(), arrowDecimalWidth)
		if err == nil {
			_, err = array.DecodeWide(x, decoded, array.All(decoded), wide, arrowDecimalWidth)
		}
		return wide, err
	})
}

// worthDecoding reports whether n rows are better served from the whole dictionary than by decoding just their values.
func (v *Values) worthDecoding(n int) bool {
	_, done := v.decoded.Peek()
	return done || v.encoded.Len() <= 64+8*n
}

// matched is the outcome of a predicate for each value.
type matched struct {
	table []byte
	// The matching codes are from first up to end, and are count in all.
	first, end, count int
}

func (v *Values) match(x *array.Exec, p *array.Predicate) (matched, error) {
	const remembered = 64
	v.mu.Lock()
	outcome := v.matched[p]
	if outcome == nil {
		if v.matched == nil || len(v.matched) >= remembered {
			v.matched = map[*array.Predicate]*array.Lazy[matched]{}
		}
		outcome = new(array.Lazy[matched])
		v.matched[p] = outcome
	}
	v.mu.Unlock()
	return outcome.Get(x, func(x *array.Exec) (m matched, err error) {
		bits, err := compute.Match(x, v.encoded, array.All(v.encoded), p)
		if err != nil {
			return m, err
		}
		m.first, m.count = bits.Next(0, true), bits.Count()
		m.end = bits.Next(m.first, false)
		m.table, err = byteTable(x, bits)
		return m, err
	})
}

func byteTable(x *array.Exec, bits array.Bitmap) ([]byte, error) {
	table, err := x.Alloc(bits.Len(), 1)
	if err != nil {
		return nil, err
	}
	clear(table)
	for i := range bits.Ones() {
		table[i] = 1
	}
	return table, nil
}
