package variant

import "unicode/utf8"

// The types of primitive, by their IDs.
const (
	typeNull = iota
	typeTrue
	typeFalse
	typeInt8
	typeInt16
	typeInt32
	typeInt64
	typeDouble
	typeDecimal4
	typeDecimal8
	typeDecimal16
	typeDate
	typeMicrosUTC
	typeMicrosLocal
	typeFloat
	typeBinary
	typeString
	typeTime
	typeNanosUTC
	typeNanosLocal
	typeUUID
)

// fixedSizes gives the bytes that follow the header, or for binary and strings those of their length.
var fixedSizes = [...]int{
	typeInt8: 1, typeInt16: 2, typeInt32: 4, typeInt64: 8, typeFloat: 4, typeDouble: 8,
	typeDecimal4: 5, typeDecimal8: 9, typeDecimal16: 17,
	typeDate: 4, typeTime: 8, typeMicrosUTC: 8, typeMicrosLocal: 8, typeNanosUTC: 8, typeNanosLocal: 8,
	typeBinary: 4, typeString: 4, typeUUID: 16,
}

const (
	maxScale     = 38
	secondsInDay = 24 * 60 * 60
)

type primitive struct {
	typ  byte
	data []byte
}

// parsePrimitive checks a primitive or a short string, and returns how much of body it takes.
func parsePrimitive(kind, header byte, body []byte) (p primitive, size int, err error) {
	p.typ = header
	length, rest := uint64(header), body
	switch {
	case kind == kindShortString:
		p.typ = typeString
	case int(p.typ) >= len(fixedSizes):
		return p, 0, invalidf("unknown primitive type %d", p.typ)
	case p.typ == typeBinary || p.typ == typeString:
		if length, rest, err = cutCount(body, fixedSizes[p.typ]); err != nil {
			return p, 0, err
		}
	default:
		length = uint64(fixedSizes[p.typ])
	}
	if length > uint64(len(rest)) {
		return p, 0, invalidf("primitive of type %d has %d of its %d bytes", p.typ, len(rest), length)
	}
	p.data = rest[:length]

	switch p.typ {
	case typeString:
		if !utf8.Valid(p.data) {
			return p, 0, invalidf("string is not UTF-8")
		}
	case typeDecimal4, typeDecimal8, typeDecimal16:
		if p.data[0] > maxScale {
			return p, 0, invalidf("decimal has a scale of %d", p.data[0])
		}
	case typeTime:
		if micros := p.int(); micros < 0 || micros > secondsInDay*1e6 {
			return p, 0, invalidf("time of %d microseconds is outside a day", micros)
		}
	}
	return p, len(body) - len(rest) + len(p.data), nil
}

// int returns data of one to eight bytes as a signed integer.
func (p primitive) int() int64 {
	unused := 64 - 8*len(p.data)
	return int64(uints{p.data, len(p.data)}.at(0)) << unused >> unused
}
