package temporal

import "github.com/vortex/vortex/format/dtype"

// Unify implements [compute.Unifier]. It picks the finer unit, and a timestamp over a date.
func (t Type) Unify(other dtype.DType) (dtype.DType, bool) {
	o, ok := Of(other)
	if !ok || t.id != o.id && !(t.isCalendar() && o.isCalendar()) || (t.zone == "") != (o.zone == "") {
		return other, false
	}
	var dt dtype.DType
	var err error
	switch unit := min(t.unit, o.unit); {
	case t.id == TimestampID || o.id == TimestampID:
		dt, err = Timestamp(unit, t.zone)
	case t.id == DateID:
		dt, err = Date(unit)
	case t.id == TimeID:
		dt, err = Time(unit)
	default:
		dt, err = Duration(unit)
	}
	return dt, err == nil
}
