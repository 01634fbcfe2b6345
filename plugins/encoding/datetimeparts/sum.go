package datetimeparts

import (
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/plugins/internal/deliver"
)

// sum is the storage of timestamps, as the sum of their parts.
type sum struct {
	array.Base
	days, seconds, fractions array.Array
	ticks                    int64
}

func (*sum) Encoding() array.Encoding { return "datetimeparts_sum" }

func (a *sum) Children() []array.Child {
	return []array.Child{{Name: "days", Array: a.days}, {Name: "seconds", Array: a.seconds}, {Name: "fractions", Array: a.fractions}}
}

func (a *sum) Decode(x *array.Exec, rows array.Rows) (array.Array, error) {
	return array.DecodeFixed(x, a, rows)
}

func (a *sum) DecodeValidity(x *array.Exec, rows array.Rows) (array.Validity, error) {
	return array.DecodeValidity(x, a.days, rows)
}

// term is a decoded part, with the ticks that one of it stands for.
type term struct {
	values []byte
	ptype  dtype.PType
	ticks  int64
}

func (a *sum) DecodeInto(x *array.Exec, rows array.Rows, sink array.Sink) (array.Validity, error) {
	var terms []term
	defer func() {
		for _, t := range terms {
			x.Free(t.values)
		}
	}()
	constant, ticks := sink.Add, [...]int64{a.ticks, 1}
	for i, part := range [...]array.Array{a.seconds, a.fractions} {
		if c, ok := part.(*builder.Constant); ok {
			constant += c.Value().Int256()[0] * uint64(ticks[i])
			continue
		}
		values, _, err := deliver.Values(x, part, rows, 0)
		if err != nil {
			return array.Validity{}, err
		}
		terms = append(terms, term{values, part.DType().PType(), ticks[i]})
	}
	sink.Add = 0
	return sink.Map(x, a.days, rows, 8, func(at int, dst, days []byte) error {
		kernel.Ramp(dst, 8, constant, 0)
		term{days, a.days.DType().PType(), secondsInDay * a.ticks}.addTo(kernel.Cast[int64](dst), 0)
		for _, t := range terms {
			t.addTo(kernel.Cast[int64](dst), at)
		}
		return nil
	})
}

// addTo adds the term's values, from number at, to dst.
func (t term) addTo(dst []int64, at int) {
	switch values := t.values[at*t.ptype.Width():]; t.ptype {
	case dtype.U8:
		addScaled[uint8](dst, values, t.ticks)
	case dtype.U16:
		addScaled[uint16](dst, values, t.ticks)
	case dtype.U32:
		addScaled[uint32](dst, values, t.ticks)
	case dtype.I8:
		addScaled[int8](dst, values, t.ticks)
	case dtype.I16:
		addScaled[int16](dst, values, t.ticks)
	case dtype.I32:
		addScaled[int32](dst, values, t.ticks)
	default:
		addScaled[int64](dst, values, t.ticks)
	}
}

func addScaled[T kernel.Integer](dst []int64, values []byte, scale int64) {
	src := kernel.Cast[T](values)[:len(dst)]
	for ; len(dst) >= 4 && len(src) >= 4; dst, src = dst[4:], src[4:] {
		dst[0] += int64(src[0]) * scale
		dst[1] += int64(src[1]) * scale
		dst[2] += int64(src[2]) * scale
		dst[3] += int64(src[3]) * scale
	}
	for i, v := range src {
		dst[i] += int64(v) * scale
	}
}
