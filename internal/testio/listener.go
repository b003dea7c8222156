package testio

import "net"

// A ConnQueue is a listener of the connections that are sent to it.
type ConnQueue chan net.Conn

// Accept waits for the next connection.
func (q ConnQueue) Accept() (net.Conn, error) {
	if conn, ok := <-q; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}

// Close closes the channel, so it may be called only once.
func (q ConnQueue) Close() error {
	close(q)
	return nil
}

// Addr returns a name that nothing can dial.
func (ConnQueue) Addr() net.Addr { return &net.UnixAddr{Name: "memory"} }
