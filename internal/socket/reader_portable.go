//go:build !unix || purego

package socket

import "errors"

// A Reader cannot be had on this system, where a read needs its buffer first.
type Reader struct{}

// NewReader returns nil.
func NewReader(Conn, Buffer, *Reader) *Reader { return nil }

// Read is never called.
func (*Reader) Read() (int, error) { return 0, errors.ErrUnsupported }
