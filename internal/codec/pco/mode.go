package pco

import "math"

// modeKind says how a number is made from its primary latent p and its secondary latent s.
type modeKind uint8

const (
	modeClassic    modeKind = iota // p itself
	modeIntMult                    // p*base + s
	modeFloatMult                  // p*base in floating point, then s steps to neighbouring floats
	modeFloatQuant                 // p gives the high bits of a float, and s the rest
	modeDict                       // the p-th entry of a dictionary
)

const (
	quantFieldBits = 8
	dictLenBits    = 25
)

type mode struct {
	kind modeKind
	// param is the base, as a latent, or for modeFloatQuant the count of bits in the secondary.
	param uint64
	dict  []uint64
}

func (m *mode) hasSecondary() bool { return m.kind != modeClassic && m.kind != modeDict }

func (m *mode) floatBase(t Type) float64 { return t.float(t.width().unorderFloat(m.param)) }

func parseMode(r *bitReader, t Type) (mode, error) {
	m := mode{kind: modeKind(r.read(variantBits))}
	w := uint(t.width())
	valid := true
	switch m.kind {
	case modeClassic:
	case modeIntMult:
		m.param = r.read(w)
		valid = !t.isFloat() && m.param > 0
	case modeFloatMult:
		m.param = r.read(w)
		base := math.Abs(m.floatBase(t))
		valid = t.isFloat() && base > 0 && base <= math.MaxFloat64
	case modeFloatQuant:
		m.param = r.read(quantFieldBits)
		valid = t.isFloat() && m.param > 0 && m.param <= uint64(t.mantissaBits())
	case modeDict:
		count := r.read(dictLenBits)
		if err := r.finish("dictionary length"); err != nil {
			return m, err
		}
		if !r.has(count * uint64(w)) {
			return m, corruptf("dictionary of %d entries is cut short", count)
		}
		m.dict = make([]uint64, count)
		for i := range m.dict {
			m.dict[i] = r.read(w)
		}
	default:
		return m, corruptf("unknown mode %d", m.kind)
	}
	if !valid {
		return m, corruptf("mode %d with parameter %#x does not suit the type of number", m.kind, m.param)
	}
	return m, nil
}

func (m *mode) write(b *bitBuffer, t Type) {
	b.write(uint64(m.kind), variantBits)
	if m.kind == modeFloatQuant {
		b.write(m.param, quantFieldBits)
	} else if m.hasSecondary() {
		b.write(m.param, uint(t.width()))
	}
}

// join makes numbers from latents and stores them in dst. It overwrites primary.
func (m *mode) join(dst []byte, t Type, primary, secondary []uint64) error {
	w := t.width()
	switch m.kind {
	case modeClassic:
	case modeIntMult:
		multiplyAdd(primary, secondary, m.param)
	case modeFloatMult:
		multiplyFloats(primary, secondary, t, m.floatBase(t))
	case modeFloatQuant:
		lowMask := uint64(1)<<m.param - 1
		for i, p := range primary {
			high := p << (m.param & 63)
			primary[i] = high ^ secondary[i] ^ negativeMask(high, w)&lowMask
		}
	case modeDict:
		for i, p := range primary {
			index := p & indexWidth.mask()
			if index >= uint64(len(m.dict)) {
				return corruptf("index %d in a dictionary of %d entries", index, len(m.dict))
			}
			primary[i] = m.dict[index]
		}
	}
	storeNumbers(dst, primary, t)
	return nil
}

// split undoes join for the modes that have a secondary: it replaces latents with primaries and fills secondary.
func (m *mode) split(t Type, latents, secondary []uint64) {
	w := t.width()
	switch m.kind {
	case modeClassic, modeDict:
	case modeIntMult:
		for i, x := range latents {
			latents[i], secondary[i] = x/m.param, x%m.param
		}
	case modeFloatMult:
		divideFloats(latents, secondary, t, m.floatBase(t))
	case modeFloatQuant:
		lowMask := uint64(1)<<m.param - 1
		for i, x := range latents {
			latents[i], secondary[i] = x>>m.param, (x^negativeMask(x, w))&lowMask
		}
	}
}

// negativeMask is all ones if the latent stands for a negative float, and otherwise zero.
func negativeMask(latent uint64, w width) uint64 { return latent>>((w-1)&63)&1 - 1 }

// multiplyFloatsGo replaces each primary of modeFloatMult with the latent of its number.
//
// A primary counts whole floats outwards from the middle of its range, with one step for each zero. Past the last whole
// number that is exact, it counts floats. Products of narrower floats are exact in float64, so they are rounded once.
func multiplyFloatsGo(primary, secondary []uint64, t Type, base float64) {
	w := t.width()
	exact := uint64(2) << t.mantissaBits()
	beyondExact := t.floatBits(float64(exact)) - exact
	for i, p := range primary {
		negative := negativeMask(p, w)
		count := (p ^ negative) & (w.mid() - 1)
		var multiple float64
		if count < exact {
			multiple = math.Float64frombits(math.Float64bits(float64(int64(count))) | negative<<63)
		} else {
			multiple = t.float((count + beyondExact) | negative&w.mid())
		}
		primary[i] = w.orderFloat(t.floatBits(multiple*base)) + secondary[i] + w.mid()
	}
}

// divideFloats undoes multiplyFloatsGo for a positive base.
func divideFloats(latents, secondary []uint64, t Type, base float64) {
	w := t.width()
	exact := uint64(2) << t.mantissaBits()
	beyondExact := t.floatBits(float64(exact)) - exact
	infinity := t.floatBits(math.Inf(1))
	usualNaN := infinity | 1<<(t.mantissaBits()-1)
	inverse, limit := 1/base, float64(exact)
	for i, x := range latents {
		bits, negative := w.unorderFloat(x)&w.mask(), negativeMask(x, w)
		magnitude := bits &^ w.mid()
		var count, product uint64
		if multiple := math.RoundToEven(t.float(magnitude) * inverse); multiple < limit {
			count, product = uint64(int64(multiple)), t.floatBits(multiple*base)
		} else if magnitude == infinity || bits == usualNaN {
			// These are their own products on every processor. Other NaNs are not, and go whole into the secondary.
			count, product = magnitude-beyondExact, magnitude
		}
		latents[i] = (w.mid() | count ^ negative) & w.mask()
		secondary[i] = (x - (w.mid() | product ^ negative) + w.mid()) & w.mask()
	}
}
