//go:build !unix

package main

import (
	"os"
	"syscall"
)

// stopSignals would end the program before it could remove its temporary file.
var stopSignals = []os.Signal{os.Interrupt, syscall.SIGTERM}
