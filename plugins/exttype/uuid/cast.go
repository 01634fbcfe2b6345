package uuid

import (
	"fmt"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
)

// Cast converts between versions, and to and from the hyphenated text.
func (anyVersion) Cast(x *array.Exec, storage array.Array, from, to dtype.DType) (cast array.Array, ok bool, err error) {
	switch {
	case isUUID(from) && isUUID(to):
		return storage, true, nil
	case to.Kind() == dtype.KindUTF8:
		cast, err = toText(x, storage, to)
	case from.Kind() == dtype.KindUTF8:
		cast, err = fromText(x, storage, to.Storage())
	default:
		return nil, false, nil
	}
	return cast, true, err
}

func isUUID(dt dtype.DType) bool { return dt.Ext() != nil && dt.Ext().ID() == ID && !dt.IsOpaque() }

func toText(x *array.Exec, storage array.Array, to dtype.DType) (array.Array, error) {
	const textLen = 36
	values, v, err := decode(x, storage)
	if err != nil {
		return nil, err
	}
	text, err := x.Alloc(storage.Len(), textLen)
	if err != nil {
		return nil, err
	}
	offsets := make([]uint32, storage.Len()+1)
	for row := range storage.Len() {
		copy(text[row*textLen:], formatText(values[row*size:][:size]))
		offsets[row+1] = offsets[row] + textLen
	}
	return array.NewBytes(x, to, text, offsets, v)
}

func fromText(x *array.Exec, a array.Array, storage dtype.DType) (array.Array, error) {
	text, err := array.As[*array.Bytes](x, a, array.All(a))
	if err != nil {
		return nil, err
	}
	values, err := x.Alloc(a.Len(), size)
	if err != nil {
		return nil, err
	}
	clear(values)
	for row := range text.Validity().Rows(a.Len()).All() {
		value, err := parseText(string(text.At(row)))
		if err != nil {
			return nil, fmt.Errorf("row %d: %w", row, err)
		}
		copy(values[row*size:], value)
	}
	return array.NewFixedSizeList(storage, a.Len(), array.FromSlice(values), text.Validity())
}
