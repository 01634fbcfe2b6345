package atomicfile

import (
	"os"

	"golang.org/x/sys/unix"
)

// startWriteback has the disk begin on some bytes, so that the final sync waits less. That sync reports any failure.
func startWriteback(f *os.File, offset, n int64) {
	_ = unix.SyncFileRange(int(f.Fd()), offset, n, unix.SYNC_FILE_RANGE_WRITE)
}
