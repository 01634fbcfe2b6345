package onpair

import "encoding/binary"

// A matcher finds the longest token at the start of some text, by binary search
// on its length. It is a trie with a root for each first byte and edges of 8, 4,
// 2 and 1 bytes, tried once each in that order, which reaches every length from
// 1 to 16. Each node knows the longest token that is a prefix of it.
//
// So a match is at most four table probes, without a branch. The probes depend on
// one another, and the matcher hides their latency by working on many rows at once.
type matcher struct {
	levels [len(strides)]edgeTable
	best   []match // by node number
}

var strides = [...]uint32{8, 4, 2, 1}

// A node is its number, shifted left by 8, and its depth in bytes. None is zero.
type node uint32

func rootNode(b byte) node   { return node(b)<<8 | 1 }
func (n node) depth() uint32 { return uint32(n & 0xff) }

type match struct{ code, len uint16 }

// A cursor is a row in the middle of being parsed. The assembly knows its layout.
type cursor struct {
	pos, end uint32 // the text that is left
	node     node   // how far the search for the token at pos has come
	row      uint16
	_        uint16
}

// textPadding is how far beyond the last row a matcher may read.
const textPadding = MaxTokenLen + 8

// build prepares m for tokens that are sorted, distinct and include every single
// byte. It returns, for each, the length of its longest proper prefix among them.
func (m *matcher) build(tokens []token, scratch *buildScratch) (prefixLens []uint8) {
	for i := range scratch.edges {
		scratch.edges[i] = scratch.edges[i][:0]
	}
	m.best = resize(m.best, 256)
	scratch.prefixLens = resize(scratch.prefixLens, len(tokens))
	var (
		// The nodes and matches along the previous token, by depth.
		path     [MaxTokenLen + 1]node
		best     [MaxTokenLen + 1]match
		previous token
		text     [textPadding]byte
	)
	for code, t := range tokens {
		for depth := t.commonPrefixLen(previous) + 1; depth <= t.len; depth++ {
			path[depth], best[depth] = 0, best[depth-1]
		}
		previous = t
		scratch.prefixLens[code] = uint8(best[t.len].len)
		best[t.len] = match{uint16(code), uint16(t.len)}
		t.put(text[:])
		if t.len == 1 {
			m.best[text[0]] = best[1]
		}
		at := rootNode(text[0])
		for level, stride := range strides {
			if uint32(t.len-1)&stride == 0 {
				continue
			}
			depth := at.depth() + stride
			if path[depth] == 0 {
				path[depth] = node(len(m.best))<<8 | node(depth)
				m.best = append(m.best, best[depth])
				label := binary.LittleEndian.Uint64(text[at.depth():]) & labelMask(stride)
				scratch.edges[level] = append(scratch.edges[level], edge{label, at, path[depth]})
			}
			at = path[depth]
		}
	}
	for level := range m.levels {
		m.levels[level].build(scratch.edges[level], &scratch.buckets)
	}
	return scratch.prefixLens
}

type buildScratch struct {
	edges      [len(strides)][]edge
	buckets    buckets
	prefixLens []uint8
}

func labelMask(stride uint32) uint64 { return ^uint64(0) >> (64 - 8*stride) }

// advanceGo matches one token for each cursor, whose node must be the root for
// its next byte. It puts the code at codes[ends[row]] and counts it in ends.
// Cursors with text left move to the front, and their number is returned.
func (m *matcher) advanceGo(cursors []cursor, text []byte, codes []uint16, ends []uint32) int {
	for level, stride := range strides {
		if t := &m.levels[level]; !t.empty {
			t.descend(cursors, text, stride)
		}
	}
	active := 0
	for _, c := range cursors {
		best := m.best[c.node>>8]
		codes[ends[c.row]] = best.code
		ends[c.row]++
		c.pos += uint32(best.len)
		c.node = rootNode(text[c.pos])
		cursors[active] = c
		active += int((uint64(c.pos) - uint64(c.end)) >> 63)
	}
	return active
}

// descend moves each cursor along its edge of stride bytes, if it has one.
func (t *edgeTable) descend(cursors []cursor, text []byte, stride uint32) {
	mask := labelMask(stride)
	for i := range cursors {
		c := &cursors[i]
		from := c.node
		at := c.pos + from.depth()
		label := binary.LittleEndian.Uint64(text[at:at+8:at+8]) & mask
		e := t.find(label, from)
		pastEnd := (uint64(c.end) - uint64(at+stride)) >> 63
		to := e.to
		if (e.label^label)|uint64(e.from^from)|pastEnd != 0 {
			to = from
		}
		c.node = to
	}
}

// resize returns a slice of n elements with any content, in s if it is large enough.
func resize[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n, n+n/4)
	}
	return s[:n]
}
