package pco

import "math"

// deltaKind says how a latent is predicted from those before it in its page.
type deltaKind uint8

const (
	deltaNone        deltaKind = iota
	deltaConsecutive           // by differences, taken stateLen times over
	deltaLookback              // by an earlier latent, whose distance is stored
	deltaConv                  // by a weighted sum of the last stateLen latents
)

const (
	orderBits     = 3
	windowLogBits = 5
	stateLogBits  = 4
	convFieldBits = 5

	maxOrder     = 1<<orderBits - 1
	maxWindowLog = 24
)

type delta struct {
	kind deltaKind
	// stateLen counts the latents that start each page verbatim. A page stores that many fewer in its batches.
	stateLen        int
	coversSecondary bool

	windowLog uint // deltaLookback

	weights []int64 // deltaConv, oldest first
	bias    int64
	shift   uint
}

func parseDelta(r *bitReader, w width) (delta, error) {
	d := delta{kind: deltaKind(r.read(variantBits))}
	switch d.kind {
	case deltaNone:
	case deltaConsecutive:
		d.stateLen, d.coversSecondary = int(r.read(orderBits)), r.read(1) == 1
		if d.stateLen == 0 {
			return d, corruptf("differences of order 0")
		}
	case deltaLookback:
		d.windowLog = uint(r.read(windowLogBits)) + 1
		d.stateLen, d.coversSecondary = 1<<r.read(stateLogBits), r.read(1) == 1
		if d.windowLog > maxWindowLog || d.stateLen > 1<<d.windowLog {
			return d, corruptf("lookback window of 2^%d with a state of %d", d.windowLog, d.stateLen)
		}
	case deltaConv:
		d.shift, d.bias = uint(r.read(convFieldBits)), int64(r.read(64)^1<<63)
		d.stateLen = int(r.read(convFieldBits)) + 1
		d.weights = make([]int64, d.stateLen)
		var total float64
		for i := range d.weights {
			d.weights[i] = int64(r.read(32)) - 1<<31
			total += math.Abs(float64(d.weights[i]))
		}
		// The sum must fit a signed integer of twice the latent's width.
		largest := math.Abs(float64(d.bias)) + math.Ldexp(total, int(w))
		if w > 32 || d.shift >= 2*uint(w) || largest >= math.Ldexp(1, 2*int(w)-1) {
			return d, corruptf("convolution overflows latents of %d bits", w)
		}
	default:
		return d, corruptf("unknown delta encoding %d", d.kind)
	}
	return d, nil
}

// write stores the delta encodings that the encoder makes, none of which covers the secondary.
func (d *delta) write(b *bitBuffer) {
	b.write(uint64(d.kind), variantBits)
	switch d.kind {
	case deltaNone, deltaConv:
	case deltaConsecutive:
		b.write(uint64(d.stateLen), orderBits+1)
	case deltaLookback:
		b.write(uint64(d.windowLog-1), windowLogBits+stateLogBits+1)
	}
}

// undo turns the first n entries of a cursor's batch from deltas into latents. Only the first stored were read: latents
// trail their deltas by the length of the state, so a page's last few need none.
func (d *delta) undo(cur *cursor, w width, lookbacks []uint64, stored, n int) error {
	latents := cur.latents[:n]
	if d.kind == deltaConsecutive {
		for i := d.stateLen - 1; i >= 0; i-- {
			cur.history[i] = runningSum(latents, cur.history[i])
		}
		return nil
	}

	// The other encodings predict from the latents of the page so far.
	start := len(cur.history)
	history := append(cur.history, latents[:stored]...) //nolint:gocritic // stored back below
	cur.history = history
	if d.kind == deltaLookback {
		window := uint32(1) << d.windowLog
		for i, lookback := range lookbacks[:stored] {
			distance := uint32(lookback)
			if distance-1 >= window {
				return corruptf("lookback of %d in a window of %d", distance, window)
			}
			if from := start + i - int(distance); from >= 0 { // zeros precede the page
				history[start+i] += history[from]
			}
		}
	} else {
		for i := start; i < len(history); i++ {
			sum := d.bias
			for j, x := range history[i-d.stateLen : i] {
				sum += d.weights[j] * int64(x)
			}
			history[i] = (history[i] + uint64(max(sum, 0)>>d.shift)) & w.mask()
		}
	}
	cur.emitted += copy(latents, history[cur.emitted:])
	return nil
}
