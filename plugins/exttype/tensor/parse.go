package tensor

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
)

var typeSpelling = regexp.MustCompile(`^(vector|tensor)<(\w+), *(\d+(?:x\d+)*)>$`)

// parserOf returns what reads "vector<f32, 3>" or "tensor<f32, 2x3>". Names and permutations have no spelling.
func parserOf(name string, id format.ExtID) func(string) (dtype.ExtType, error) {
	return func(spelled string) (dtype.ExtType, error) {
		m := typeSpelling.FindStringSubmatch(spelled)
		if m == nil || m[1] != name || id == VectorID && strings.Contains(m[3], "x") {
			return nil, nil
		}
		t := Type{id: id}
		for t.elem.String() != m[2] {
			if t.elem == dtype.F64 {
				return nil, fmt.Errorf("%s is not a type of number", m[2])
			}
			t.elem++
		}
		for spelledSize := range strings.SplitSeq(m[3], "x") {
			size, err := strconv.ParseUint(spelledSize, 10, 32)
			if err != nil {
				return nil, err
			}
			t.shape.Sizes = append(t.shape.Sizes, uint32(size))
		}
		return t, nil
	}
}

var number = regexp.MustCompile(`[^\[\],\s]+`)

// ParseValue implements [scalar.Parser], for the nested lists that [Type.FormatValue] gives.
func (t Type) ParseValue(text string) (scalar.Scalar, error) {
	numbers := number.FindAllString(text, -1)
	if len(numbers) != t.Storage().ListSize() {
		return scalar.Scalar{}, fmt.Errorf("it has %d numbers, not %d", len(numbers), t.Storage().ListSize())
	}
	// Printing the positions of the elements shows both the brackets to expect and where each number goes.
	items := make([]scalar.Scalar, len(numbers))
	for i := range items {
		items[i] = scalar.Of(uint32(i))
	}
	positions, err := scalar.Composite(dtype.List(dtype.U32.DType()), items...)
	if err != nil {
		return positions, err
	}
	model := t.FormatValue(positions)
	if brackets(text) != brackets(model) {
		return scalar.Scalar{}, errors.New("its lists have another shape")
	}
	for i, spelled := range number.FindAllString(model, -1) {
		position, _ := strconv.Atoi(spelled) // it has just been printed
		if items[position], err = t.parseNumber(numbers[i]); err != nil {
			return scalar.Scalar{}, err
		}
	}
	return scalar.Composite(t.Storage(), items...)
}

func brackets(text string) string {
	return strings.Join(strings.Fields(number.ReplaceAllString(text, "0")), "")
}

func (t Type) parseNumber(text string) (scalar.Scalar, error) {
	if !t.elem.IsFloat() {
		return scalar.ParseDecimal(t.elem.DType(), text)
	}
	v, err := strconv.ParseFloat(text, max(32, 8*t.elem.Width()))
	return scalar.Float(t.elem.DType(), v), err
}
