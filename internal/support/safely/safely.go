// Package safely holds the module's one recover. It is for code from third
// parties: our own code checks its input, and a panic in it is a bug.
package safely

import (
	"fmt"
	"runtime/debug"

	"github.com/vortex/vortex/format"
)

// PanicError is a panic that [Do] caught. It is a [format.ErrPlugin].
type PanicError struct {
	Value any
	Stack []byte
}

func (e *PanicError) Error() string { return fmt.Sprintf("%v: panic: %v", format.ErrPlugin, e.Value) }

// Unwrap returns [format.ErrPlugin].
func (*PanicError) Unwrap() error { return format.ErrPlugin }

// Do runs f, which calls into plugins, and turns a panic into an error.
func Do(f func() error) (err error) {
	defer func() {
		if v := recover(); v != nil {
			err = &PanicError{v, debug.Stack()}
		}
	}()
	return f()
}
