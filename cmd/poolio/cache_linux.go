//go:build amd64 || arm64

package main

import (
	"os"

	"golang.org/x/sys/unix"
)

// controlsCache says that dropCache and bytesFetched work on this system.
const controlsCache = true

// dropCache has the kernel forget the pages of f that are on the disk. It changes no data.
func dropCache(f *os.File) error {
	return os.NewSyscallError("fadvise", unix.Fadvise(int(f.Fd()), 0, 0, unix.FADV_DONTNEED))
}

// bytesFetched returns how much the process has read from disks.
func bytesFetched() int64 {
	const sector = 512
	var usage unix.Rusage
	_ = unix.Getrusage(unix.RUSAGE_SELF, &usage) // cannot fail with these arguments
	return usage.Inblock * sector
}
