package variant

import (
	"bytes"
	"unicode/utf8"
)

// uints is a packed list of unsigned integers of one to four bytes.
type uints struct {
	data []byte
	size int
}

// cutUints splits count integers of the given size from the front of src.
func cutUints(src []byte, count uint64, size int) (list uints, rest []byte, err error) {
	n := count * uint64(size)
	if n > uint64(len(src)) {
		return uints{}, nil, invalidf("%d integers of %d bytes in %d bytes", count, size, len(src))
	}
	return uints{src[:n], size}, src[n:], nil
}

// cutCount splits one integer from the front of src.
func cutCount(src []byte, size int) (count uint64, rest []byte, err error) {
	list, rest, err := cutUints(src, 1, size)
	if err != nil {
		return 0, nil, err
	}
	return list.at(0), rest, nil
}

func (u uints) at(i uint64) uint64 {
	var x uint64
	for j, b := range u.data[i*uint64(u.size):][:u.size] {
		x |= uint64(b) << (8 * j)
	}
	return x
}

// dictionary is the checked keys of a variant's metadata.
type dictionary struct {
	count   uint64
	offsets uints
	text    []byte
}

func parseMetadata(metadata []byte) (d dictionary, err error) {
	if len(metadata) == 0 {
		return d, invalidf("empty metadata")
	}
	version, sorted, size := metadata[0]&0x0f, metadata[0]&0x10 != 0, int(metadata[0]>>6)+1
	if version != 1 {
		return d, invalidf("unknown version %d", version)
	}
	var rest []byte
	if d.count, rest, err = cutCount(metadata[1:], size); err != nil {
		return d, err
	}
	if d.offsets, d.text, err = cutUints(rest, d.count+1, size); err != nil {
		return d, err
	}
	for id := range d.count {
		if start, end := d.offsets.at(id), d.offsets.at(id+1); start > end || end > uint64(len(d.text)) {
			return d, invalidf("key %d spans bytes %d to %d of %d", id, start, end, len(d.text))
		}
		if !utf8.Valid(d.key(id)) {
			return d, invalidf("key %d is not UTF-8", id)
		}
		if sorted && id > 0 && bytes.Compare(d.key(id-1), d.key(id)) >= 0 {
			return d, invalidf("key %d is out of order in metadata that claims to be sorted", id)
		}
	}
	return d, nil
}

func (d *dictionary) key(id uint64) []byte { return d.text[d.offsets.at(id):d.offsets.at(id+1)] }
