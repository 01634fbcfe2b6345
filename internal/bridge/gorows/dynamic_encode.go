package gorows

import (
	"fmt"
	"maps"
	"math"
	"math/big"
	"reflect"
	"slices"
	"strconv"
	"time"
	"unsafe"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/plugins/exttype/temporal"
	"github.com/vortex/vortex/plugins/exttype/uuid"
)

func (s *Shape) encodeDynamic(b builder.Builder, p places) error {
	for i := range p.len() {
		if err := s.lenient.AppendAny(b, reflect.NewAt(s.typ, unsafe.Pointer(at[byte](p, i))).Elem().Interface()); err != nil {
			return err
		}
	}
	return nil
}

// AppendAny appends a Go value whose type shows only now. It has to fit the builder's dtype exactly.
func (l Leniency) AppendAny(b builder.Builder, v any) error {
	r := reflect.ValueOf(v)
	switch kind := r.Kind(); {
	case v == nil, (kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map) && r.IsNil():
		return b.AppendNulls(1)
	case kind == reflect.Struct && isSQLNull(r.Type()):
		if !r.Field(1).Bool() {
			return b.AppendNulls(1)
		}
		return l.AppendAny(b, r.Field(0).Interface())
	}
	if s, ok := v.(scalar.Scalar); ok {
		return b.AppendScalar(s, 1)
	}
	done, err := l.appendPresent(b, r)
	switch {
	case done:
		return err
	case r.Kind() == reflect.Pointer:
		return l.AppendAny(b, r.Elem().Interface())
	}
	return format.Invalidf("a Go %T is not a value of %s", v, b.DType())
}

// appendPresent declines a value of a kind that the builder does not take.
func (l Leniency) appendPresent(b builder.Builder, v reflect.Value) (done bool, err error) {
	isList := v.Kind() == reflect.Slice || v.Kind() == reflect.Array
	switch b := b.(type) {
	case *builder.Bool:
		if done = v.Kind() == reflect.Bool; done {
			b.Append(v.Bool())
		}
		return done, nil
	case *builder.Bytes:
		text, ok := textOf(v)
		if b.DType().Kind() == dtype.KindUTF8 {
			text = l.text(text)
		}
		if !ok {
			return false, nil
		}
		return true, b.AppendSlice([]string{text})
	case *builder.Struct:
		fields, ok := v.Interface().(map[string]any)
		if !ok && v.CanConvert(reflect.TypeFor[map[string]any]()) {
			fields, ok = v.Convert(reflect.TypeFor[map[string]any]()).Interface().(map[string]any)
		}
		if !ok {
			return false, nil
		}
		return true, l.appendFields(b, fields)
	case *builder.List:
		if !isList {
			return false, nil
		}
		defer b.EndList()
		return true, l.appendElements(b.Elements(), v)
	case *builder.FixedSizeList:
		if !isList || v.Len() != b.DType().ListSize() {
			return false, nil
		}
		b.EndLists(1)
		return true, l.appendElements(b.Elements(), v)
	case *builder.Wrapper:
		return l.appendWrapped(b, v)
	case *builder.Null:
		return false, nil
	}
	return appendAnyNumber(b, v)
}

func textOf(v reflect.Value) (string, bool) {
	if v.Kind() == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8 {
		return string(v.Bytes()), true
	}
	if v.Kind() == reflect.String {
		return v.String(), true
	}
	return "", false
}

func (l Leniency) appendFields(b *builder.Struct, values map[string]any) error {
	used := 0
	for i, f := range b.DType().Fields() {
		v, found := values[f.Name]
		if err := l.AppendAny(b.Field(i), v); err != nil {
			return fmt.Errorf("column %q: %w", f.Name, err)
		}
		if found {
			used++
		}
	}
	if b.EndRows(1); used >= len(values) {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if _, err := b.DType().FieldIndex(name); err != nil {
			return err
		}
	}
	return nil
}

func (l Leniency) appendElements(b builder.Builder, list reflect.Value) error {
	if bytes, ok := b.(*builder.Primitive[uint8]); ok && list.Type().Elem() == reflect.TypeFor[uint8]() {
		for i := range list.Len() {
			bytes.Append(uint8(list.Index(i).Uint()))
		}
		return nil
	}
	for i := range list.Len() {
		if err := l.AppendAny(b, list.Index(i).Interface()); err != nil {
			return err
		}
	}
	return nil
}

func (l Leniency) appendWrapped(b *builder.Wrapper, v reflect.Value) (bool, error) {
	dt := b.DType()
	t, isTemporal := temporal.Of(dt)
	_, converts := dt.Ext().(scalar.GoValuer)
	_, parses := dt.Ext().(scalar.Parser)
	switch value := v.Interface().(type) {
	case time.Time:
		if l.ZeroTimeIsNull && value.IsZero() {
			return true, b.AppendNulls(1)
		}
		if isTemporal {
			return true, appendGoValue(b, l.instant(t, value))
		}
	case time.Duration:
		if isTemporal {
			return true, appendGoValue(b, l.length(t, value))
		}
	case string:
		if parses {
			s, err := scalar.Parse(dt, value)
			if err != nil {
				return true, err
			}
			return true, b.AppendScalar(s, 1)
		}
	}
	switch {
	case dt.Kind() == dtype.KindMap && v.Kind() == reflect.Map:
		return true, l.appendEntries(b.Storage().(*builder.List), v)
	case isTemporal:
		return false, nil
	case converts && dt.Ext().ID() != uuid.ID && appendGoValue(b, v.Interface()) == nil:
		return true, nil
	}
	return l.appendPresent(b.Storage(), v)
}

func (l Leniency) appendEntries(lists *builder.List, m reflect.Value) error {
	defer lists.EndList()
	entries := lists.Elements().(*builder.Struct)
	for _, pair := range sortedPairs(m) {
		for i, part := range pair {
			if err := l.AppendAny(entries.Field(i), part.Interface()); err != nil {
				return err
			}
		}
		entries.EndRows(1)
	}
	return nil
}

func appendAnyNumber(b builder.Builder, v reflect.Value) (bool, error) {
	switch b := b.(type) {
	case *builder.Primitive[int64]:
		if v.CanInt() {
			b.Append(v.Int())
			return true, nil
		}
	case *builder.Primitive[float64]:
		if v.CanFloat() {
			b.Append(v.Float())
			return true, nil
		}
	}
	s, ok, err := numberOf(v, b.DType())
	if !ok || err != nil {
		return ok, err
	}
	return true, b.AppendScalar(s, 1)
}

// numberOf takes any Go number that dt holds, as well as a json.Number, and text for a decimal.
func numberOf(v reflect.Value, dt dtype.DType) (s scalar.Scalar, ok bool, err error) {
	var text string
	switch d, isDecimal := v.Interface().(scalar.Decimal); {
	case v.CanInt() && dt.IsInteger():
		s, err = scalar.Exact(dt, scalar.Int256Of(v.Int()))
		return s, true, err
	case v.CanFloat() && dt.IsFloat():
		if s = scalar.Float(dt, v.Float()); s.Float() != v.Float() && !math.IsNaN(v.Float()) {
			err = format.Invalidf("%s cannot hold %v exactly", dt, v)
		}
		return s, true, err
	case isDecimal:
		text = d.String()
	case v.CanInt():
		text = strconv.FormatInt(v.Int(), 10)
	case v.CanUint():
		text = strconv.FormatUint(v.Uint(), 10)
	case v.CanFloat():
		text = strconv.FormatFloat(v.Float(), 'f', -1, v.Type().Bits())
	case v.Kind() == reflect.String && (v.Type().Name() == "Number" || dt.Kind() == dtype.KindDecimal):
		text = v.String()
	default:
		return s, false, nil
	}
	if !dt.IsFloat() {
		s, err = scalar.ParseDecimal(dt, text)
		return s, true, err
	}
	f, err := strconv.ParseFloat(text, max(32, 8*dt.Width()))
	if s = scalar.Float(dt, f); err != nil || (v.CanInt() || v.CanUint()) && new(big.Float).SetFloat64(s.Float()).Text('f', 0) != text {
		return s, true, format.Invalidf("%s cannot hold %s exactly", dt, text)
	}
	return s, true, nil
}
