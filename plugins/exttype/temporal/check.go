package temporal

import (
	"fmt"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/scalar"
)

// timeOfDay is a type of its own so that the others, which admit every integer,
// are not checkers and cost nothing to wrap.
type timeOfDay struct{ Type }

var _ array.Checker = timeOfDay{}

func (t timeOfDay) check(count int64) error {
	if count < 0 || count >= int64(day/t.unit.Duration()) {
		return fmt.Errorf("%d %s is not within a day", count, t.unit)
	}
	return nil
}

func (t timeOfDay) CheckValue(storage scalar.Scalar) error { return t.check(storage.Int()) }

func (t timeOfDay) CheckValues(x *array.Exec, storage array.Array) error {
	a, err := array.As[array.Fixed](x, storage, array.All(storage))
	if err != nil {
		return err
	}
	lo, hi, _ := array.Extremes(a.Data(), a.DType().Width(), true, a.Validity())
	if t.check(int64(lo[0])) == nil && t.check(int64(hi[0])) == nil {
		return nil
	}
	count := counts(a)
	for row := range a.Validity().Rows(a.Len()).All() {
		if err := t.check(count(row)); err != nil {
			return fmt.Errorf("row %d: %w", row, err)
		}
	}
	return nil
}

// counts returns a reader of the rows of an array of i32 or i64.
func counts(a array.Fixed) func(row int) int64 {
	if a.DType().Width() == 4 {
		narrow := array.Values[int32](a)
		return func(row int) int64 { return int64(narrow[row]) }
	}
	wide := array.Values[int64](a)
	return func(row int) int64 { return wide[row] }
}
