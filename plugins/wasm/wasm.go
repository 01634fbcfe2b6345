// Package wasm runs encodings that are WebAssembly modules, in a sandbox.
//
// A [Sandbox] turns a module into an ordinary [registry.Plugin]. Passed to writer.EmbedDecoders and
// reader.EmbeddedDecoders, it lets a file carry the decoder of its own encoding.
//
// A module is treated as hostile. It sees the nodes that it is asked to decode, and no file,
// network, clock or environment. Its size, memory and time are bounded, and its replies are checked
// like the bytes of a file. docs/webassembly.md says what that does and does not promise.
package wasm

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/plugins/internal/foreign"
	"github.com/vortex/vortex/registry"
)

// Limits bounds what a module can take. Going past one is a [format.ErrLimit]. A zero field takes its default.
type Limits struct {
	// MaxModuleBytes bounds a module's size. Default 16 MiB.
	MaxModuleBytes int
	// MaxMemoryBytes bounds the memory of one instance of a module. All those that
	// serve one file may have four times as much together. Default 256 MiB.
	MaxMemoryBytes int
	// MaxTime is how far the running time of a file's modules may get ahead of what they have earned:
	// 0.1 s for each MB that they are given or give back, and 0.25 ms for each call. Default 5 s.
	MaxTime time.Duration
	// MaxCompileTime bounds compiling a module, which gets as much again for each MiB. Default 5 s.
	MaxCompileTime time.Duration
}

// Sandbox loads modules, and keeps the last few compiled. The zero value has the default
// limits. It is safe for concurrent use, needs no closing, and must not be copied once used.
type Sandbox struct {
	Limits Limits

	mu     sync.Mutex
	recent []*cached // the last used comes last
}

// cached is a module that has been compiled, or is being.
type cached struct {
	digest [sha256.Size]byte
	size   int
	done   chan struct{}
	module *module
	err    error
}

// The bounds of a sandbox's cache. Compiled code is about ten times the size of its module.
const (
	mostCached      = 16
	mostCachedBytes = 32 << 20
)

var _ registry.Sandbox = (*Sandbox)(nil)

// Load checks and compiles a module, and returns the encodings that it offers. The plugin's
// Portable is the module. The context covers only the loading.
func (s *Sandbox) Load(ctx context.Context, binary []byte) (registry.Plugin, error) {
	limits := Limits{
		cmp.Or(s.Limits.MaxModuleBytes, 16<<20), cmp.Or(s.Limits.MaxMemoryBytes, 256<<20),
		cmp.Or(s.Limits.MaxTime, 5*time.Second), cmp.Or(s.Limits.MaxCompileTime, 5*time.Second),
	}
	if len(binary) > limits.MaxModuleBytes {
		return registry.Plugin{}, format.Limitf("a WebAssembly module of %d bytes is larger than %d (MaxModuleBytes)", len(binary), limits.MaxModuleBytes)
	}
	entry := s.entryFor(binary, limits)
	select {
	case <-entry.done:
	case <-ctx.Done():
		return registry.Plugin{}, ctx.Err()
	}
	if entry.err != nil {
		return registry.Plugin{}, entry.err
	}
	m := entry.module
	p := foreign.Plugin(m.name, m.description, m, true)
	p.Portable = m.binary
	return p, nil
}

// entryFor starts to compile a module, unless that has been done. It goes by a digest of its own, so no file can pass one module off as another.
func (s *Sandbox) entryFor(binary []byte, limits Limits) *cached {
	entry := &cached{digest: sha256.Sum256(binary), size: len(binary), done: make(chan struct{})}
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.IndexFunc(s.recent, func(other *cached) bool { return other.digest == entry.digest }); i >= 0 {
		entry = s.recent[i]
		s.recent = append(slices.Delete(s.recent, i, i+1), entry)
		return entry
	}
	size := entry.size
	for _, other := range s.recent {
		size += other.size
	}
	for len(s.recent) > 0 && (len(s.recent) >= mostCached || size > mostCachedBytes) {
		size -= s.recent[0].size
		s.recent = slices.Delete(s.recent, 0, 1)
	}
	s.recent = append(s.recent, entry)
	binary = slices.Clone(binary)
	go func() {
		defer close(entry.done)
		entry.module, entry.err = load(fmt.Sprintf("the module sha256:%x", entry.digest[:6]), binary, limits)
	}()
	return entry
}
