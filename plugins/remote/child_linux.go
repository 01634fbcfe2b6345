package remote

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

// tieToHost has the kernel kill the group of p when the host ends, however it does. The
// parent-death signal reaches only p, and not what a launcher script starts.
//
// The host holds both ends of a pipe, each set to signal the group when the other closes.
// Where the kernel refuses that, the parent-death signal and the end of standard input remain.
func tieToHost(p *os.Process) (untie func()) {
	var ends [2]int
	if err := unix.Pipe2(ends[:], unix.O_CLOEXEC); err != nil {
		return func() {}
	}
	for _, end := range ends {
		_, _ = unix.FcntlInt(uintptr(end), unix.F_SETOWN, -p.Pid)
		_, _ = unix.FcntlInt(uintptr(end), unix.F_SETSIG, int(unix.SIGKILL))
		_, _ = unix.FcntlInt(uintptr(end), unix.F_SETFL, unix.O_ASYNC)
	}
	return func() { _, _ = unix.Close(ends[0]), unix.Close(ends[1]) }
}
