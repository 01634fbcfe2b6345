// Package arrowconv converts dtypes and arrays to and from Arrow.
//
// Many Arrow types share one dtype, so both directions are told what to make:
// an import is given the dtype, from [DType], and an export is given the Arrow
// type, from [Field] or any other that imports to the array's dtype.
//
// Results share memory with their sources wherever the layouts agree.
package arrowconv

import (
	"fmt"

	"github.com/vortex/vortex/format"
)

// ErrOverflow reports rows that are too many for one Arrow array of the wanted type,
// because of its offsets, indices or run ends. Fewer at a time may fit.
var ErrOverflow = fmt.Errorf("%w: too much for one Arrow array", format.ErrLimit)

func inColumn(name string, err error) error { return fmt.Errorf("column %q: %w", name, err) }
