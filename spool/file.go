package spool

import (
	"cmp"
	"os"
	"runtime"
)

// Windows cannot remove a file that is open.
const keepsName = runtime.GOOS == "windows"

// createFile returns a file that only its owner can read, and that has no name if the system allows.
func createFile(dir string) (*os.File, error) {
	dir = cmp.Or(dir, os.TempDir())
	if f := createNameless(dir); f != nil {
		return f, nil
	}
	f, err := os.CreateTemp(dir, "poolio-spool-")
	if err != nil || keepsName {
		return f, err
	}
	if err := os.Remove(f.Name()); err != nil {
		_ = f.Close()
		return nil, err
	}
	return f, nil
}

// discardFile can tell nobody of a failure, and no byte is lost by one.
func discardFile(f *os.File) {
	_ = f.Close()
	if keepsName {
		_ = os.Remove(f.Name())
	}
}
