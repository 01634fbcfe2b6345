package pool

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPoisonOverwritesNewAndFreedMemory(t *testing.T) {
	defer Poison()()
	want := bytes.Repeat([]byte{0xdb}, 3000)
	b := Get(len(want))
	assert.Equal(t, want, b)
	clear(b)
	Put(b)
	assert.Equal(t, want, b)
}
