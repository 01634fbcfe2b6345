package pool

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPoisonOverwritesNewAndFreedMemory(t *testing.T) {
	defer Poison()()
	first, second := Get(3000), Get(3000)
	assert.Equal(t, bytes.Repeat(first[:1], 3000), first)
	assert.NotEqual(t, first, second)
	clear(first)
	Put(first)
	assert.NotContains(t, first, byte(0))
}
