// Package deliver holds the steps that the numeric encodings share when they
// feed an [array.Sink] or answer a predicate.
package deliver

import (
	"encoding/binary"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/internal/kernel"
)

// Whole delivers n values that produce writes all at once, with the sink's Add applied.
func Whole(x *array.Exec, sink array.Sink, n, width int, produce func(dst []byte) error) error {
	if sink.Each == nil {
		return produce(sink.Dst[: n*width : n*width])
	}
	scratch, err := x.Alloc(n, width)
	if err != nil {
		return err
	}
	defer x.Free(scratch)
	if err := produce(scratch); err != nil {
		return err
	}
	return array.Sink{Each: sink.Each}.Write(x, scratch, width)
}

// After returns the sink for the values that follow the first n.
func After(sink array.Sink, n, width int) array.Sink {
	if sink.Each == nil {
		return array.Sink{Add: sink.Add, Dst: sink.Dst[n*width:]}
	}
	return array.Sink{Add: sink.Add, Each: func(at int, values []byte) error { return sink.Each(n+at, values) }}
}

// IsDense reports whether rows leave gaps, but too few to visit one by one.
func IsDense(rows array.Rows) bool { return !rows.IsRange() && !rows.IsSparse() }

// Dense serves rows that are dense by decoding their bounds and dropping the rest.
func Dense(x *array.Exec, a array.IntoDecoder, rows array.Rows, sink array.Sink) (array.Validity, error) {
	start, end := rows.Bounds()
	width := a.DType().Width()
	all, err := x.Alloc(end-start, width)
	if err != nil {
		return array.Validity{}, err
	}
	defer x.Free(all)
	v, err := a.DecodeInto(x, array.Range(start, end), array.Sink{Add: sink.Add, Dst: all})
	if err != nil {
		return v, err
	}
	rows = rows.Shift(-start)
	return v.Select(rows), Whole(x, sink, rows.Len(), width, func(dst []byte) error {
		rows.Gather(dst, all, width)
		return nil
	})
}

// Values decodes the chosen rows of a fixed-width array, plus add, into memory
// that the caller owns and may free.
func Values(x *array.Exec, a array.Array, rows array.Rows, add uint64) ([]byte, array.Validity, error) {
	values, err := x.Alloc(rows.Len(), a.DType().Width())
	if err != nil {
		return nil, array.Validity{}, err
	}
	v, err := array.DecodeInto(x, a, rows, array.Sink{Add: add, Dst: values})
	return values, v, err
}

// Words decodes the chosen rows of an integer array, extended to 64 bits, into
// memory that the caller owns and may free.
func Words(x *array.Exec, a array.Array, rows array.Rows) ([]uint64, array.Validity, error) {
	words, err := x.Alloc(rows.Len(), 8)
	if err != nil {
		return nil, array.Validity{}, err
	}
	v, err := Widened(x, a, rows, array.Sink{Dst: words}, 8)
	return kernel.Cast[uint64](words), v, err
}

// Widened delivers the chosen rows of an integer array, extended to the given width.
func Widened(x *array.Exec, a array.Array, rows array.Rows, sink array.Sink, width int) (array.Validity, error) {
	from, signed := a.DType().Width(), a.DType().PType().IsSigned()
	if from == width {
		return array.DecodeInto(x, a, rows, sink)
	}
	return sink.Map(x, a, rows, width, func(_ int, dst, src []byte) error {
		kernel.Widen(dst, width, src, from, signed)
		return nil
	})
}

// Lookup sets dst[i] to table[codes[i]]. A code past the table is an error, unless its
// row is null: the first code belongs to row at of v.
func Lookup(dst, table []byte, width int, codes []byte, codeWidth int, v array.Validity, at int) error {
	if kernel.Gather(dst, table, width, codes, codeWidth) {
		return nil
	}
	for i := range len(codes) / codeWidth {
		code, out := Word(codes, codeWidth, i), dst[i*width:][:width]
		switch {
		case code < uint64(len(table)/width):
			copy(out, table[int(code)*width:])
		case v.IsValid(at + i):
			return format.Corruptf("code %d is past the %d values", code, len(table)/width)
		default:
			clear(out)
		}
	}
	return nil
}

// Word returns integer i of data, extended with zeros.
func Word(data []byte, width, i int) uint64 {
	switch width {
	case 1:
		return uint64(data[i])
	case 2:
		return uint64(binary.LittleEndian.Uint16(data[2*i:]))
	case 4:
		return uint64(binary.LittleEndian.Uint32(data[4*i:]))
	default:
		return binary.LittleEndian.Uint64(data[8*i:])
	}
}

// SetWord stores the low bytes of word as integer i of data.
func SetWord(data []byte, width, i int, word uint64) {
	switch width {
	case 1:
		data[i] = byte(word)
	case 2:
		binary.LittleEndian.PutUint16(data[2*i:], uint16(word))
	case 4:
		binary.LittleEndian.PutUint32(data[4*i:], uint32(word))
	default:
		binary.LittleEndian.PutUint64(data[8*i:], word)
	}
}
