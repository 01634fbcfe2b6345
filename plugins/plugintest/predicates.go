package plugintest

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
)

type predicate struct {
	name string
	test *array.Predicate
}

// predicates returns tests against some of the values, and against constants that are near them and may be absent.
func (c *checker) predicates(x *array.Exec, values array.Array) (list []predicate, err error) {
	var constants [3]scalar.Scalar
	for i := range constants {
		if constants[i], err = array.ScalarAt(x, values, c.rng.IntN(values.Len())); err != nil {
			return nil, err
		}
		if constants[i].IsNull() {
			constants[i] = scalar.Zero(values.DType())
		}
	}
	a, b := constants[0], constants[1]
	if a.IsNull() {
		return nil, nil
	}
	list = []predicate{{fmt.Sprint("= ", a), array.In(a)}, {fmt.Sprint("in ", constants), array.In(constants[:]...)}}
	near := c.near(a)
	for _, v := range near {
		list = append(list, predicate{fmt.Sprint("= ", v), array.In(v)})
	}
	if values.DType().Ordered() {
		v := oneOf(c.rng, near...)
		list = append(list,
			predicate{fmt.Sprint("< ", a), array.Between(array.Bound{}, array.Bound{Value: a, Open: true})},
			predicate{fmt.Sprint("> ", v), array.Between(array.Bound{Value: v, Open: true}, array.Bound{})},
			predicate{fmt.Sprint("from ", a, " to ", b), array.Between(array.Bound{Value: a}, array.Bound{Value: b})})
	}
	if values.DType().Kind() != dtype.KindUTF8 {
		return list, nil
	}
	for _, pattern := range c.patterns([]rune(b.Text())) {
		test, err := array.Like(pattern)
		if err != nil {
			return nil, err
		}
		list = append(list, predicate{fmt.Sprintf("like %q", pattern), test})
	}
	return list, nil
}

// near returns values that a careless encoding might take for v: with a high bit flipped, cut
// short, longer, or with one character changed for another that its alphabet may lack.
func (c *checker) near(v scalar.Scalar) []scalar.Scalar {
	dt := v.DType()
	near := []scalar.Scalar{scalar.Zero(dt)}
	if dt.Kind() == dtype.KindPrimitive {
		flipped := v.Bits() ^ 1<<c.rng.IntN(8*dt.Width())
		return append(near, scalar.FromBits(dt, flipped), scalar.FromBits(dt, oneOf(c.rng, v.Bits()+1, v.Bits()-1, c.rng.Uint64())))
	}
	if !dt.IsBytes() {
		return near
	}
	runes := []rune(v.Text())
	shorter := string(runes[:c.rng.IntN(len(runes)+1)])
	for _, text := range []string{shorter, v.Text() + string(c.stranger(runes)), string(c.changed(runes)), string(c.changed(runes))} {
		other := scalar.Binary([]byte(text))
		if dt.Kind() == dtype.KindUTF8 {
			other, _ = scalar.UTF8(text) // it is made of runes
		}
		near = append(near, other)
	}
	return near
}

// stranger returns a character that is like one of a text's, or like none.
func (c *checker) stranger(text []rune) rune {
	like := oneOf(c.rng, append([]rune{'a'}, text...)...)
	return oneOf(c.rng, unicode.SimpleFold(like), like^8, like+0x100, '~', 'N', 0, 'é')
}

func (c *checker) changed(text []rune) []rune {
	text = slices.Clone(text)
	if len(text) > 0 {
		text[c.rng.IntN(len(text))] = c.stranger(text)
	}
	return text
}

// patterns returns some that a text matches and some that it nearly does, with wildcards in every place.
func (c *checker) patterns(text []rune) []string {
	replacer := strings.NewReplacer(`\`, `\\`, "%", `\%`, "_", `\_`)
	escape := func(part []rune) string { return replacer.Replace(string(part)) }
	cut := c.rng.IntN(len(text) + 1)
	head, middle, tail := escape(text[:cut]), escape(text[cut/2:cut]), escape(text[cut:])
	return []string{
		head + "%", "%" + middle + "%", "_%" + middle, "%" + tail, head, head + "_", head + "%" + tail,
		head + "%" + escape(c.changed(text[cut:])), escape(text[:min(1, cut)]) + "%" + middle, escape(c.changed(text[:cut])) + "%",
	}
}
