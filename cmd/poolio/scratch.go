package main

import (
	"fmt"
	"os"
)

// A scratchFile is a temporary file that is used only through its descriptor.
type scratchFile struct {
	*os.File
	named bool // it is still in its directory
}

// newScratchFile makes a file in dir. Where the system allows, the file loses its name at
// once, so that nothing is left even if the process is killed.
func newScratchFile(dir string) (*scratchFile, error) {
	f, err := os.CreateTemp(dir, "poolio-scratch-")
	if err != nil {
		return nil, fmt.Errorf("cannot write a temporary file in %q: %w", dir, cause(err))
	}
	return &scratchFile{f, os.Remove(f.Name()) != nil}, nil
}

func (f *scratchFile) remove() {
	_ = f.Close()
	if f.named {
		_ = os.Remove(f.Name()) // nothing more can be done
	}
}
