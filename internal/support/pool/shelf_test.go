package pool

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAShelfKeepsWhatIsInUseAndDropsTheRest(t *testing.T) {
	// As if it were watched, so that only the test ages it.
	s := shelf{watched: true}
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
