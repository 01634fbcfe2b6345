package registry

import "context"

// Sandbox runs the WebAssembly modules that files carry. A *wasm.Sandbox is one. It is an
// interface so that a program which reads and writes files need not link a runtime.
type Sandbox interface {
	// Load returns the encodings of a module that cannot be trusted.
	Load(ctx context.Context, module []byte) (Plugin, error)
}
