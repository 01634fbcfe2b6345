package gorows

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
	"unsafe"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/bridge/typename"
	"github.com/vortex/vortex/plugins/exttype/temporal"
)

// Writing says how Go values become columns.
type Writing struct {
	Leniency
	// Schema, unless it is the null type, is the dtype of rows of map[string]any.
	Schema dtype.DType
	// Named finds the extension type of a tag.
	Named typename.Named
	// BadRow, if set, is given each row that cannot be written, which is then left out unless it returns an error.
	BadRow func(row any, err error) error
}

// Leniency is what is changed in values that would otherwise be refused.
type Leniency struct{ ReplaceInvalidUTF8, TruncateTimes, ZeroTimeIsNull bool }

// Reading says how columns become Go values.
type Reading struct {
	// Strict refuses a field that matches no column.
	Strict bool
	// NullIsZero, if set, reports whether nulls may be read as zeros at a path of field names, joined by dots.
	NullIsZero func(path string) bool
	// Path is that of the values.
	Path string
}

func (r Reading) within(field string) Reading {
	r.Path = strings.TrimPrefix(r.Path+"."+field, ".")
	return r
}

// Encoder appends Go values to builders. It is safe for concurrent use.
type Encoder[T any] struct {
	*Shape
	badRow func(row any, err error) error
	// checked says that some extension type checks its values, which it does only when a builder is finished.
	checked bool
}

// NewEncoder checks that values of T can be written.
func NewEncoder[T any](w Writing) (*Encoder[T], error) {
	s, err := shapeFor(reflect.TypeFor[T](), w)
	switch given := w.Schema.Kind() != dtype.KindNull; {
	case err != nil:
		return nil, err
	case given && (s.kind == kindDynamic || s.kind == kindForeign):
		s = &Shape{kind: kindDynamic, typ: s.typ, DType: w.Schema, lenient: w.Leniency}
	case given && !w.Schema.Equal(s.DType):
		return nil, format.Invalidf("a schema is for rows of map[string]any; Go type %s has its own", s.typ)
	}
	return &Encoder[T]{s, w.BadRow, hasChecker(s.DType)}, s.Writable()
}

func hasChecker(dt dtype.DType) bool {
	if _, checks := dt.Ext().(scalar.Checker); checks || dt.HasStorage() {
		return checks || hasChecker(dt.Storage())
	}
	return dt.Elem().Kind() != dtype.KindNull && hasChecker(dt.Elem()) ||
		slices.ContainsFunc(dt.Fields(), func(f dtype.Field) bool { return hasChecker(f.DType) })
}

// Append appends values to a copying builder of the shape's dtype. An error names the row,
// counting from firstRow, and leaves the builder as it was.
func (e *Encoder[T]) Append(x *array.Exec, b builder.Builder, values []T, firstRow int64) error {
	before := b.Len()
	err := inBlocks(values, func(start int, p places) error {
		if e.try(x, b, p) == nil {
			return nil
		}
		// Going by columns loses track of rows, so go over the block again, a row at a time.
		for i := range p.len() {
			err := e.try(x, b, p.slice(i, i+1))
			if err == nil {
				continue
			}
			if err = fmt.Errorf("row %d: %w", firstRow+int64(start+i), err); e.badRow != nil && errors.Is(err, format.ErrInvalid) {
				err = e.badRow(values[start+i], err)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		builder.Truncate(b, before)
	}
	return err
}

// try appends all the values or none.
func (e *Encoder[T]) try(x *array.Exec, b builder.Builder, p places) (err error) {
	before := b.Len()
	if e.checked {
		err = e.appendChecked(x.Fork(), b, p)
	} else {
		err = e.encode(x, b, p)
	}
	if err != nil {
		builder.Truncate(b, before)
	}
	return err
}

func (e *Encoder[T]) appendChecked(x *array.Exec, b builder.Builder, p places) error {
	defer x.Release()
	block := builder.NewCopying(x, e.DType)
	if err := e.encode(x, block, p); err != nil {
		return err
	}
	a, err := block.Finish()
	if err != nil {
		return err
	}
	return b.AppendArray(a)
}

func (l Leniency) text(s string) string {
	if l.ReplaceInvalidUTF8 && !utf8.ValidString(s) {
		return strings.ToValidUTF8(s, string(utf8.RuneError))
	}
	return s
}

// repairKeys is text for a copy of a map's entries, which begin with their keys. It adds to a key that another has become.
func (l Leniency) repairKeys(entries sliceHeader, stride uintptr) {
	key := func(i int) *string { return (*string)(unsafe.Add(entries.data, uintptr(i)*stride)) }
	var taken map[string]bool
	for i := 0; l.ReplaceInvalidUTF8 && i < entries.len; i++ {
		if utf8.ValidString(*key(i)) {
			continue
		}
		if taken == nil {
			taken = map[string]bool{}
			for other := range entries.len {
				taken[*key(other)] = true
			}
		}
		repaired := l.text(*key(i))
		for taken[repaired] {
			repaired += strconv.Itoa(i)
		}
		*key(i), taken[repaired] = repaired, true
	}
}

func (l Leniency) instant(t temporal.Type, instant time.Time) time.Time {
	switch {
	case !l.TruncateTimes:
		return instant
	case t.ID() == temporal.DateID:
		return time.Date(instant.Year(), instant.Month(), instant.Day(), 0, 0, 0, 0, time.UTC)
	}
	return instant.Truncate(t.Unit().Duration())
}

func (l Leniency) length(t temporal.Type, length time.Duration) time.Duration {
	if l.TruncateTimes {
		return length.Truncate(t.Unit().Duration())
	}
	return length
}
