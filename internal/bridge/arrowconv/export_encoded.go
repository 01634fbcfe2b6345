package arrowconv

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/kernel"
)

// keyed is a decoded array whose valid rows are identical exactly when their keys are.
type keyed struct {
	array.Array
	validity array.Validity
	key      func(row int) []byte
}

func newKeyed(x *array.Exec, a array.Array) (k keyed, err error) {
	if k.Array, err = array.DecodeAll(x, a); err != nil {
		return k, err
	}
	if k.validity, err = array.DecodeValidity(x, k.Array, array.All(a)); err != nil {
		return k, err
	}
	storage := k.Array
	if w, ok := storage.(*array.Wrapper); ok {
		storage = w.Storage()
	}
	switch storage := storage.(type) {
	case *array.Bytes:
		k.key = storage.At
	case array.Fixed:
		data, width := storage.Data(), storage.DType().Width()
		k.key = func(row int) []byte { return data[row*width:][:width] }
	default:
		var values []scalar.Scalar
		values, err = array.Scalars(x, storage)
		k.key = func(row int) []byte { return appendKey(nil, values[row]) }
	}
	return k, err
}

func appendKey(key []byte, s scalar.Scalar) []byte {
	if s.IsNull() {
		return append(key, 0)
	}
	key = s.Int256().AppendBytes(append(key, 1), 32)
	key = append(binary.AppendUvarint(key, uint64(len(s.Text()))), s.Text()...)
	key = binary.AppendUvarint(key, uint64(len(s.Items())))
	for _, item := range s.Items() {
		key = appendKey(key, item)
	}
	return key
}

func (k keyed) take(x *array.Exec, rows []uint64) (array.Array, error) {
	return compute.Take(x, k.Array, array.FromSlice(rows))
}

// dictionary is distinct values in the order in which they were met.
type dictionary struct {
	indices map[string]uint64
	values  array.Array
}

// encode returns the index of each row of a, adding the values that are new.
func (d *dictionary) encode(x *array.Exec, a array.Array) ([]uint64, array.Validity, error) {
	k, err := newKeyed(x, a)
	if err != nil {
		return nil, k.validity, err
	}
	indices, err := array.Make[uint64](x, a.Len())
	if err != nil {
		return nil, k.validity, err
	}
	clear(indices)
	var fresh []uint64
	for row := range k.validity.Rows(a.Len()).All() {
		key := k.key(row)
		index, ok := d.indices[string(key)]
		if !ok {
			index = uint64(len(d.indices))
			d.indices[string(key)] = index
			fresh = append(fresh, uint64(row))
		}
		indices[row] = index
	}
	if len(fresh) > 0 || d.values == nil {
		err = d.grow(x, k, fresh)
	}
	return indices, k.validity, err
}

// grow appends rows of k to a copy of the values, which outlives x.
func (d *dictionary) grow(x *array.Exec, k keyed, rows []uint64) error {
	b := builder.NewCopying(x.Fork(), k.DType())
	if d.values != nil {
		if err := b.AppendArray(d.values); err != nil {
			return err
		}
	}
	added, err := k.take(x, rows)
	if err != nil {
		return err
	}
	if err := b.AppendArray(added); err != nil {
		return err
	}
	d.values, err = b.Finish()
	return err
}

// nextDictionary returns the dictionary of the next place in the column.
func (e *export) nextDictionary(dt dtype.DType) *dictionary {
	at := e.next
	e.next.nth++
	if d, ok := e.dictionaries[at]; ok {
		return d
	}
	d := &dictionary{indices: map[string]uint64{}}
	if seed, ok := e.Categories[at.column].array(e.x, dt); ok && at.nth == 0 {
		if _, _, err := d.encode(e.x, seed); err != nil {
			d = &dictionary{indices: map[string]uint64{}}
		}
	}
	if e.dictionaries == nil {
		e.dictionaries = map[place]*dictionary{}
	}
	e.dictionaries[at] = d
	return d
}

func (e *export) dictionaryEncoded(a array.Array, t *arrow.DictionaryType) (p parts, err error) {
	d := e.nextDictionary(a.DType())
	indices, v, err := d.encode(e.x, a)
	if err != nil {
		return p, err
	}
	data, err := narrowed(indices, d.values.Len()-1, t.IndexType)
	if err != nil {
		return p, err
	}
	p = parts{validity: v, buffers: [][]byte{data}}
	p.dictionary, err = e.data(d.values, t.ValueType)
	return p, err
}

// narrowed converts values, in place, to the integer type t, which must hold greatest.
func narrowed(values []uint64, greatest int, t arrow.DataType) ([]byte, error) {
	dt, err := integerDType(t)
	if err != nil {
		return nil, err
	}
	if _, hi := scalar.Bounds(dt); scalar.Int256Of(int64(greatest)).Cmp(hi) > 0 {
		return nil, fmt.Errorf("%w: an index or run end of %d does not fit %s", ErrOverflow, greatest, t)
	}
	data := kernel.Bytes(values)
	kernel.Narrow(data, dt.Width(), data, 8)
	return data[:len(values)*dt.Width()], nil
}

func (e *export) runEndEncoded(a array.Array, t *arrow.RunEndEncodedType) (p parts, err error) {
	endType, err := integerDType(t.RunEnds())
	if err != nil || !t.ValidRunEndsType(t.RunEnds()) {
		return p, mismatch(t, a.DType())
	}
	k, err := newKeyed(e.x, a)
	if err != nil {
		return p, err
	}
	var starts, ends []uint64
	for row := range a.Len() {
		valid := k.validity.IsValid(row)
		if row == 0 || valid != k.validity.IsValid(row-1) || valid && !bytes.Equal(k.key(row), k.key(row-1)) {
			starts, ends = append(starts, uint64(row)), append(ends, 0)
		}
		ends[len(ends)-1] = uint64(row + 1)
	}
	data, err := narrowed(ends, a.Len(), t.RunEnds())
	if err != nil {
		return p, err
	}
	endArray, err := array.NewFixed(endType, data, array.Validity{})
	if err != nil {
		return p, err
	}
	values, err := k.take(e.x, starts)
	if err != nil {
		return p, err
	}
	if err = e.addChild(&p, endArray, t.RunEnds()); err == nil {
		err = e.addChild(&p, values, t.Encoded())
	}
	return p, err
}
