package text

import (
	"math"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/internal/kernel"
)

// MaxTokenLen is the most bytes that a code stands for.
const MaxTokenLen = 16

// Coded is the part of an array whose rows are sequences of codes, each standing for
// a few bytes. The array that embeds it holds the codes and their table.
type Coded struct {
	array.Base
	NumCodes int
	Offsets  array.Array // the boundaries of the rows among the codes
	Lengths  array.Array // of each row once decoded
	Valid    array.Array
}

// DecodeValidity implements [array.ValidityDecoder].
func (a *Coded) DecodeValidity(x *array.Exec, rows array.Rows) (array.Validity, error) {
	return array.ValidityFrom(x, a.Valid, rows)
}

// ExpandFunc writes the text of some codes to dst, which has [MaxTokenLen] bytes to
// spare. It returns the length of the text, and whether it is known to be ASCII.
type ExpandFunc func(dst []byte, codes Spans) (n int, ascii bool, err error)

// DecodeWith implements Decode. The codes of all the chosen rows are expanded in one
// go, and the stored lengths then cut the text into rows.
func (a *Coded) DecodeWith(x *array.Exec, rows array.Rows, expand ExpandFunc) (array.Array, error) {
	validity, err := a.DecodeValidity(x, rows)
	if err != nil {
		return nil, err
	}
	offsets, size, err := a.textOffsets(x, rows)
	if err != nil {
		return nil, err
	}
	codes, err := Cover(x, a.Offsets, rows, a.NumCodes)
	if err != nil {
		return nil, err
	}
	defer codes.Free(x)
	// An escaped byte takes two codes.
	if count := uint64(codes.Len()); size > count*MaxTokenLen || count > 2*size {
		return nil, format.Corruptf("%d codes cannot make %d bytes", count, size)
	}
	if size > math.MaxInt32-MaxTokenLen {
		return nil, format.Limitf("one array holds at most 2 GiB of %s", a.DType())
	}
	data, err := x.Alloc(int(size)+MaxTokenLen, 1)
	if err != nil {
		return nil, err
	}
	n, ascii, err := expand(data, codes)
	switch {
	case err != nil:
		return nil, err
	case n != int(size):
		return nil, format.Corruptf("codes make %d bytes where their lengths add up to %d", n, size)
	case ascii:
		return array.TrustedPacked(x, a.DType(), data[:n], offsets, validity)
	}
	return array.NewBytes(x, a.DType(), data[:n], offsets, validity)
}

// textOffsets returns the boundaries of the chosen rows in their text, and its size.
func (a *Coded) textOffsets(x *array.Exec, rows array.Rows) (offsets []uint32, size uint64, err error) {
	if offsets, err = array.Make[uint32](x, rows.Len()+1); err != nil {
		return nil, 0, err
	}
	width := a.Lengths.DType().Width()
	lengths, err := x.Alloc(rows.Len(), width)
	if err != nil {
		return nil, 0, err
	}
	defer x.Free(lengths)
	if _, err := array.DecodeInto(x, a.Lengths, rows, array.Sink{Dst: lengths}); err != nil {
		return nil, 0, err
	}
	return offsets, kernel.PrefixSum(offsets, lengths, width), nil
}

// Test is a kind of search that works on codes.
type Test int

// The tests of a row against a needle.
const (
	Equal Test = iota
	HasPrefix
	Contains
)

// SearchFunc sets a bit for each row of codes, from offsets[i] to offsets[i+1], that passes a test.
type SearchFunc func(bitmap []byte, offsets []uint32, test Test, needle []byte) error

// MatchWith implements [array.Matcher].
func (a *Coded) MatchWith(x *array.Exec, rows array.Rows, p *array.Predicate, search SearchFunc) (array.Bitmap, bool, error) {
	test, needle, ok := testOf(p)
	if !ok || rows.IsSparse() {
		return array.Bitmap{}, false, nil
	}
	start, end := rows.Bounds()
	matches, err := array.NewBitmap(x, end-start)
	if err != nil {
		return matches, false, err
	}
	// So many rows keep their offsets and codes in cache, and fill whole bytes of the bitmap.
	const step = 16 << 10
	for at := start; at < end; at += step {
		offsets, err := array.DecodeOffsets(x, a.Offsets, array.Range(at, min(at+step, end)+1), a.NumCodes)
		if err == nil {
			err = search(matches.Bytes()[(at-start)/8:], offsets, test, needle)
		}
		if err != nil {
			return matches, false, err
		}
		x.Free(kernel.Bytes(offsets))
	}
	matches = matches.Select(rows.Shift(-start))
	if p.Negated() {
		matches = matches.Not()
	}
	validity, err := a.DecodeValidity(x, rows)
	return validity.Mask(matches), true, err
}

func testOf(p *array.Predicate) (test Test, needle []byte, ok bool) {
	if value, ok := p.Equals(); ok {
		return Equal, []byte(value.Text()), true
	}
	if prefix, only := p.Prefix(); only {
		return HasPrefix, []byte(prefix), true
	}
	substring, ok := p.Substring()
	return Contains, []byte(substring), ok
}

// Corrupt files a codec's error, if there is one, under [format.ErrCorrupt].
func Corrupt(err error) error {
	if err == nil {
		return nil
	}
	return format.Corruptf("%w", err)
}
