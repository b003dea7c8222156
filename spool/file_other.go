//go:build !linux

package spool

import "os"

// createNameless returns nil, since here a file has a name at first.
func createNameless(string) *os.File { return nil }
