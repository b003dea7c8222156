//go:build amd64 || arm64

package main

import (
	"os"
	"syscall"
)

// controlsCache says that dropCache and bytesFetched work on this system.
const controlsCache = true

// dropCache has the kernel forget the pages of f that are on the disk. It changes no data.
func dropCache(f *os.File) error {
	const dontNeed = 4 // POSIX_FADV_DONTNEED
	if _, _, errno := syscall.Syscall6(syscall.SYS_FADVISE64, f.Fd(), 0, 0, dontNeed, 0, 0); errno != 0 {
		return os.NewSyscallError("fadvise", errno)
	}
	return nil
}

// bytesFetched returns how much the process has read from disks.
func bytesFetched() int64 {
	const sector = 512
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // cannot fail with these arguments
	return usage.Inblock * sector
}
