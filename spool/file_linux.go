package spool

import (
	"os"
	"syscall"
)

// createNameless returns a file that has never had a name, or nil if the file system has no such thing.
func createNameless(dir string) *os.File {
	const tmpFile = 0x400000 | syscall.O_DIRECTORY               // O_TMPFILE, which package syscall lacks on most processors
	f, _ := os.OpenFile(dir, os.O_RDWR|os.O_EXCL|tmpFile, 0o600) // the other way will report any real trouble
	return f
}
