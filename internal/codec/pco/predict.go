package pco

import "math/bits"

// pageWindowLog lets a lookback reach the whole of a page.
const pageWindowLog = 13

// takeDifferences appends the centred differences of the given order of a page's latents to dst, and the page's delta
// state to state.
func takeDifferences(dst, state, latents []uint64, order int, w width) (deltas, states []uint64) {
	start := len(dst)
	dst = append(dst, latents...)
	mask := w.mask()
	for pass := range order {
		page := dst[start:]
		if len(page) == 0 {
			state = append(state, 0)
			continue
		}
		var centre uint64
		if pass == order-1 {
			centre = w.mid()
		}
		previous := page[0]
		state = append(state, previous)
		for i, x := range page[1:] {
			page[i], previous = (x-previous+centre)&mask, x
		}
		dst = dst[:len(dst)-1]
	}
	return dst, state
}

// coarseShifts are the precisions at which a matcher remembers where it saw each latent.
var coarseShifts = [...]uint{0, 4, 9}

// matcher looks for an earlier latent that is close to each one, at a distance that is often used.
type matcher struct {
	lastSeen [len(coarseShifts)][2 * PageValues]uint16
	uses     [PageValues]uint16
}

// takeLookbacks appends a lookback and a centred delta for each latent of a page but the first.
func (m *matcher) takeLookbacks(lookbacks, deltas, latents []uint64, w width) (distances, differences []uint64) {
	*m = matcher{}
	// The distances to try: the nearest, those that won lately, and those from the tables.
	const nearest, recent = 4, 4
	tried := [nearest + recent + len(coarseShifts) + 2]uint16{1, 2, 3, 4, 5, 6, 7, 8}
	turn := 0
	slot := func(table int, key uint64) *uint16 { return &m.lastSeen[table][scramble(key)>>(63-pageWindowLog)] }
	for i := 1; i < len(latents); i++ {
		x, here := latents[i], uint16(i)
		hinted := tried[nearest+recent:]
		for table, shift := range coarseShifts {
			seen := slot(table, x>>(shift&63))
			hinted[table], *seen = here-*seen, here
			if table > 0 { // the nearer of the neighbouring ranges
				hinted[len(coarseShifts)+table-1] = here - *slot(table, x>>(shift&63)+(x>>((shift-1)&63)&1)*2-1)
			}
		}
		// A score holds the cost in bits above the distance, so that the least one names the winner.
		best := uint32(1 << 31)
		for _, distance := range &tried {
			distance = min(distance, here)
			d := int64(x - latents[here-distance])
			price := 16 + bits.Len64(uint64(d<<1^d>>63)) - bits.Len32(uint32(m.uses[distance%PageValues])+1)
			best = min(best, uint32(price)<<16|uint32(distance))
		}
		distance := uint16(best)
		m.uses[distance%PageValues]++
		if r := tried[nearest:]; distance > nearest && distance != r[0] && distance != r[1] && distance != r[2] && distance != r[3] {
			r[turn%recent] = distance
			turn++
		}
		lookbacks = append(lookbacks, uint64(distance))
		deltas = append(deltas, (x-latents[here-distance]+w.mid())&w.mask())
	}
	return lookbacks, deltas
}
