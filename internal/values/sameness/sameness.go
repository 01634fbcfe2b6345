// Package sameness compares the values that come back from an encoding with those that went in.
package sameness

import (
	"bytes"
	"cmp"
	"fmt"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
)

// Compare reports, as a [format.ErrCorrupt], the first row in which two arrays of one dtype and length differ. Floats compare by their bits.
func Compare(x *array.Exec, got, want array.Array) error {
	got, err := array.DecodeAll(x, got)
	if err != nil {
		return err
	}
	want, err = array.DecodeAll(x, want)
	if err != nil || plainlyEqual(got, want) {
		return err
	}
	const step = 1024
	for start := 0; err == nil && start < want.Len(); start += step {
		err = compareRows(x, got, want, start, min(start+step, want.Len()))
	}
	return err
}

type difference string

func (d difference) Error() string { return string(d) }
func (difference) Unwrap() error   { return format.ErrCorrupt }

func compareRows(x *array.Exec, got, want array.Array, start, end int) error {
	x = x.Fork()
	defer x.Release()
	a, err1 := array.Scalars(x, array.Select(got, array.Range(start, end)))
	b, err2 := array.Scalars(x, array.Select(want, array.Range(start, end)))
	if err := cmp.Or(err1, err2); err != nil {
		return err
	}
	for i := range a {
		if !a[i].Identical(b[i]) {
			return difference(fmt.Sprintf("value %d is %.80s, want %.80s", start+i, a[i], b[i]))
		}
	}
	return nil
}

// plainlyEqual spares the common arrays the cost of scalars. False means that it cannot tell.
func plainlyEqual(got, want array.Array) bool {
	switch want := want.(type) {
	case array.Fixed:
		got, ok := got.(array.Fixed)
		width := want.DType().Width()
		return ok && validRunsEqual(want.Len(), got.Validity(), want.Validity(), func(start, end int) bool {
			return bytes.Equal(got.Data()[start*width:end*width], want.Data()[start*width:end*width])
		})
	case *array.Wrapper:
		return plainlyEqual(got.(*array.Wrapper).Storage(), want.Storage())
	case *array.Bytes:
		got, ok := got.(*array.Bytes)
		return ok && validRunsEqual(want.Len(), got.Validity(), want.Validity(), func(row, end int) bool {
			for row < end && bytes.Equal(got.At(row), want.At(row)) {
				row++
			}
			return row == end
		})
	}
	return false
}

func validRunsEqual(n int, a, b array.Validity, equal func(start, end int) bool) bool {
	if a.NullCount() != b.NullCount() || a.And(b).NullCount() != a.NullCount() {
		return false
	}
	for start, end := range a.Rows(n).Runs() {
		if !equal(start, end) {
			return false
		}
	}
	return true
}
