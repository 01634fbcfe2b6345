package dict

import (
	"math"
	"math/rand/v2"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/plugins/toolkit"
)

func planTexts(x *array.Exec, codes []uint16, a *array.Bytes, insist bool) *plan {
	maxLen := toolkit.MaxDictionaryLen
	if !insist {
		maxLen = min(maxLen, a.Len()*2/3)
		if distinct, err := textLooksDistinct(x, codes, a, maxLen); err != nil {
			return &plan{err: err}
		} else if distinct {
			return nil
		}
	}
	var d toolkit.TextDictionary
	if !d.Encode(codes, a, maxLen, math.MaxInt32) {
		return nil
	}
	// The values are compressed in turn, typically to about this share.
	size := overhead + codeBytes(a.Len(), d.Len()) + d.Size()*2/3 + 2*d.Len()
	return &plan{codes: codes, size: size, values: func() (array.Array, error) { return d.Values(x, a.DType()) }}
}

// textLooksDistinct reports whether random rows repeat too little for there to be only maxLen values.
func textLooksDistinct(x *array.Exec, scratch []uint16, a *array.Bytes, maxLen int) (bool, error) {
	probes := min(2048, a.Len()/8)
	if probes < 512 {
		return false, nil // so few would repeat too seldom to tell
	}
	chosen, err := array.NewBitmap(x, a.Len())
	if err != nil {
		return false, err
	}
	// A fixed seed keeps the output reproducible.
	random := rand.New(rand.NewPCG(1, uint64(a.Len())))
	for range probes {
		chosen.Set(random.IntN(a.Len()), true)
	}
	sample, err := array.As[*array.Bytes](x, a, array.Where(0, chosen))
	if err != nil {
		return false, err
	}
	var d toolkit.TextDictionary
	d.Encode(scratch, sample, probes, math.MaxInt32)
	// Two rows are equal with at least this chance, were there maxLen values.
	chance := 1/float64(maxLen) - 1/float64(a.Len())
	pairs := float64(sample.Len()*sample.Len()) / 2
	return float64(sample.Len()-d.Len()) < pairs*chance/2, nil
}
