package compressor

import (
	"cmp"
	"errors"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/registry"
)

// candidate is a way to write an array, with the size that it promises.
type candidate struct {
	scheme   *registry.Scheme // nil for the plain form
	size     int
	tree     *wire.Tree // set once the whole array has been encoded this way
	isForced bool
}

// choose returns the smallest tree among the candidates that are worth trying.
func (j job) choose(in *registry.Input, skip []string, at place) (*wire.Tree, error) {
	candidates, err := j.candidates(in, skip, at)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(uint(a.size), uint(b.size)) }) // those that declined go last
	var best *wire.Tree
	for i := range candidates {
		c := &candidates[i]
		if c.size < 0 || best != nil && j.promise(*c, in, at) >= best.Size() {
			continue
		}
		if c.tree == nil {
			if c.tree, err = j.try(c.scheme, in, at); err != nil {
				return nil, err
			}
		}
		switch {
		case c.tree == nil:
			c.size = registry.Skip
		case best == nil || c.tree.Size() < best.Size():
			best = c.tree
		}
	}
	j.judge(in, skip, candidates, best, at)
	return best, nil
}

// promise returns the size that the best tree so far has to beat for a candidate to be left untried.
func (j job) promise(c candidate, in *registry.Input, at place) int {
	switch {
	case c.scheme == nil && !isNested(in.Array):
		return c.size
	case j.compact && c.scheme != nil && !c.scheme.Compact && !at.isSample && at.cascade < 2:
		// The light schemes reckon with light children, which the compact ones go on to shrink.
		return c.size / 3
	}
	// Estimates are rough, so a second encoding has to promise a clear gain.
	return c.size + c.size/8
}

// try encodes with a scheme, or plainly. A scheme whose result the editions cannot hold has declined.
func (j job) try(s *registry.Scheme, in *registry.Input, at place) (*wire.Tree, error) {
	if s == nil {
		return j.plain(in.Array, at)
	}
	t, err := j.encode(s, in, at)
	if errors.Is(err, format.ErrEdition) {
		return nil, nil
	}
	return t, err
}

const typicalCandidates = 12

func (j job) candidates(in *registry.Input, skip []string, at place) ([]candidate, error) {
	candidates := append(make([]candidate, 0, typicalCandidates), candidate{size: plainSize(in.Array)})
	sampler, hasRival := sampler{job: j, whole: in, at: at}, false
	for i := range j.schemes {
		s := &j.schemes[i]
		if !s.Accepts(in.Array.DType()) || isSkipped(s, skip) {
			continue
		}
		c, err := j.estimate(s, &sampler)
		if err != nil {
			return nil, err
		}
		c.scheme = s
		candidates = append(candidates, c)
		hasRival = hasRival || c.size >= 0
		if 0 <= c.size && c.size <= tiny {
			return candidates, nil
		}
	}
	if isNested(in.Array) && hasRival {
		var err error
		candidates[0], err = sampler.measure(nil)
		return candidates, err
	}
	return candidates, nil
}

// isSkipped reports whether skip has the scheme's name, or an ID that it produces.
func isSkipped(s *registry.Scheme, skip []string) bool {
	produces := s.Produces
	if produces == nil {
		produces = s.IDs
	}
	return slices.ContainsFunc(skip, func(entry string) bool {
		return entry == s.Name || slices.Contains(produces, format.WireID(entry))
	})
}

// tiny is a size that leaves nothing to gain from asking further schemes.
const tiny = 2 * wire.NodeOverhead

func (j job) estimate(s *registry.Scheme, sampler *sampler) (candidate, error) {
	size := registry.Sample
	if s.Estimate != nil {
		err := j.withState(s, sampler.whole, sampler.at, func() (err error) {
			size, err = s.Estimate(j.x, sampler.whole)
			return err
		})
		if err != nil {
			return candidate{}, err
		}
	}
	if size == registry.Sample {
		return sampler.measure(s)
	}
	return candidate{scheme: s, size: size}, nil
}
