package variant

import (
	"bytes"
	"fmt"
	"slices"
)

// The kinds of value.
const (
	kindPrimitive = iota
	kindShortString
	kindObject
	kindArray
)

// walker checks a value, and prints it unless out is nil.
type walker struct {
	keys dictionary
	out  *printer
	// unread falls with each byte visited. Offsets that share bytes could otherwise describe an exponential tree.
	unread   int
	keyBytes int64
}

func walk(metadata, value []byte, out *printer) error {
	keys, err := parseMetadata(metadata)
	if err != nil {
		return err
	}
	return walkWith(keys, len(metadata), value, out)
}

func walkWith(keys dictionary, metadataLen int, value []byte, out *printer) error {
	size := int64(metadataLen) + int64(len(value))
	w := walker{keys: keys, out: out, unread: len(value), keyBytes: keyAllowance + keyExpansion*size}
	return w.value(value, 0)
}

func (w *walker) spend(n int) error {
	w.unread -= n
	if w.unread < 0 {
		return invalidf("values overlap")
	}
	return nil
}

// value visits the value at the front of src.
func (w *walker) value(src []byte, depth int) error {
	if len(src) == 0 {
		return invalidf("empty value")
	}
	kind, header, body := src[0]&3, src[0]>>2, src[1:]
	if kind == kindObject || kind == kindArray {
		return w.container(kind, header, body, depth)
	}
	p, size, err := parsePrimitive(kind, header, body)
	if err != nil {
		return err
	}
	if err := w.spend(1 + size); err != nil || w.out == nil {
		return err
	}
	return w.out.primitive(p)
}

// container is an object or an array.
type container struct {
	count        uint64
	ids, offsets uints
	values       []byte
	headSize     int // the bytes between the header and the values
}

func parseContainer(kind, header byte, body []byte) (c container, err error) {
	offsetSize, idSize, large := int(header&3)+1, 0, header&4 != 0
	if kind == kindObject {
		idSize, large = int(header>>2&3)+1, header&16 != 0
	}
	countSize := 1
	if large {
		countSize = 4
	}
	var rest []byte
	if c.count, rest, err = cutCount(body, countSize); err != nil {
		return c, err
	}
	if c.ids, rest, err = cutUints(rest, c.count, idSize); err != nil {
		return c, err
	}
	if c.offsets, rest, err = cutUints(rest, c.count+1, offsetSize); err != nil {
		return c, err
	}
	end := c.offsets.at(c.count)
	if end > uint64(len(rest)) {
		return c, invalidf("container ends at byte %d of %d", end, len(rest))
	}
	c.values, c.headSize = rest[:end], len(body)-len(rest)
	return c, nil
}

func (w *walker) container(kind, header byte, body []byte, depth int) error {
	if depth >= MaxDepth {
		return fmt.Errorf("%w: it nests more than %d deep", ErrLimit, MaxDepth)
	}
	c, err := parseContainer(kind, header, body)
	if err != nil {
		return err
	}
	if err := w.spend(1 + c.headSize); err != nil {
		return err
	}
	brackets := "[]"
	if kind == kindObject {
		brackets = "{}"
		if err := w.checkKeys(&c); err != nil {
			return err
		}
	}
	w.out.punctuate(brackets[0])
	for i := range c.count {
		if i > 0 {
			w.out.punctuate(',')
		}
		if kind == kindObject && w.out != nil {
			if err := w.out.encode(string(w.keys.key(c.ids.at(i)))); err != nil {
				return err
			}
			w.out.punctuate(':')
		}
		start := c.offsets.at(i)
		if start >= uint64(len(c.values)) {
			return invalidf("member %d starts at byte %d of %d", i, start, len(c.values))
		}
		if err := w.value(c.values[start:], depth+1); err != nil {
			return err
		}
	}
	w.out.punctuate(brackets[1])
	return nil
}

// checkKeys checks that an object's keys exist and differ.
func (w *walker) checkKeys(c *container) error {
	ascending := true
	var previous []byte
	for i := range c.count {
		id := c.ids.at(i)
		if id >= w.keys.count {
			return invalidf("field has key %d of %d", id, w.keys.count)
		}
		key := w.keys.key(id)
		w.keyBytes -= int64(len(key))
		if w.keyBytes < 0 {
			return fmt.Errorf("%w: its keys expand to more than %d times its size", ErrLimit, keyExpansion)
		}
		ascending = ascending && (i == 0 || bytes.Compare(previous, key) < 0)
		previous = key
	}
	if ascending {
		return nil
	}
	keys := make([][]byte, c.count)
	for i := range keys {
		keys[i] = w.keys.key(c.ids.at(uint64(i)))
	}
	slices.SortFunc(keys, bytes.Compare)
	for i := 1; i < len(keys); i++ {
		if bytes.Equal(keys[i-1], keys[i]) {
			return invalidf("object repeats the key %.64q", keys[i])
		}
	}
	return nil
}
