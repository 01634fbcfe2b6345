//go:build unix

package remote

import (
	"os"
	"syscall"
)

func killGroup(p *os.Process) {
	_ = syscall.Kill(-p.Pid, syscall.SIGKILL)
	_ = p.Kill() // in case it has left its group
}
