package variant

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"time"
)

// printer accumulates JSON.
type printer struct {
	*bytes.Buffer
	encoder *json.Encoder
}

func newPrinter(dst []byte) *printer {
	buffer := bytes.NewBuffer(dst)
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false)
	return &printer{buffer, encoder}
}

// punctuate does nothing on a nil printer.
func (out *printer) punctuate(c byte) {
	if out != nil {
		out.WriteByte(c)
	}
}

func (out *printer) encode(v any) error {
	if err := out.encoder.Encode(v); err != nil {
		return fmt.Errorf("print variant: %w", err)
	}
	out.Truncate(out.Len() - len("\n"))
	return nil
}

func (out *printer) primitive(p primitive) error { return out.encode(jsonValue(p)) }

// jsonValue returns what encoding/json prints as p.
func jsonValue(p primitive) any {
	const (
		clock = "15:04:05.999999999"
		local = time.DateOnly + "T" + clock
	)
	switch p.typ {
	case typeTrue, typeFalse:
		return p.typ == typeTrue
	case typeInt8, typeInt16, typeInt32, typeInt64:
		return p.int()
	case typeFloat:
		return floatValue(math.Float32frombits(uint32(p.int())))
	case typeDouble:
		return floatValue(math.Float64frombits(uint64(p.int())))
	case typeDecimal4, typeDecimal8, typeDecimal16:
		return decimalValue(int(p.data[0]), p.data[1:])
	case typeDate:
		return time.Unix(p.int()*secondsInDay, 0).UTC().Format(time.DateOnly)
	case typeTime:
		if p.int() == secondsInDay*1e6 {
			return "24:00:00"
		}
		return time.UnixMicro(p.int()).UTC().Format(clock)
	case typeMicrosUTC:
		return time.UnixMicro(p.int()).UTC().Format(time.RFC3339Nano)
	case typeMicrosLocal:
		return time.UnixMicro(p.int()).UTC().Format(local)
	case typeNanosUTC:
		return time.Unix(0, p.int()).UTC().Format(time.RFC3339Nano)
	case typeNanosLocal:
		return time.Unix(0, p.int()).UTC().Format(local)
	case typeBinary:
		return p.data
	case typeString:
		return string(p.data)
	case typeUUID:
		return fmt.Sprintf("%x-%x-%x-%x-%x", p.data[:4], p.data[4:6], p.data[6:8], p.data[8:10], p.data[10:])
	default:
		return nil
	}
}

func floatValue[F float32 | float64](f F) any {
	switch {
	case math.IsNaN(float64(f)):
		return "NaN"
	case math.IsInf(float64(f), 1):
		return "Infinity"
	case math.IsInf(float64(f), -1):
		return "-Infinity"
	default:
		return f
	}
}

func decimalValue(scale int, littleEndian []byte) json.Number {
	bigEndian := slices.Clone(littleEndian)
	slices.Reverse(bigEndian)
	magnitude, sign := new(big.Int).SetBytes(bigEndian), ""
	if bigEndian[0] >= 0x80 {
		magnitude.Sub(new(big.Int).Lsh(big.NewInt(1), 8*uint(len(bigEndian))), magnitude)
		sign = "-"
	}
	digits := fmt.Sprintf("%0*d", scale+1, magnitude)
	point := len(digits) - scale
	return json.Number(strings.TrimSuffix(sign+digits[:point]+"."+digits[point:], "."))
}
