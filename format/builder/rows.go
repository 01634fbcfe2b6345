package builder

import (
	"errors"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
)

// rows is the part of a builder that counts rows and keeps their validity.
type rows struct {
	env
	dt dtype.DType
	n  int
	// valid reaches only as far as the last null, so appending a valid row just counts it.
	valid bits
	// err is the first failure of a typed append.
	err error
}

func (*rows) sealed() {}

// DType returns the type of the values.
func (r *rows) DType() dtype.DType { return r.dt }

// Len returns the rows appended so far.
func (r *rows) Len() int { return r.n }

// SetValidity implements [Builder].
func (r *rows) SetValidity(v array.Validity) error {
	if !r.dt.Nullable() {
		return nil
	}
	if !v.AllValid() && v.Bits().Len() != r.n {
		return format.Invalidf("validity of %d rows for %d values", v.Bits().Len(), r.n)
	}
	for row := range r.valid.bitmap().Not().Ones() {
		if v.IsValid(row) {
			return format.Invalidf("row %d is null, and has no value to make valid", row)
		}
	}
	r.valid = bits{}
	return r.valid.append(r.x, v.Bits())
}

func (r *rows) note(err error) bool {
	if r.err == nil {
		r.err = err
	}
	return err == nil
}

func (r *rows) admitNulls(n int) error {
	if !r.dt.Nullable() {
		return format.Invalidf("cannot append a null to %s", r.dt)
	}
	return checkCount(n)
}

func checkCount(n int) error {
	if n < 0 {
		return format.Invalidf("cannot append %d rows", n)
	}
	return nil
}

func (r *rows) addNulls(n int) error {
	err := errors.Join(r.catchUp(), r.valid.fill(r.x, n, false))
	r.n += n
	return err
}

func (r *rows) add(n int, v array.Validity) (err error) {
	if !v.AllValid() {
		err = errors.Join(r.catchUp(), r.valid.append(r.x, v.Bits()))
	}
	r.n += n
	return err
}

func (r *rows) catchUp() error { return r.valid.fill(r.x, r.n-r.valid.n, true) }

// finish returns the validity and any deferred error, and starts again.
func (r *rows) finish() (v array.Validity, err error) {
	if r.valid.n > 0 && r.note(r.catchUp()) {
		v = array.ValidWhere(r.valid.bitmap())
	}
	err = r.err
	*r = rows{env: r.env, dt: r.dt}
	return v, err
}

// appendScalar checks s and handles nulls, and leaves the values of n valid rows to repeat.
func appendScalar(b Builder, r *rows, s scalar.Scalar, n int, repeat func() error) error {
	if _, err := s.As(r.dt); err != nil {
		return err
	}
	if s.IsNull() {
		return b.AppendNulls(n)
	}
	if err := checkCount(n); err != nil || n == 0 {
		return err
	}
	if err := repeat(); err != nil {
		return err
	}
	r.n += n
	return nil
}

// appendArray checks a and decodes its top level, and leaves its values to add.
func appendArray[T interface {
	array.Array
	Validity() array.Validity
}](r *rows, a array.Array, add func(T) error) error {
	if err := checkArray(r.dt, a); err != nil || a.Len() == 0 {
		return err
	}
	c, err := array.As[T](r.x, a, array.All(a))
	if err != nil {
		return err
	}
	if err := add(c); err != nil {
		return err
	}
	return r.add(c.Len(), c.Validity())
}

// appendNulls checks that nulls are allowed, and leaves what stands under them to pad.
func appendNulls(r *rows, n int, pad func() error) error {
	if err := r.admitNulls(n); err != nil {
		return err
	}
	if err := pad(); err != nil {
		return err
	}
	return r.addNulls(n)
}
