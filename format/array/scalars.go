package array

import (
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/kernel"
)

// ScalarAt returns the value of row i. It shares no memory with the array.
func ScalarAt(x *Exec, a Array, i int) (scalar.Scalar, error) {
	values, err := Scalars(x, Select(a, Range(i, i+1)))
	if err != nil {
		return scalar.Scalar{}, err
	}
	return values[0], nil
}

// Scalars returns every value of a. They share no memory with the array.
func Scalars(x *Exec, a Array) ([]scalar.Scalar, error) {
	decoded, err := DecodeAll(x, a)
	if err != nil {
		return nil, err
	}
	values, err := decodedScalars(x, decoded, 0, a.Len())
	return values, format.Stored(err)
}

const scalarSize = 96

func decodedScalars(x *Exec, a Array, start, n int) ([]scalar.Scalar, error) {
	if err := x.Reserve(n, scalarSize); err != nil {
		return nil, err
	}
	values := make([]scalar.Scalar, n)
	if a, ok := a.(*Primitive); ok && a.validity.AllValid() {
		dt, words := a.DType(), make([]uint64, n)
		kernel.Widen(kernel.Bytes(words), 8, a.data[start*dt.Width():][:n*dt.Width()], dt.Width(), false)
		for i, word := range words {
			values[i] = scalar.FromBits(dt, word)
		}
		return values, nil
	}
	for i := range values {
		var err error
		if values[i], err = decodedScalar(x, a, start+i); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// decodedScalar returns row i of a fully decoded array.
func decodedScalar(x *Exec, a Array, i int) (scalar.Scalar, error) {
	dt := a.DType()
	if v, ok := a.(interface{ Validity() Validity }); ok && !v.Validity().IsValid(i) {
		return scalar.Null(dt), nil
	}
	switch a := a.(type) {
	case *Bool:
		return scalar.Bool(a.bits.Get(i)).As(dt)
	case *Primitive:
		return scalar.FromBits(dt, scalar.Int256FromBytes(a.data[i*dt.Width():][:dt.Width()])[0]), nil
	case *Decimal:
		return scalar.Exact(dt, a.Unscaled(i))
	case *Bytes:
		return bytesScalar(x, dt, a.At(i))
	case *Struct:
		if err := x.Reserve(len(a.fields), scalarSize); err != nil {
			return scalar.Scalar{}, err
		}
		items := make([]scalar.Scalar, len(a.fields))
		for j, field := range a.fields {
			var err error
			if items[j], err = decodedScalar(x, field, i); err != nil {
				return scalar.Scalar{}, err
			}
		}
		return scalar.Composite(dt, items...)
	case *List:
		return listScalar(x, dt, a.elements, int(a.offsets[i]), int(a.sizes[i]))
	case *FixedSizeList:
		if elements, ok := a.elements.(*Primitive); ok && dt.Elem().Equal(dtype.U8.DType()) && dt.ListSize() <= scalarSize {
			return scalar.FixedBytes(dt, elements.data[i*dt.ListSize():][:dt.ListSize()])
		}
		return listScalar(x, dt, a.elements, i*dt.ListSize(), dt.ListSize())
	case *Wrapper:
		storage, err := decodedScalar(x, a.storage, i)
		if err != nil {
			return storage, err
		}
		return scalar.Wrap(dt, storage)
	default:
		return scalar.Null(dt), nil
	}
}

func bytesScalar(x *Exec, dt dtype.DType, value []byte) (scalar.Scalar, error) {
	if err := x.Reserve(len(value), 1); err != nil {
		return scalar.Scalar{}, err
	}
	if dt.Kind() == dtype.KindBinary {
		return scalar.Binary(value).As(dt)
	}
	s, err := scalar.UTF8(string(value))
	if err != nil {
		return s, err
	}
	return s.As(dt)
}

func listScalar(x *Exec, dt dtype.DType, elements Array, start, n int) (scalar.Scalar, error) {
	items, err := decodedScalars(x, elements, start, n)
	if err != nil {
		return scalar.Scalar{}, err
	}
	return scalar.Composite(dt, items...)
}
