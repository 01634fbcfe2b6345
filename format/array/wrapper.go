package array

import (
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
)

// Wrapper is the canonical array of the dtypes that have storage: extension types,
// maps and variants. The storage is in any encoding, and holds the validity.
type Wrapper struct {
	Base
	storage Array
}

// Checker is a [scalar.Checker] that can check many values faster than one by one.
type Checker interface {
	scalar.Checker
	// CheckValues reports the first valid row of storage, a fully decoded array,
	// that is no value of the type.
	CheckValues(x *Exec, storage Array) error
}

// Wrap returns storage as values of dt, after the type has checked them.
func Wrap(x *Exec, dt dtype.DType, storage Array) (*Wrapper, error) {
	a, err := TrustedWrap(dt, storage)
	if err != nil {
		return nil, err
	}
	checker, ok := dt.Ext().(scalar.Checker)
	if !ok {
		return a, nil
	}
	if storage, err = DecodeAll(x, storage); err != nil {
		return nil, err
	}
	if bulk, ok := checker.(Checker); ok {
		if err := bulk.CheckValues(x, storage); err != nil {
			return nil, format.Invalidf("%s: %w", dt, err)
		}
		return a, nil
	}
	for i := range a.n {
		s, err := decodedScalar(x, storage, i)
		if err == nil {
			_, err = scalar.Wrap(dt, s)
		}
		if err != nil {
			return nil, format.Invalidf("row %d: %w", i, err)
		}
	}
	return a, nil
}

// TrustedWrap is [Wrap] for values that came from an array of the same type.
func TrustedWrap(dt dtype.DType, storage Array) (*Wrapper, error) {
	if !dt.HasStorage() || storage == nil {
		return nil, format.Invalidf("%s has no storage", dt)
	}
	if err := checkChild(storage, dt.Storage(), storage.Len()); err != nil {
		return nil, err
	}
	return &Wrapper{Base{dt, storage.Len()}, storage}, nil
}

// Encoding returns "extension", "map" or "variant".
func (a *Wrapper) Encoding() Encoding {
	switch a.dt.Kind() {
	case dtype.KindMap:
		return "map"
	case dtype.KindVariant:
		return "variant"
	default:
		return "extension"
	}
}

// Storage returns the array that holds the values.
func (a *Wrapper) Storage() Array { return a.storage }

// Children implements [Parent].
func (a *Wrapper) Children() []Child { return []Child{{"storage", a.storage}} }

// Decode implements [Array]. It selects from the storage and does not decode it.
func (a *Wrapper) Decode(_ *Exec, rows Rows) (Array, error) {
	return &Wrapper{Base{a.dt, rows.count}, Select(a.storage, rows)}, nil
}

// DecodeValidity implements [ValidityDecoder].
func (a *Wrapper) DecodeValidity(x *Exec, rows Rows) (Validity, error) {
	return DecodeValidity(x, a.storage, rows)
}

func (a *Wrapper) mapChildren(f func(Array) (Array, error)) (Array, error) {
	storage, err := f(a.storage)
	if err != nil {
		return nil, err
	}
	return &Wrapper{a.Base, storage}, nil
}
