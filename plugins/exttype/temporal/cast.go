package temporal

import (
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/kernel"
)

// Cast implements [compute.Caster]. It converts between units, between zones, and
// between dates and timestamps with no zone. A value converts exactly, or fails.
func (Type) Cast(x *array.Exec, storage array.Array, from, to dtype.DType) (array.Array, bool, error) {
	source, ok := Of(from)
	target, isTemporal := Of(to)
	sameKind := source.id == target.id || source.isCalendar() && target.isCalendar()
	if !ok || !isTemporal || !sameKind || (source.zone == "") != (target.zone == "") {
		return nil, false, nil
	}
	if source.unit == target.unit && target.id != DateID {
		return storage, true, nil
	}
	a, err := array.As[array.Fixed](x, storage, array.All(storage))
	if err != nil {
		return nil, true, err
	}
	out, err := array.Make[int64](x, a.Len())
	if err != nil {
		return nil, true, err
	}
	clear(out)
	count := counts(a)
	for row := range a.Validity().Rows(a.Len()).All() {
		if out[row], ok = target.convert(count(row), source.unit); !ok {
			return nil, true, format.Invalidf("%s cannot hold %s, in row %d, exactly",
				target, source.FormatValue(scalar.Of(count(row))), row)
		}
	}
	wide, err := array.NewFixed(dtype.I64.DType().AsNullable(), kernel.Bytes(out), a.Validity())
	if err != nil {
		return nil, true, err
	}
	cast, err := compute.Cast(x, wide, to.Storage())
	return cast, true, err
}

func (t Type) isCalendar() bool { return t.id == DateID || t.id == TimestampID }

// convert returns a count of another unit in that of t, if it is a value of t.
func (t Type) convert(count int64, from Unit) (int64, bool) {
	have, want := int64(from.Duration()), int64(t.unit.Duration())
	if t.id == DateID && count%(int64(day)/have) != 0 {
		return 0, false
	}
	if have < want {
		return count / (want / have), count%(want/have) == 0
	}
	factor := have / want
	return count * factor, count*factor/factor == count
}
