package pool

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAFreeListKeepsWhatIsInUseAndDropsTheRest(t *testing.T) {
	// As if it were scheduled, so that only the test drops buffers.
	s := freeList{scheduled: true}
	old, recent := new(byte), new(byte)
	s.put(old)
	s.put(recent)
	s.dropIdle()
	assert.Same(t, recent, s.get())
	s.put(recent)
	s.dropIdle()
	assert.Same(t, recent, s.get())
	assert.Nil(t, s.get())
}
