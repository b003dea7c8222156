package main

import (
	"context"
	"io"
	"net"
	"sync"
	"time"
)

type block = [64 << 10]byte

var blocks = sync.Pool{New: func() any { return new(block) }}

func dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: 5 * time.Second}).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return pooledConn{conn}, nil
}

// A pooledConn sends bodies through a pooled block, as the example does.
type pooledConn struct{ net.Conn }

func (c pooledConn) ReadFrom(r io.Reader) (int64, error) {
	b := blocks.Get().(*block)
	defer blocks.Put(b)
	return io.CopyBuffer(struct{ io.Writer }{c.Conn}, r, b[:])
}
