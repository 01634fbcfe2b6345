package bloom

import (
	"encoding/binary"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	arraybuilder "github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/format/index"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/format/scalar"
)

func probe(x *array.Exec, part *index.Part, c *expr.Condition, rows array.Rows) (array.Rows, error) {
	values, needs := wanted(c.Predicate()), hasValues
	if values == nil {
		values, needs = wanted(c.Member()), hasMembers
	}
	if values == nil {
		return rows, nil
	}
	h, err := readHeader(part)
	if err != nil || h.contents&needs == 0 {
		return rows, err
	}
	constants, err := arraybuilder.FromScalars(x, values[0].DType(), values...)
	if err != nil {
		return rows, err
	}
	hashes, err := hashValues(x, constants)
	if err != nil {
		return rows, err
	}
	hits, err := h.lookUp(part, hashes)
	if err != nil {
		return rows, err
	}
	return layout.KeepZones(rows, part.ZoneRows, func(zone int) bool { return hits[zone] }), nil
}

// wanted returns the values that alone satisfy p, or nil if it is no such test.
func wanted(p *array.Predicate) []scalar.Scalar {
	if p == nil || p.Negated() {
		return nil
	}
	if value, ok := p.Equals(); ok {
		return []scalar.Scalar{value}
	}
	if set, _ := p.Set(); len(set) > 0 {
		return set
	}
	return nil
}

type header struct {
	contents           contents
	stripes, stripeLen int
	// ends has the end of each zone's share within a stripe.
	ends []int
}

func readHeader(part *index.Part) (h header, err error) {
	if part.Zones() > part.Size/4 {
		return h, format.Corruptf("%d bytes for %d zones", part.Size, part.Zones())
	}
	start := part.Size - 4*part.Zones() - 5
	stored, err := part.Read(start, part.Size)
	if err != nil {
		return h, err
	}
	var stripeLen uint64
	for zone := range part.Zones() {
		stripeLen = min(stripeLen+blockLen*uint64(binary.LittleEndian.Uint32(stored[4*zone:])), uint64(part.Size))
		h.ends = append(h.ends, int(stripeLen))
	}
	stripes := uint64(binary.LittleEndian.Uint32(stored[4*part.Zones():]))
	if stripes == 0 || stripes > uint64(part.Size) || stripes*stripeLen != uint64(start) {
		return h, format.Corruptf("%d stripes of %d bytes are not %d", stripes, stripeLen, start)
	}
	h.stripes, h.stripeLen, h.contents = int(stripes), int(stripeLen), contents(stored[len(stored)-1])
	return h, nil
}

// lookUp returns, for each zone, whether it may have one of the hashes.
func (h *header) lookUp(part *index.Part, hashes []uint64) ([]bool, error) {
	// Sorted hashes come in the order of their stripes, so neighbours can share a read.
	slices.Sort(hashes)
	var spans []index.Span
	for _, hash := range hashes {
		start := stripeOf(hash, h.stripes) * h.stripeLen
		if last := len(spans) - 1; last >= 0 && start <= spans[last].End {
			spans[last].End = start + h.stripeLen
		} else {
			spans = append(spans, index.Span{Start: start, End: start + h.stripeLen})
		}
	}
	fetched, err := part.ReadAll(spans)
	if err != nil {
		return nil, err
	}
	hits := make([]bool, len(h.ends))
	for _, hash := range hashes {
		start := stripeOf(hash, h.stripes) * h.stripeLen
		if start+h.stripeLen > spans[0].End {
			spans, fetched = spans[1:], fetched[1:]
		}
		stripe, p, from := fetched[0][start-spans[0].Start:], patternOf(hash), 0
		for zone, end := range h.ends {
			hits[zone] = hits[zone] || end > from && p.isIn(blockOf(hash, stripe[from:end]))
			from = end
		}
	}
	return hits, nil
}
