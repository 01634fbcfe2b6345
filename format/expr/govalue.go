package expr

import (
	"cmp"
	"reflect"
	"strings"

	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
)

// fromGo returns a Go value as one of dt, if it has that type's own form: see [Column].
func fromGo(v reflect.Value, dt dtype.DType) (scalar.Scalar, bool) {
	if !v.IsValid() || (v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface) && v.IsNil() {
		return scalar.Null(dt), dt.Nullable()
	}
	if s, ok := extensionFromGo(v, dt); ok {
		return s, true
	}
	literal := normalize(v.Interface())
	switch _, foreign := literal.(goValue); {
	case v.Kind() == reflect.Interface, v.Kind() == reflect.Pointer && foreign:
		return fromGo(v.Elem(), dt)
	case v.Kind() == reflect.Struct && dt.Kind() == dtype.KindStruct:
		return structFromGo(v, dt)
	case isByteArray(v) && dt.Kind() == dtype.KindBinary:
		return scalar.Binary(bytesOf(v)), true
	case (v.Kind() == reflect.Slice || v.Kind() == reflect.Array) && (dt.Kind() == dtype.KindList || dt.Kind() == dtype.KindFixedSizeList):
		return composite(dt, v.Len(), func(i int) (scalar.Scalar, bool) { return fromGo(v.Index(i), dt.Elem()) })
	default:
		p, ok, err := locate(literal, dt)
		if err != nil || !ok || !p.exact {
			return scalar.Scalar{}, false
		}
		s, err := wrapped(p.below, dt)
		return s, err == nil
	}
}

func extensionFromGo(v reflect.Value, dt dtype.DType) (storage scalar.Scalar, ok bool) {
	if valuer, isValuer := dt.Ext().(scalar.GoValuer); isValuer {
		var err error
		storage, err = valuer.FromGo(v.Interface())
		ok = err == nil
	}
	if own, declared := v.Interface().(dtype.ExtValue); !ok && declared && dt.Ext() != nil && own.ExtType().ID() == dt.Ext().ID() {
		storage, ok = fromGo(v, dt.Storage())
	}
	if !ok {
		return storage, false
	}
	s, err := scalar.Wrap(dt, storage)
	return s, err == nil
}

// structFromGo matches fields by their tags or names, as Go rows do.
func structFromGo(v reflect.Value, dt dtype.DType) (scalar.Scalar, bool) {
	return composite(dt, len(dt.Fields()), func(i int) (scalar.Scalar, bool) {
		for _, f := range reflect.VisibleFields(v.Type()) {
			tagged, _, _ := strings.Cut(f.Tag.Get("vortex"), ",")
			if value, err := v.FieldByIndexErr(f.Index); err == nil && f.IsExported() && strings.EqualFold(cmp.Or(tagged, f.Name), dt.Fields()[i].Name) {
				return fromGo(value, dt.Fields()[i].DType)
			}
		}
		return scalar.Scalar{}, false
	})
}

func composite(dt dtype.DType, n int, item func(i int) (scalar.Scalar, bool)) (scalar.Scalar, bool) {
	items := make([]scalar.Scalar, n)
	for i := range items {
		var ok bool
		if items[i], ok = item(i); !ok {
			return scalar.Scalar{}, false
		}
	}
	s, err := scalar.Composite(dt, items...)
	return s, err == nil
}

func isByteArray(v reflect.Value) bool {
	return (v.Kind() == reflect.Array || v.Kind() == reflect.Slice) && v.Type().Elem().Kind() == reflect.Uint8
}

func bytesOf(v reflect.Value) []byte {
	data := make([]byte, v.Len())
	for i := range data {
		data[i] = byte(v.Index(i).Uint())
	}
	return data
}

// wrapped returns a value of the innermost storage of dt as one of dt.
func wrapped(s scalar.Scalar, dt dtype.DType) (scalar.Scalar, error) {
	if !dt.HasStorage() || s.DType().SameValues(dt) {
		return s, nil
	}
	storage, err := wrapped(s, dt.Storage())
	if err != nil {
		return s, err
	}
	return scalar.Wrap(dt, storage)
}

func innermost(s scalar.Scalar) scalar.Scalar {
	for s.DType().HasStorage() {
		s = s.Storage()
	}
	return s
}
