package remote

import (
	"os"
	"syscall"
)

func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// tieToHost does nothing: here a program learns of the host's end from its standard input.
func tieToHost(*os.Process) (untie func()) { return func() {} }

// killGroup kills p alone. What it started sees the end of standard input.
func killGroup(p *os.Process) { _ = p.Kill() }
