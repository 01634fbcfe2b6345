// Package safely holds the module's one recover. It is for code from third
// parties: our own code checks its input, and a panic in it is a bug.
package safely

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/vortex/vortex/format"
)

// PanicError is a panic that [Do] caught. It is a [format.ErrPlugin], unless no plugin had a part in it.
type PanicError struct {
	Value any
	Stack []byte
	ours  bool
}

var errBug = errors.New("a bug in vortex")

func (e *PanicError) Error() string { return fmt.Sprintf("%v: panic: %v", e.Unwrap(), e.Value) }

// Unwrap returns whose fault it is.
func (e *PanicError) Unwrap() error {
	if e.ours {
		return errBug
	}
	return format.ErrPlugin
}

// Broke reports whether err is a panic, or a plugin's breach of its contract.
func Broke(err error) bool { return errors.Is(err, format.ErrPlugin) || errors.Is(err, errBug) }

// Do runs f, which calls into plugins, and turns a panic into an error.
func Do(f func() error) (err error) {
	defer func() {
		if v := recover(); v != nil {
			err = &PanicError{v, debug.Stack(), isOurs()}
		}
	}()
	return f()
}

const module = "github.com/vortex/vortex/"

// isOurs reports whether only the library itself and the standard one lie between a panic and the Do that caught it.
func isOurs() bool {
	const own = 3 // Callers, this function and the deferred one
	callers := make([]uintptr, 256)
	frames := runtime.CallersFrames(callers[:runtime.Callers(own, callers)])
	for {
		frame, more := frames.Next()
		name, inModule := strings.CutPrefix(frame.Function, module)
		top, _, _ := strings.Cut(name, "/")
		isPlugin := top == "plugins" || top == "examples" || strings.HasSuffix(frame.File, "_test.go")
		isOutside := strings.HasPrefix(name, "main.") || strings.Contains(name, "/") && strings.Contains(top, ".")
		switch {
		case name == "internal/support/safely.Do":
			return true
		case !more, inModule && isPlugin, !inModule && isOutside:
			return false
		}
	}
}
