package spatial

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
)

var typeSpelling = regexp.MustCompile(`^(\w+)(?:\[(xy[zm]+)?(?:, *)?(".*")?\])?$`)

// parse reads a type as it prints.
func (k Kind) parse(spelled string) (dtype.ExtType, error) {
	m := typeSpelling.FindStringSubmatch(spelled)
	if m == nil || m[1] != string(k) {
		return nil, nil
	}
	crs, err := strconv.Unquote(cmp.Or(m[3], `""`))
	if err != nil {
		return nil, err
	}
	dt, err := Geometry(k, cmp.Or(Dimensions(m[2]), XY), crs)
	return dt.Ext(), err
}

// A token of well-known text is a bracket, a comma, or a word or a number.
var token = regexp.MustCompile(`[(),]|[^(),\s]+`)

// ParseValue implements [scalar.Parser], for the text that [Type.FormatValue] gives, in any case and spacing.
func (t Type) ParseValue(text string) (scalar.Scalar, error) {
	if t.kind == WKB {
		data, err := hex.DecodeString(strings.TrimPrefix(text, "0x"))
		return scalar.Binary(data), err
	}
	p := wellKnownText{tokens: token.FindAllString(text, -1)}
	p.expect(string(t.kind))
	if t.dimensions != XY {
		p.expect(strings.TrimPrefix(string(t.dimensions), "xy"))
	}
	var v scalar.Scalar
	if listDepth[t.kind] == 0 {
		p.expect("(")
		v = p.coordinate(t.Storage(), len(t.dimensions))
		p.expect(")")
	} else {
		v = p.nested(t.Storage())
	}
	if p.err == nil && len(p.tokens) > 0 {
		p.err = fmt.Errorf("%.20q follows the geometry", p.tokens[0])
	}
	return v, p.err
}

// wellKnownText takes tokens, and remembers the first error.
type wellKnownText struct {
	tokens []string
	err    error
}

func (p *wellKnownText) take(want string) bool {
	found := p.err == nil && len(p.tokens) > 0 && strings.EqualFold(p.tokens[0], want)
	if found {
		p.tokens = p.tokens[1:]
	}
	return found
}

func (p *wellKnownText) expect(want string) {
	if !p.take(want) {
		p.err = cmp.Or(p.err, fmt.Errorf("%q is missing", strings.ToUpper(want)))
	}
}

func (p *wellKnownText) composite(dt dtype.DType, items []scalar.Scalar) (v scalar.Scalar) {
	if p.err == nil {
		v, p.err = scalar.Composite(dt, items...)
	}
	return v
}

// coordinate reads the fields of dt, with a comma after each corner of so many.
func (p *wellKnownText) coordinate(dt dtype.DType, corner int) scalar.Scalar {
	ordinates := make([]scalar.Scalar, len(dt.Fields()))
	for i := range ordinates {
		if i > 0 && i%corner == 0 {
			p.expect(",")
		}
		if len(p.tokens) == 0 {
			p.err = cmp.Or(p.err, errors.New("an ordinate is missing"))
			break
		}
		number, err := strconv.ParseFloat(p.tokens[0], 64)
		ordinates[i], p.tokens, p.err = scalar.Of(number), p.tokens[1:], cmp.Or(p.err, err)
	}
	return p.composite(dt, ordinates)
}

func (p *wellKnownText) nested(dt dtype.DType) scalar.Scalar {
	if dt.Kind() == dtype.KindStruct {
		// Other programs put each point of a multipoint in brackets.
		if p.take("(") {
			defer p.expect(")")
		}
		return p.coordinate(dt, len(dt.Fields()))
	}
	var items []scalar.Scalar
	if !p.take("empty") {
		p.expect("(")
		for more := true; more; more = p.take(",") {
			items = append(items, p.nested(dt.Elem()))
		}
		p.expect(")")
	}
	return p.composite(dt, items)
}
