// Package disk tells what a file's error means.
package disk

import (
	"errors"
	"runtime"
	"syscall"
)

// IsFull reports whether err is from a full disk, a spent quota or a limit on the size of files.
func IsFull(err error) bool {
	if runtime.GOOS == "windows" {
		const handleDiskFull, diskFull = syscall.Errno(39), syscall.Errno(112)
		return errors.Is(err, handleDiskFull) || errors.Is(err, diskFull)
	}
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || errors.Is(err, syscall.EFBIG)
}
