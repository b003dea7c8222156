package sse_test

import (
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"testing"
	"time"

	"github.com/poolio/poolio/internal/testio"
)

// A network joins an HTTP server and its client in memory, so that a synctest bubble's clock
// drives their timeouts.
type network struct {
	URL    string
	Client *http.Client

	accepted        chan net.Conn
	stalled, closed chan struct{}
	test            context.Context
}

// serveInMemory runs server until the test's end. The protocol is "HTTP1", "TLS" or "HTTP2".
func serveInMemory(t testing.TB, server *http.Server, protocol string) *network {
	testio.KeepPoolsApart(t)
	n := &network{accepted: make(chan net.Conn), stalled: make(chan struct{}), closed: make(chan struct{}), test: t.Context()}
	transport := &http.Transport{
		DialContext: n.dial,
		Protocols:   new(http.Protocols),
		HTTP2:       &http.HTTP2Config{MaxReceiveBufferPerStream: 128 << 10},
	}
	transport.Protocols.SetHTTP1(protocol != "HTTP2")
	transport.Protocols.SetHTTP2(protocol == "HTTP2")
	n.Client = &http.Client{Transport: transport}
	server.ErrorLog = log.New(io.Discard, "", 0)
	if protocol == "HTTP1" {
		n.URL = "http://poolio.test/"
		go func() { _ = server.Serve(listener{n}) }()
	} else {
		n.URL = "https://poolio.test/"
		server.TLSConfig, transport.TLSClientConfig = testio.TLSConfigs()
		go func() { _ = server.ServeTLS(listener{n}, "", "") }()
	}
	t.Cleanup(func() {
		_ = server.Close()
		time.Sleep(time.Minute) // for what lingers after a connection's end
	})
	return n
}

// Stall stops delivering the server's bytes, as if the client's sockets were full.
func (n *network) Stall() { close(n.stalled) }

func (n *network) dial(context.Context, string, string) (net.Conn, error) {
	client, near := net.Pipe()
	far, server := net.Pipe()
	go n.carry(far, near, nil)
	go n.carry(near, far, n.stalled)
	context.AfterFunc(n.test, func() { _, _ = near.Close(), far.Close() })
	select {
	case n.accepted <- server:
		return client, nil
	case <-n.closed:
		return nil, net.ErrClosed
	}
}

// carry copies one direction of a connection, with a little room between the ends as a socket has.
func (n *network) carry(to, from net.Conn, stalled <-chan struct{}) {
	pieces := make(chan []byte, 16)
	defer close(pieces)
	go func() {
		for piece := range pieces {
			_, _ = to.Write(piece) // what is sent to a closed end is lost
		}
		_ = to.Close()
	}()
	for {
		piece := make([]byte, 4<<10)
		size, err := from.Read(piece)
		if err != nil {
			return
		}
		select {
		case <-stalled:
			<-n.test.Done()
			return
		default:
			pieces <- piece[:size]
		}
	}
}

type listener struct{ *network }

func (l listener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.accepted:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l listener) Close() error {
	close(l.closed)
	return nil
}

func (listener) Addr() net.Addr { return &net.UnixAddr{Name: "memory"} }
