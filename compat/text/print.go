package text

import (
	"bytes"
	"encoding/hex"
	"math"
	"strconv"
	"time"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/codec/variant"
	"github.com/vortex/vortex/plugins/exttype/temporal"
)

// printer appends the text of one row of an array.
type printer func(dst []byte, row int) []byte

// printing makes the printers of one batch, and keeps the first error that it or they meet.
type printing struct {
	x    *array.Exec
	err  error
	bulk *bulkTexts
}

func (p *printing) check(err error) {
	if p.err == nil {
		p.err = err
	}
}

func (p *printing) validity(a array.Array) array.Validity {
	v, err := array.DecodeValidity(p.x, a, array.All(a))
	p.check(err)
	return v
}

// plain returns the printer of the valid rows of a, which is fully decoded, with nothing
// quoted. Nested values print as JSON.
func (p *printing) plain(a array.Array) printer {
	switch a := a.(type) {
	case *array.Bool:
		return func(dst []byte, row int) []byte { return strconv.AppendBool(dst, a.Bits().Get(row)) }
	case *array.Primitive:
		return printPrimitive(a)
	case *array.Decimal:
		scale := a.DType().Scale()
		return func(dst []byte, row int) []byte { return scalar.AppendDecimal(dst, a.Unscaled(row), scale) }
	case *array.Bytes:
		if a.DType().Kind() == dtype.KindBinary {
			return func(dst []byte, row int) []byte { return hex.AppendEncode(append(dst, "0x"...), a.At(row)) }
		}
		return func(dst []byte, row int) []byte { return append(dst, a.At(row)...) }
	case *array.Wrapper:
		if formatter, ok := a.DType().Ext().(scalar.Formatter); ok {
			return p.formatted(formatter, a)
		}
		if a.DType().Kind() == dtype.KindExtension {
			return p.plain(a.Storage())
		}
	}
	return p.json(a)
}

func printPrimitive(a *array.Primitive) printer {
	switch a.DType().PType() {
	case dtype.I8:
		return printSigned[int8](a)
	case dtype.I16:
		return printSigned[int16](a)
	case dtype.I32:
		return printSigned[int32](a)
	case dtype.I64:
		return printSigned[int64](a)
	case dtype.U8:
		return printUnsigned[uint8](a)
	case dtype.U16:
		return printUnsigned[uint16](a)
	case dtype.U32:
		return printUnsigned[uint32](a)
	case dtype.U64:
		return printUnsigned[uint64](a)
	case dtype.F16:
		bits := array.Values[uint16](a)
		return func(dst []byte, row int) []byte {
			return appendFloat(dst, scalar.FromBits(a.DType(), uint64(bits[row])).Float(), 32)
		}
	case dtype.F32:
		values := array.Values[float32](a)
		return func(dst []byte, row int) []byte { return appendFloat(dst, float64(values[row]), 32) }
	default:
		values := array.Values[float64](a)
		return func(dst []byte, row int) []byte { return appendFloat(dst, values[row], 64) }
	}
}

func printSigned[T dtype.Integer](a *array.Primitive) printer {
	values := array.Values[T](a)
	return func(dst []byte, row int) []byte { return strconv.AppendInt(dst, int64(values[row]), 10) }
}

func printUnsigned[T dtype.Integer](a *array.Primitive) printer {
	values := array.Values[T](a)
	return func(dst []byte, row int) []byte { return strconv.AppendUint(dst, uint64(values[row]), 10) }
}

// appendFloat appends the fewest digits that read back as v, and as a float.
func appendFloat(dst []byte, v float64, bits int) []byte {
	switch size := math.Abs(v); {
	case math.IsNaN(v):
		return append(dst, "NaN"...)
	case math.IsInf(v, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(v, -1):
		return append(dst, "-Infinity"...)
	case size >= 1e16 || size != 0 && size < 1e-5:
		return strconv.AppendFloat(dst, v, 'e', -1, bits)
	}
	start := len(dst)
	if dst = strconv.AppendFloat(dst, v, 'f', -1, bits); bytes.IndexByte(dst[start:], '.') < 0 {
		dst = append(dst, ".0"...)
	}
	return dst
}

func (p *printing) formatted(formatter scalar.Formatter, a *array.Wrapper) printer {
	if _, inBulk := formatter.(array.Formatter); inBulk {
		texts, err := p.bulk.of(a)
		if p.check(err); err != nil {
			return appendNull
		}
		return p.plain(texts)
	}
	t, isTime := temporal.Of(a.DType())
	if counts, ok := a.Storage().(*array.Primitive); ok && isTime {
		if counts.DType().PType() == dtype.I32 {
			return printCounts(t, array.Values[int32](counts))
		}
		return printCounts(t, array.Values[int64](counts))
	}
	return func(dst []byte, row int) []byte {
		x := p.x.Fork()
		defer x.Release()
		storage, err := array.ScalarAt(x, a.Storage(), row)
		if err != nil {
			p.check(err)
			return dst
		}
		return append(dst, formatter.FormatValue(storage)...)
	}
}

// printCounts prints as the type does, and more quickly where its layout is one that package time has a short way for.
func printCounts[T int32 | int64](t temporal.Type, counts []T) printer {
	const firstSecond, lastSecond = -62135596800, 253402300799 // of the years 1 and 9999
	isDay := t.Unit() == temporal.Days
	isUniversal := t.ID() == temporal.TimestampID && (t.Zone() == "" || t.Zone() == "UTC")
	return func(dst []byte, row int) []byte {
		count := int64(counts[row])
		if !isDay && !isUniversal {
			return append(dst, t.FormatValue(scalar.Of(count))...)
		}
		instant, err := t.Instant(count)
		switch seconds := instant.Unix(); {
		case err != nil || seconds < firstSecond || seconds > lastSecond:
			return append(dst, t.FormatValue(scalar.Of(count))...)
		case isDay:
			year, month, day := instant.Date()
			dst = appendTwo(appendTwo(dst, year/100), year%100)
			return appendTwo(append(appendTwo(append(dst, '-'), int(month)), '-'), day)
		}
		if dst = instant.UTC().AppendFormat(dst, time.RFC3339Nano); t.Zone() == "" {
			return dst[:len(dst)-len("Z")]
		}
		return dst
	}
}

func appendTwo(dst []byte, n int) []byte { return append(dst, byte('0'+n/10), byte('0'+n%10)) }

func (p *printing) variant(storage *array.Struct) printer {
	metadata, _ := storage.Fields()[0].(*array.Bytes)
	values, _ := storage.Fields()[1].(*array.Bytes)
	return func(dst []byte, row int) []byte {
		dst, err := variant.AppendJSON(dst, metadata.At(row), values.At(row))
		p.check(err)
		return dst
	}
}

func isTemporal(dt dtype.DType) bool {
	_, ok := temporal.Of(dt)
	return ok
}

func isNumeric(dt dtype.DType) bool {
	return dt.Kind() == dtype.KindPrimitive || dt.Kind() == dtype.KindDecimal
}

// Strings returns the text of each value of a, as CSV has it before any quoting, and "null" for a null.
func Strings(x *array.Exec, a array.Array) ([]string, error) {
	a, err := array.DecodeAll(x, a)
	if err != nil {
		return nil, err
	}
	p := printing{x: x, bulk: newBulkTexts(x)}
	valid, value, texts := p.validity(a), p.plain(a), make([]string, a.Len())
	for row := range texts {
		if texts[row] = "null"; valid.IsValid(row) {
			texts[row] = string(value(nil, row))
		}
	}
	return texts, p.err
}
