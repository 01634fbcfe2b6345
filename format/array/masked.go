package array

import (
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
)

// Masked adds nulls to a child in any encoding, without decoding it.
type Masked struct {
	Base
	child, valid Array
}

// NewMasked returns child, made nullable, with a null wherever valid is false.
// Valid is a non-nullable bool array in any encoding, or nil for no nulls.
func NewMasked(child, valid Array) (*Masked, error) {
	if valid != nil {
		if err := checkChild(valid, dtype.Bool(), child.Len()); err != nil {
			return nil, err
		}
	}
	return &Masked{Base{child.DType().AsNullable(), child.Len()}, child, valid}, nil
}

// Encoding returns "masked".
func (*Masked) Encoding() Encoding { return "masked" }

// Child returns the values.
func (a *Masked) Child() Array { return a.child }

// Valid returns the mask, or nil if it adds no nulls.
func (a *Masked) Valid() Array { return a.valid }

// Children implements [Parent].
func (a *Masked) Children() []Child { return []Child{{"child", a.child}, {"validity", a.valid}} }

// Decode implements [Array].
func (a *Masked) Decode(x *Exec, rows Rows) (Array, error) {
	v, err := ValidityFrom(x, a.valid, rows)
	if err != nil {
		return nil, err
	}
	return WithNulls(x, Select(a.child, rows), true, v)
}

// DecodeInto implements [IntoDecoder].
func (a *Masked) DecodeInto(x *Exec, rows Rows, sink Sink) (Validity, error) {
	inner, err := DecodeInto(x, a.child, rows, sink)
	if err != nil {
		return Validity{}, err
	}
	v, err := ValidityFrom(x, a.valid, rows)
	return v.And(inner), err
}

// DecodeValidity implements [ValidityDecoder].
func (a *Masked) DecodeValidity(x *Exec, rows Rows) (Validity, error) {
	inner, err := DecodeValidity(x, a.child, rows)
	if err != nil {
		return Validity{}, err
	}
	v, err := ValidityFrom(x, a.valid, rows)
	return v.And(inner), err
}

// WithNulls returns a in canonical form with the given top-level nullability, and
// with the nulls of v besides its own. A null in a non-nullable result is an error.
func WithNulls(x *Exec, a Array, isNullable bool, v Validity) (Array, error) {
	c, err := Canonicalize(x, a, All(a))
	if err != nil || v.AllValid() && isNullable == a.DType().Nullable() {
		return c, err
	}
	if !v.AllValid() && v.bits.Len() != a.Len() {
		return nil, format.Invalidf("validity of %d rows for %d values", v.bits.Len(), a.Len())
	}
	dt := a.DType().WithNullable(isNullable)
	update := func(base *nullable) {
		*base, err = newNullable(dt, base.n, base.validity.And(v))
	}
	switch c := c.(type) {
	case *Bool:
		out := *c
		update(&out.nullable)
		return &out, err
	case Fixed:
		return NewFixed(dt, c.Data(), c.Validity().And(v))
	case *Bytes:
		out := *c
		update(&out.nullable)
		return &out, err
	case *Struct:
		out := *c
		update(&out.nullable)
		return &out, err
	case *List:
		out := *c
		update(&out.nullable)
		return &out, err
	case *FixedSizeList:
		out := *c
		update(&out.nullable)
		return &out, err
	case *Wrapper:
		storage, err := WithNulls(x, c.storage, isNullable, v)
		if err != nil {
			return nil, err
		}
		return TrustedWrap(dt, storage)
	default:
		return c, nil
	}
}
