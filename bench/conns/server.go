package main

import (
	"bufio"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/bench/internal/child"
	"github.com/poolio/poolio/internal/testio"
)

// A rival is a way to write the server.
type rival string

const (
	onPoolio     rival = "poolio"
	onBufio      rival = "bufio"
	onLargeBufio rival = "bufio of 64 KiB"
	onGnet       rival = "gnet, a loop a core"
	onOneLoop    rival = "gnet, one loop"
)

// A transport is what lies between the buffers and the socket.
type transport string

const (
	bare    transport = "Bare"
	wrapped transport = "Wrapped"
	secure  transport = "TLS"
)

var transports = []transport{bare, wrapped, secure}

// A setup describes a server. It has one of the three jobs.
type setup struct {
	Rival     rival
	Transport transport

	Requests *requestJob
	Idle     *idleJob
	Bulk     *bulkJob
}

// patience is how long a client waits for a server that has stopped answering.
const patience = 2 * time.Minute

// start runs the server in a new process, which the caller stops.
func (s setup) start() (*child.Server, error) {
	text, err := json.Marshal(s)
	if err != nil {
		return nil, err
	}
	return child.Start(os.Args[0], "-serve", string(text))
}

// dial connects to a server that start has started.
func (s setup) dial(server *child.Server) (net.Conn, error) {
	conn, err := net.Dial("tcp", server.Address)
	if err != nil {
		return nil, err
	}
	_ = conn.SetDeadline(time.Now().Add(patience))
	if s.Transport != secure {
		return conn, nil
	}
	client := tls.Client(conn, &tls.Config{InsecureSkipVerify: true}) // the child makes up its certificate
	return client, client.Handshake()
}

// serve is the process that start starts.
func serve(text string) error {
	var s setup
	if err := json.Unmarshal([]byte(text), &s); err != nil {
		return fmt.Errorf("-serve: %w", err)
	}
	switch {
	case s.Requests != nil:
		return serveRequests(s)
	case s.Idle != nil:
		return serveIdle(s)
	case s.Bulk != nil:
		return serveBulk(s)
	}
	return fmt.Errorf("-serve: %s names no job", text)
}

func (s setup) listen() (net.Listener, error) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	switch s.Transport {
	case wrapped:
		l = wrappingListener{l}
	case secure:
		config, _ := testio.TLSConfigs()
		l = tls.NewListener(l, config)
	}
	fmt.Println("listening on", l.Addr())
	return l, nil
}

// A wrappingListener hides the type of its connections, as code that counts or limits them does.
type wrappingListener struct{ net.Listener }

func (l wrappingListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return struct{ net.Conn }{conn}, err
}

type reader interface {
	io.Reader
	ReadSlice(delim byte) ([]byte, error)
	Buffered() int
}

type writer interface {
	io.Writer
	AvailableBuffer() []byte
	Flush() error
}

// buffer returns the rival's reader and writer of conn.
func (r rival) buffer(conn net.Conn) (reader, writer) {
	switch r {
	case onPoolio:
		return poolio.NewReader(conn), poolio.NewWriter(conn)
	case onLargeBufio:
		return bufio.NewReaderSize(conn, 64<<10), bufio.NewWriterSize(conn, 64<<10)
	}
	return bufio.NewReader(conn), bufio.NewWriter(conn)
}

// release ends the use of a reader.
func release(r reader) {
	if pooled, ok := r.(*poolio.Reader); ok {
		pooled.Release()
	}
}

// echo answers count lines, each with itself. It flushes when it has run out of them.
func echo(r reader, w writer, count int) error {
	for range count {
		line, err := r.ReadSlice('\n')
		if err != nil {
			return err
		}
		_, err = w.Write(line)
		if err == nil && r.Buffered() == 0 {
			err = w.Flush()
		}
		if err != nil {
			return err
		}
	}
	return nil
}
