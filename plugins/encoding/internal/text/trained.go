package text

import (
	"math"

	"github.com/vortex/vortex/registry"
)

// Encoder is a trained table that can predict the bytes that it and the codes of some rows take.
type Encoder interface {
	Estimate(data []byte, offsets []uint32) int
}

// trained is an encoder, with how it did on the chunk that it was trained on.
type trained[E Encoder] struct {
	encoder    E
	text, size int
}

// suits reports whether a chunk compresses about as the first did. A gain counts as
// drift too, as a table trained on the new text would gain more.
func (t trained[E]) suits(text, size int, compact bool) bool {
	tolerance := 0.06 // above the noise of an estimate
	if compact {
		tolerance = 0.015
	}
	drift := float64(size) / float64(text) / (float64(t.size) / float64(t.text))
	return math.Abs(drift-1) < tolerance && text/2 < t.text && t.text/2 < text
}

// Fit returns an encoder for a column, and its estimate. That is
// the encoder of an earlier chunk while the text stays alike, and otherwise a new one.
func Fit[E Encoder](in *registry.Input, c Column, train func() E) (encoder E, size int) {
	fit := registry.Memo(in, func() trained[E] {
		if in.State != nil {
			if old, ok := (*in.State).(trained[E]); ok {
				if size := old.encoder.Estimate(c.Data, c.Offsets); old.suits(len(c.Data), size, in.Compact) {
					return trained[E]{old.encoder, len(c.Data), size}
				}
			}
		}
		encoder := train()
		fresh := trained[E]{encoder, len(c.Data), encoder.Estimate(c.Data, c.Offsets)}
		if in.State != nil {
			*in.State = fresh
		}
		return fresh
	})
	return fit.encoder, fit.size
}
