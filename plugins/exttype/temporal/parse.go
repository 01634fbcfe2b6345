package temporal

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"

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
	text, cycles := withNearYear(text)
	literal, err := t.Literal(keyword, text)
	if err != nil && t.id == DateID {
		literal, err = t.Literal("DATE", text) // for its message
	}
	if err != nil {
		return scalar.Scalar{}, err
	}
	cycle := new(big.Rat).Mul(big.NewRat(cycleSeconds, 1), big.NewRat(int64(time.Second), int64(t.unit.Duration())))
	count := cycle.Add(cycle.Mul(cycle, big.NewRat(cycles, 1)), literal.(*big.Rat))
	storage, err := scalar.FromRat(t.Storage(), count)
	if err != nil {
		return scalar.Scalar{}, err
	}
	if _, exact := t.convert(storage.Int(), t.unit); !exact {
		return scalar.Scalar{}, errors.New("a date has no time of day")
	}
	return storage, nil
}

var signedYear = regexp.MustCompile(`^[+-]\d{4,15}-`)

// withNearYear moves a date whose year has a sign into the years that package time reads, and says by how many cycles of the calendar.
func withNearYear(text string) (_ string, cycles int64) {
	spelled := strings.TrimSuffix(signedYear.FindString(text), "-")
	year, err := strconv.ParseInt(spelled, 10, 64)
	if err != nil {
		return text, 0
	}
	near := 2000 + year%cycleYears
	return fmt.Sprint(near, text[len(spelled):]), (year - near) / cycleYears
}
