package onpair

// A census counts the tokens and the pairs of tokens in a parsed sample.
type census struct {
	uses []uint32 // by code

	ends      []uint32 // by code, into followers
	followers []uint32
	tally     []uint32 // by code; zero between uses
}

func (c *census) countTokens(codes []uint16, tokens int) {
	c.uses = resize(c.uses, tokens)
	clear(c.uses)
	for _, code := range codes {
		c.uses[code]++
	}
}

// pairs visits each pair of codes that is adjacent within rows at least so many
// times. The codes must be those last counted, and no row may be empty.
//
// It groups the codes by the one before them, a counting sort, which stays in
// the cache where a hash table of pairs would not.
func (c *census) pairs(codes []uint16, offsets []uint32, least uint32, visit func(first, second int, count uint32)) {
	tokens := len(c.uses)
	c.ends, c.tally = resize(c.ends, tokens), resize(c.tally, tokens+1)
	c.followers = resize(c.followers, 2*len(codes))
	clear(c.tally)
	ends, tally := c.ends, c.tally
	var sum uint32
	for code, uses := range c.uses {
		ends[code] = sum
		sum += uses
	}

	next, followers := c.followers[:len(codes)], c.followers[len(codes):]
	for i, code := range codes[1:] {
		next[i] = uint32(code)
	}
	rowEnd := uint32(tokens)
	for _, end := range offsets[1:] {
		next[end-1] = rowEnd
	}
	for i, code := range codes {
		followers[ends[code]] = next[i]
		ends[code]++
	}

	for first, uses := range c.uses {
		if uses < least {
			continue
		}
		group := followers[ends[first]-uses : ends[first]]
		for _, second := range group {
			tally[second]++
		}
		tally[rowEnd] = 0
		for _, second := range group {
			if count := tally[second]; count >= least {
				visit(first, int(second), count)
			}
			tally[second] = 0
		}
	}
}
