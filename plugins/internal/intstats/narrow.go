package intstats

import (
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/kernel"
)

// NarrowSigned returns signed integers of any width in the narrowest signed type that
// holds them all, those under nulls too. It returns nil if not even i64 does.
func NarrowSigned(x *array.Exec, data []byte, width int, nullable bool, v array.Validity) (array.Fixed, error) {
	least, greatest, _ := array.Extremes(data, width, true, array.Validity{})
	for _, ptype := range [...]dtype.PType{dtype.I8, dtype.I16, dtype.I32, dtype.I64} {
		if lo, hi := scalar.Bounds(ptype.DType()); least.Cmp(lo) < 0 || greatest.Cmp(hi) > 0 {
			continue
		}
		narrow := data
		if ptype.Width() != width {
			var err error
			if narrow, err = x.Alloc(len(data)/width, ptype.Width()); err != nil {
				return nil, err
			}
			kernel.Narrow(narrow, ptype.Width(), data, width)
		}
		return array.NewFixed(ptype.DType().WithNullable(nullable), narrow, v)
	}
	return nil, nil
}
