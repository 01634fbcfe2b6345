//go:build unix && !linux

package remote

import (
	"os"
	"syscall"
)

func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// tieToHost does nothing: here a program learns of the host's end from its standard input.
func tieToHost(*os.Process) (untie func()) { return func() {} }
