package compressor

import (
	"math/rand/v2"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/registry"
)

// A sample is stretches of neighbours, so that runs show, from all through the
// array. It fills whole FastLanes blocks, so that padding does not distort it.
const (
	stretches  = 16
	stretchLen = 128
	sampleLen  = stretches * stretchLen
)

// sampler sizes schemes on one sample of an input.
type sampler struct {
	job
	whole, sample *registry.Input
	at            place
}

// measure returns the candidate of a scheme, or of the plain form. Its size is negative if the scheme declines.
func (s *sampler) measure(scheme *registry.Scheme) (candidate, error) {
	n := s.whole.Array.Len()
	if n <= sampleLen {
		t, err := s.try(scheme, s.whole, s.at)
		if t == nil {
			return candidate{size: registry.Skip}, err
		}
		return candidate{scheme: scheme, size: t.Size(), tree: t}, nil
	}
	at := s.at
	at.isSample = true
	if s.sample == nil {
		a, err := draw(s.x, s.whole.Array)
		if err == nil {
			s.sample, err = s.input(a, at)
		}
		if err != nil {
			return candidate{}, err
		}
	}
	t, err := s.try(scheme, s.sample, at)
	if t == nil {
		return candidate{size: registry.Skip}, err
	}
	// Buffers grow with the rows; the nodes that describe them do not.
	var data int64
	t.Walk(func(node *wire.Tree) {
		for _, b := range node.Buffers {
			data += int64(len(b.Bytes))
		}
	})
	return candidate{scheme: scheme, size: t.Size() + int(data*int64(n-sampleLen)/sampleLen)}, nil
}

func draw(x *array.Exec, a array.Array) (array.Array, error) {
	b := builder.NewCopying(x, a.DType())
	if err := b.Grow(sampleLen); err != nil {
		return nil, err
	}
	// A fixed seed keeps the output reproducible; the jitter keeps periodic data from hiding.
	jitter := rand.New(rand.NewPCG(1, uint64(a.Len())))
	step := a.Len() / stretches
	for i := range stretches {
		start := i*step + jitter.IntN(step-stretchLen+1)
		if err := b.AppendArray(array.Select(a, array.Range(start, start+stretchLen))); err != nil {
			return nil, err
		}
	}
	return b.Finish()
}
