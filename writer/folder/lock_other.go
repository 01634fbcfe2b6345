//go:build !(darwin || dragonfly || freebsd || linux || netbsd || openbsd)

package folder

import "os"

// lockFile does nothing here, so it is for the caller to keep a log to one writer.
func lockFile(*os.File) error { return nil }
