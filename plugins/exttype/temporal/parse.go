package temporal

import (
	"errors"
	"math/big"

	"github.com/vortex/vortex/format/scalar"
)

// ParseValue implements [scalar.Parser]. It takes the text of a [Type.Literal] that is exactly a value of the type.
func (t Type) ParseValue(text string) (scalar.Scalar, error) {
	keyword := "TIMESTAMP"
	switch t.id {
	case TimeID:
		keyword = "TIME"
	case DurationID:
		keyword = "INTERVAL"
	}
	literal, err := t.Literal(keyword, text)
	if err != nil {
		return scalar.Scalar{}, err
	}
	storage, err := scalar.FromRat(t.Storage(), literal.(*big.Rat))
	if err != nil {
		return scalar.Scalar{}, err
	}
	if _, exact := t.convert(storage.Int(), t.unit); !exact {
		return scalar.Scalar{}, errors.New("a date has no time of day")
	}
	return storage, nil
}
