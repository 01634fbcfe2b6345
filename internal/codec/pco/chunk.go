package pco

import "math/bits"

// Widths of the fields of chunk metadata.
const (
	variantBits  = 4
	tableLogBits = 4
	binCountBits = 15
)

// Chunk is the parsed metadata that a run of pages shares. It is immutable, and safe for concurrent use.
type Chunk struct {
	typ   Type
	mode  mode
	delta delta
	// streams is indexed by the roles below, and holds nil for a role that the chunk does not use.
	streams [streamRoles]*stream
}

// The roles of streams, in the order in which they are stored.
const (
	lookbackRole = iota
	primaryRole
	secondaryRole
	streamRoles
)

// indexWidth is the width of lookbacks and of dictionary indices.
const indexWidth width = 32

// ParseChunk parses the metadata of a chunk of numbers of type t. The result does not refer to meta.
func ParseChunk(v Version, t Type, meta []byte) (*Chunk, error) {
	if v < versionDeltaVariants || v > newestVersion || t > Float64 {
		return nil, corruptf("unknown format version %d or number type %d", v, t)
	}
	r := &bitReader{src: meta}
	c := &Chunk{typ: t}
	var err error
	if c.mode, err = parseMode(r, t); err != nil {
		return nil, err
	}
	primaryWidth := t.width()
	if c.mode.kind == modeDict {
		primaryWidth = indexWidth
	}
	if c.delta, err = parseDelta(r, primaryWidth); err != nil {
		return nil, err
	}
	if c.delta.kind == deltaLookback {
		if c.streams[lookbackRole], err = parseStream(r, indexWidth, 0); err != nil {
			return nil, err
		}
	}
	if c.streams[primaryRole], err = parseStream(r, primaryWidth, c.delta.stateLen); err != nil {
		return nil, err
	}
	if c.mode.hasSecondary() {
		stateLen := 0
		if c.delta.coversSecondary {
			stateLen = c.delta.stateLen
		}
		if c.streams[secondaryRole], err = parseStream(r, t.width(), stateLen); err != nil {
			return nil, err
		}
	}
	if err := r.finish("chunk metadata"); err != nil {
		return nil, err
	}
	return c, nil
}

// bin is a range of latents: those that exceed lower by an offset of offsetBits bits.
type bin struct {
	lower      uint64
	weight     uint32 // its share of the tANS states
	offsetBits uint8
}

// offsetFieldBits is the width of the field that holds a bin's offsetBits.
func (w width) offsetFieldBits() uint { return uint(bits.Len(uint(w))) }

// binBits is the size of one bin in the metadata.
func (w width) binBits(tableLog uint) uint { return tableLog + uint(w) + w.offsetFieldBits() }

func parseStream(r *bitReader, w width, stateLen int) (*stream, error) {
	tableLog, count := uint(r.read(tableLogBits)), r.read(binCountBits)
	if !r.has(count * uint64(w.binBits(tableLog))) {
		return nil, corruptf("chunk metadata is cut short")
	}
	if tableLog > maxTableLog || count > 1<<tableLog || count <= 1 && tableLog > 0 {
		return nil, corruptf("%d bins do not suit a table of 2^%d states", count, tableLog)
	}
	bins := make([]bin, count)
	total := 0
	for i := range bins {
		b := bin{weight: uint32(r.read(tableLog)) + 1, lower: r.read(uint(w)), offsetBits: uint8(r.read(w.offsetFieldBits()))}
		if width(b.offsetBits) > w {
			return nil, corruptf("offsets of %d bits in latents of %d", b.offsetBits, w)
		}
		if stateLen > 0 {
			b.lower ^= w.mid() // deltas are stored centred on the middle of the range
		}
		total += int(b.weight)
		bins[i] = b
	}
	if count > 0 && total != 1<<tableLog {
		return nil, corruptf("bins weigh %d in a table of 2^%d states", total, tableLog)
	}
	return newStream(w, stateLen, tableLog, bins), nil
}

func writeBins(b *bitBuffer, w width, tableLog uint, bins []bin) {
	b.write(uint64(tableLog), tableLogBits)
	b.write(uint64(len(bins)), binCountBits)
	for _, bin := range bins {
		b.write(uint64(bin.weight-1), tableLog)
		b.write(bin.lower, uint(w))
		b.write(uint64(bin.offsetBits), w.offsetFieldBits())
	}
}
