package pco

import (
	"cmp"
	"slices"
)

const (
	// sampleRun is the length of each stretch of neighbours in a sample.
	sampleRun = 128
	// lookbackToll is what each value must save to be worth the slower encoding and decoding of lookbacks.
	lookbackToll = oneBit / 2
)

// plan is a way to turn numbers into streams of latents.
type plan struct {
	mode  mode
	delta delta
	// The estimated cost of one value, and the part of it that is the secondary's.
	cost, secondaryCost cost
}

// planner estimates the size of plans from samples. It keeps its memory from one use to the next.
type planner struct {
	histogram   histogram
	partitioner partitioner
	matcher     matcher

	runs, primary, secondary []uint64
	deltas, lookbacks, state []uint64
}

// sampleRuns returns where the stretches of a sample of n values start, and their length.
func sampleRuns(n int) (starts []int, length int) {
	count := min(max(n/32/sampleRun, 6), 24)
	if n <= count*sampleRun {
		return []int{0}, n
	}
	for i := range count {
		starts = append(starts, (n-sampleRun)/(2*count)*(2*i+1))
	}
	return starts, sampleRun
}

// rank returns plans for the n numbers in values, from the most promising.
func (p *planner) rank(t Type, values []byte) []plan {
	n, w := len(values)/t.Size(), t.width()
	starts, length := sampleRuns(n)
	p.runs = resize(p.runs, len(starts)*length)
	for i, start := range starts {
		t.loadLatents(p.runs[i*length:][:length], values[start*t.Size():])
	}

	var plans []plan
	p.primary = scatteredSample(p.primary[:0], p.runs, min(len(p.runs), guessSample))
	for _, m := range guessModes(t, p.primary) {
		p.primary, p.secondary = append(p.primary[:0], p.runs...), resize(p.secondary, len(p.runs))
		candidate := plan{mode: m}
		if m.hasSecondary() {
			m.split(t, p.primary, p.secondary)
			candidate.secondaryCost = p.estimate(p.secondary, w, n)
		}
		for order := 0; order <= maxOrder && order < length; order++ {
			p.deltas = p.deltas[:0]
			for run := range slices.Chunk(p.primary, length) {
				p.deltas, p.state = takeDifferences(p.deltas, p.state[:0], run, order, w)
			}
			previous := candidate.cost
			stateCost := cost(order) * cost(w) * oneBit / cost(min(n, PageValues))
			candidate.cost = candidate.secondaryCost + p.estimate(p.deltas, w, n) + stateCost
			if order > 0 {
				candidate.delta = delta{kind: deltaConsecutive, stateLen: order}
			}
			plans = append(plans, candidate)
			if order > 0 && candidate.cost >= previous {
				break
			}
		}
	}
	byCost := func(a, b plan) int { return cmp.Compare(a.cost, b.cost) }
	slices.SortStableFunc(plans, byCost)

	if best := plans[0]; best.cost-best.secondaryCost > 4*lookbackToll && n >= sampleRun {
		plans = append(plans, p.planLookbacks(best, t, values))
		slices.SortStableFunc(plans, byCost)
	}
	return plans
}

// planLookbacks is a plan with lookbacks in place of its delta encoding. They need one long stretch to show their worth.
func (p *planner) planLookbacks(from plan, t Type, values []byte) plan {
	n, w := len(values)/t.Size(), t.width()
	length := min(n, max(n/16, 1024), PageValues/2)
	p.primary, p.secondary = resize(p.primary, length), resize(p.secondary, length)
	t.loadLatents(p.primary, values[(n-length)/2*t.Size():])
	from.mode.split(t, p.primary, p.secondary)

	// The stretch may not be typical, so it only tells by how much lookbacks do better or worse.
	p.deltas, p.state = takeDifferences(p.deltas[:0], p.state[:0], p.primary, from.delta.stateLen, w)
	without := p.estimate(p.deltas, w, n)
	p.lookbacks, p.deltas = p.matcher.takeLookbacks(p.lookbacks[:0], p.deltas[:0], p.primary, w)
	with := p.estimate(p.lookbacks, indexWidth, n) + p.estimate(p.deltas, w, n)

	from.delta = delta{kind: deltaLookback, stateLen: 1, windowLog: pageWindowLog}
	from.cost = max(from.cost+with-without, from.secondaryCost) + lookbackToll
	return from
}

// estimate returns the cost of one latent in a stream of n that is like the sample.
func (p *planner) estimate(sample []uint64, w width, n int) cost {
	// Bins fit a sample's noise unless each costs something, however long the stream.
	const leastPrice = 8 * oneBit
	full := cost(w.binBits(usualTableLog)) * oneBit
	price := binPrice{usual: max(full*cost(len(sample))/cost(n), leastPrice), lone: full}
	return p.partitioner.partition(p.histogram.build(sample, nil), price) / cost(len(sample))
}
