package remote

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
)

// checkReadBack has the program decode what it has just encoded. Nothing else can tell whether its buffers hold the values.
func (p *proxy) checkReadBack(x *array.Exec, a *encoded) error {
	scratch := x.Fork()
	defer scratch.Release()
	got, err := p.decode(scratch, a, func(i int, dt dtype.DType, length int) (array.Array, error) {
		child := a.parts.Children[i].Array
		if child.Len() != length || !child.DType().Equal(dt) {
			return nil, format.Corruptf("child %d is %d values of %s, not %d of %s", i, child.Len(), child.DType(), length, dt)
		}
		return child, nil
	})
	if err == nil {
		err = compare(scratch, got, a.values)
	}
	if errors.Is(err, format.ErrCorrupt) {
		return failure(p.path, fmt.Errorf("cannot read back what it encoded: %w", err))
	}
	return err
}

// compare reports the first row in which two canonical arrays of one dtype and length differ. Floats compare by their bits.
func compare(x *array.Exec, got, want array.Array) error {
	if plainlyEqual(got, want) {
		return nil
	}
	for row := range want.Len() {
		if err := compareRow(x, got, want, row); err != nil {
			return err
		}
	}
	return nil
}

func compareRow(x *array.Exec, got, want array.Array, row int) error {
	x = x.Fork()
	defer x.Release()
	a, err := array.ScalarAt(x, got, row)
	if err != nil {
		return err
	}
	b, err := array.ScalarAt(x, want, row)
	if err == nil && !a.Identical(b) {
		err = format.Corruptf("value %d comes back as %.80s, not %.80s", row, a, b)
	}
	return err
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
