package dict

import "github.com/vortex/vortex/format/array"

// Coding implements [array.Coder].
func (a *dict) Coding(_ *array.Exec, rows array.Rows) (array.Coding, error) {
	values := a.values.encoded
	if d, ok := a.values.decoded.Peek(); ok {
		values = d.Array
	}
	return array.Coding{Codes: array.Select(a.codes, rows), Values: values, Key: a.values}, nil
}
