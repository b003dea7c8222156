//go:build !linux || !(amd64 || arm64)

package main

import (
	"errors"
	"os"
)

const controlsCache = false

func dropCache(*os.File) error { return errors.ErrUnsupported }

// bytesFetched counts nothing here. A file that is read again and again is in the cache.
func bytesFetched() int64 { return 0 }
