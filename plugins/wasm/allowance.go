package wasm

import (
	"reflect"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
	"weak"
)

// What a module earns. Go's runtime as a guest needs about a twentieth of it.
const (
	earnedPerByte = 100 * time.Nanosecond
	earnedPerCall = 250 * time.Microsecond
	// chargedPerByte stands for the host's time in decoding a child. That is not measured, as it may include waiting for a network.
	chargedPerByte = 2 * time.Nanosecond
)

// allowance is the time and the memory of all the modules that serve one file. Time does not come back
// by itself, so a module cannot get more of it by having the file cut into many nodes.
type allowance struct {
	mu sync.Mutex
	// overdrawn is how far the running time is ahead of what has been earned. Nothing can be saved up.
	overdrawn time.Duration
	memory    atomic.Int64
}

// spend counts running time, or if negative earnings, and returns how far the first is ahead.
func (a *allowance) spend(d time.Duration) time.Duration {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.overdrawn = max(0, a.overdrawn+d)
	return a.overdrawn
}

// allowances has that of each file, by a weak pointer to what stands for the file, for as long as that lives.
var allowances sync.Map

// allowanceOf returns a new allowance, unless file is a pointer that it has seen.
func allowanceOf(file any) *allowance {
	v := reflect.ValueOf(file)
	if v.Kind() != reflect.Pointer || v.IsNil() {
		return new(allowance)
	}
	address := (*byte)(v.UnsafePointer())
	key := weak.Make(address)
	a, known := allowances.LoadOrStore(key, new(allowance))
	if !known {
		runtime.AddCleanup(address, func(key weak.Pointer[byte]) { allowances.Delete(key) }, key)
	}
	return a.(*allowance)
}

// linearMemory is the memory of one instance, which counts against its file's allowance.
type linearMemory struct {
	bytes     []byte
	allowance *allowance
	limit     int
	started   bool
	// refused says that the module has asked for more than it may have.
	refused bool
}

// Reallocate returns nil to refuse. The runtime cannot take that for the first size, so only refused says it then.
func (m *linearMemory) Reallocate(size uint64) []byte {
	const instancesAtLimit = 4
	more, first := int64(size)-int64(len(m.bytes)), !m.started
	m.started = true
	total := m.allowance.memory.Add(more)
	if size > uint64(m.limit) || total/instancesAtLimit > int64(m.limit) {
		m.refused = true
		if !first {
			m.allowance.memory.Add(-more)
			return nil
		}
	}
	if int(size) > cap(m.bytes) || first {
		m.bytes = append(make([]byte, 0, max(int(size), min(2*cap(m.bytes), m.limit))), m.bytes...)
	}
	m.bytes = m.bytes[:size]
	return m.bytes
}

func (m *linearMemory) Free() {
	m.allowance.memory.Add(-int64(len(m.bytes)))
	m.bytes = nil
}
