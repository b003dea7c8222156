package spool

import (
	"os"

	"golang.org/x/sys/unix"
)

// createNameless returns a file that has never had a name, or nil if the file system has no such thing.
func createNameless(dir string) *os.File {
	f, _ := os.OpenFile(dir, os.O_RDWR|os.O_EXCL|unix.O_TMPFILE, 0o600) // the other way will report any real trouble
	return f
}
