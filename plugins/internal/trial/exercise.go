package trial

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
)

// Limits keeps the work on damaged input short.
func Limits() format.Limits {
	return format.Limits{MaxBatchBytes: 16 << 20, MaxInflatedBytes: 16 << 20}
}

// Exercise makes each call that a scan can make, on an array that may be damaged. Errors
// are expected: it returns only one that says that a plugin broke its contract.
func Exercise(x *array.Exec, a array.Array) (broken error) {
	try := func(call func(x *array.Exec) error) {
		x := x.Fork()
		defer x.Release()
		if err := Breach(call(x)); err != nil {
			broken = err
		}
	}
	const most = 10_000
	for _, rows := range probes(a.Len(), most) {
		try(func(x *array.Exec) error {
			_, err := array.Size(x, array.Select(a, rows))
			return err
		})
		try(func(x *array.Exec) error {
			_, err := array.DecodeValidity(x, a, rows)
			return err
		})
		for _, p := range probePredicates(a.DType()) {
			try(func(x *array.Exec) error {
				_, err := compute.Match(x, a, rows, p)
				return err
			})
		}
	}
	try(func(x *array.Exec) error {
		_, err := array.Scalars(x, array.Select(a, array.Range(0, min(a.Len(), 20))))
		return err
	})
	if a.DType().Ordered() {
		try(func(x *array.Exec) error {
			_, _, err := compute.MinMax(x, a)
			return err
		})
	}
	return broken
}

// Breach returns an error from reading damaged input if it shows a fault of the plugin: it says so, or is of no kind.
func Breach(err error) error {
	kinds := []error{format.ErrCorrupt, format.ErrLimit, format.ErrUnsupported, format.ErrUnknownID, format.ErrInvalid, context.Canceled, context.DeadlineExceeded}
	switch {
	case err == nil, errors.Is(err, format.ErrPlugin):
		return err
	case slices.ContainsFunc(kinds, func(kind error) bool { return errors.Is(err, kind) }):
		return nil
	}
	return fmt.Errorf("an error of no kind, where format.Corruptf would give one: %w", err)
}

// probes returns a range, a mask and positions among n rows, each of bounded size.
func probes(n, most int) []array.Rows {
	if n < 4 {
		return []array.Rows{array.Range(0, n)}
	}
	flags := make([]bool, min(n-1, most/10))
	for i := range flags {
		flags[i] = i%3 != 1
	}
	positions, _ := array.Positions([]int{0, n / 2, n - 1})
	return []array.Rows{array.Range(0, min(n, most)), array.Where(n-len(flags), array.PackBools(flags)), positions}
}

func probePredicates(dt dtype.DType) (list []*array.Predicate) {
	if dt.Width() > 0 || dt.IsBytes() || dt.Kind() == dtype.KindBool {
		list = append(list, array.In(scalar.Zero(dt)))
	}
	if dt.Kind() == dtype.KindUTF8 {
		for _, pattern := range []string{"the %", "%ox j%"} {
			p, _ := array.Like(pattern)
			list = append(list, p)
		}
	}
	return list
}
