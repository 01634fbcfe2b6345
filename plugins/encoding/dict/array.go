package dict

import (
	"errors"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/kernel"
)

type dict struct {
	array.Base
	codes  array.Array
	values *Values
}

// New returns the array whose row i is the value at codes[i]. It has the dtype of the values.
func New(codes array.Array, values *Values) (array.Array, error) {
	if !codes.DType().IsInteger() {
		return nil, format.Invalidf("codes are %s, not integers", codes.DType())
	}
	return &dict{array.NewBase(values.encoded.DType(), codes.Len()), codes, values}, nil
}

func (*dict) Encoding() array.Encoding { return encoding }

func (a *dict) Children() []array.Child {
	return []array.Child{{Name: "codes", Array: a.codes}, {Name: "values", Array: a.values.encoded}}
}

// errOutOfRange sends a fast path to the general one, which knows that a null code may be anything.
var errOutOfRange = errors.New("a code is out of range")

func (a *dict) Decode(x *array.Exec, rows array.Rows) (array.Array, error) {
	if !a.values.worthDecoding(rows.Len()) {
		return a.take(x, a.values.encoded, rows)
	}
	values, err := a.values.decode(x)
	if err != nil {
		return nil, err
	}
	var out array.Array
	switch v := values.Array.(type) {
	case *array.Wrapper:
		if out, err = New(array.Select(a.codes, rows), values.storage); err == nil {
			out, err = array.TrustedWrap(a.DType(), out)
		}
	case array.Fixed:
		var data []byte
		var validity array.Validity
		if data, validity, err = a.gather(x, rows, v.Data(), a.DType().Width(), values.valid); err == nil {
			out, err = array.NewFixed(a.DType(), data, validity)
		}
	case *array.Bytes:
		var views []byte
		var validity array.Validity
		if views, validity, err = a.gather(x, rows, v.Views(), array.ViewLen, values.valid); err == nil {
			out, err = array.TrustedBytes(a.DType(), views, v.Buffers(), validity)
		}
	default:
		err = errOutOfRange
	}
	if errors.Is(err, errOutOfRange) {
		return a.take(x, values.Array, rows)
	}
	return out, err
}

// DecodeWide widens the values once, and not each row.
func (a *dict) DecodeWide(x *array.Exec, rows array.Rows, dst []byte, width int) (array.Validity, error) {
	if a.values.worthDecoding(rows.Len()) && width == arrowDecimalWidth {
		values, err := a.values.decode(x)
		if err != nil {
			return array.Validity{}, err
		}
		wide, err := a.values.widen(x, values.Array)
		if err != nil {
			return array.Validity{}, err
		}
		if validity, err := a.gatherInto(x, dst, rows, wide, width, values.valid); !errors.Is(err, errOutOfRange) {
			return validity, err
		}
	}
	decoded, err := array.Step(x, a, rows)
	if err != nil {
		return array.Validity{}, err
	}
	return array.DecodeWide(x, decoded, array.All(decoded), dst, width)
}

func (a *dict) take(x *array.Exec, values array.Array, rows array.Rows) (array.Array, error) {
	taken, err := compute.Take(x, values, array.Select(a.codes, rows))
	if err != nil {
		return nil, err
	}
	return array.WithNulls(x, taken, a.DType().Nullable(), array.Validity{})
}

func (a *dict) gather(x *array.Exec, rows array.Rows, values []byte, width int, valid []byte) ([]byte, array.Validity, error) {
	dst, err := x.Alloc(rows.Len(), width)
	if err != nil {
		return nil, array.Validity{}, err
	}
	validity, err := a.gatherInto(x, dst, rows, values, width, valid)
	return dst, validity, err
}

// gatherInto looks up each piece of codes while it is in cache.
func (a *dict) gatherInto(x *array.Exec, dst []byte, rows array.Rows, values []byte, width int, valid []byte) (array.Validity, error) {
	codeWidth := a.codes.DType().Width()
	bits, validity, err := a.lookUp(x, rows, valid, func(at int, codes []byte) bool {
		return kernel.Gather(dst[at*width:][:len(codes)/codeWidth*width], values, width, codes, codeWidth)
	})
	return validity.And(array.ValidWhere(bits)), err
}

// lookUp streams the codes to visit, if set, and returns the bit that table, if set,
// has for each, with the validity of the codes.
func (a *dict) lookUp(x *array.Exec, rows array.Rows, table []byte, visit func(at int, codes []byte) bool) (
	bits array.Bitmap, validity array.Validity, err error,
) {
	var spare []byte
	if table != nil {
		if bits, err = array.NewBitmap(x, rows.Len()); err != nil {
			return bits, validity, err
		}
		spare = make([]byte, array.PieceLen/8)
	}
	width := a.codes.DType().Width()
	validity, err = array.DecodeInto(x, a.codes, rows, array.Sink{Each: func(at int, codes []byte) error {
		if visit != nil && !visit(at, codes) || table != nil && !kernel.GatherBits(spare, table, codes, width) {
			return errOutOfRange
		}
		if table != nil {
			bits.Copy(at, array.BitmapOf(spare, len(codes)/width))
		}
		return nil
	}})
	return bits, validity, err
}

func (a *dict) DecodeValidity(x *array.Exec, rows array.Rows) (array.Validity, error) {
	values := a.values.encoded
	validity, err := array.DecodeValidity(x, values, array.All(values))
	if err != nil {
		return validity, err
	}
	if validity.AllValid() {
		return array.DecodeValidity(x, a.codes, rows)
	}
	taken, err := compute.Take(x, validity.AsArray(), array.Select(a.codes, rows))
	if err != nil {
		return validity, err
	}
	valid, err := array.As[*array.Bool](x, taken, array.All(taken))
	if err != nil {
		return validity, err
	}
	return array.ValidWhere(valid.Validity().Mask(valid.Bits())), nil
}

// Match tests each value once, however many rows and batches have it.
func (a *dict) Match(x *array.Exec, rows array.Rows, p *array.Predicate) (array.Bitmap, bool, error) {
	m, err := a.values.match(x, p)
	switch {
	case err != nil:
		return array.Bitmap{}, false, err
	case m.count == 0:
		bits, err := array.NewBitmap(x, rows.Len())
		return bits, true, err
	case m.count == m.end-m.first:
		// Adjacent codes are an interval, which the codes' own encoding may test without decoding.
		lo, hi := array.Bound{Value: scalar.Of(int64(m.first))}, array.Bound{Value: scalar.Of(int64(m.end)), Open: true}
		bits, err := compute.Match(x, a.codes, rows, array.Between(lo, hi))
		return bits, true, err
	}
	bits, validity, err := a.lookUp(x, rows, m.table, nil)
	if errors.Is(err, errOutOfRange) {
		return bits, false, nil
	}
	return validity.Mask(bits), true, err
}
