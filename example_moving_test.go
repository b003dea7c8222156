package poolio_test

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"

	"github.com/poolio/poolio"
)

// takeOver returns a Reader of a hijacked connection, which begins with the bytes that net/http has read ahead.
func takeOver(conn net.Conn, hijacked *bufio.ReadWriter) *poolio.Reader {
	if n := hijacked.Reader.Buffered(); n > 0 {
		early, _ := hijacked.Peek(n)
		return poolio.NewReader(io.MultiReader(bytes.NewReader(early), conn))
	}
	return poolio.NewReader(conn)
}

// This takes a connection from net/http without losing what the client sent along with its request.
func Example_hijack() {
	lines := make(chan string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		conn, hijacked, err := http.NewResponseController(w).Hijack()
		if err != nil {
			log.Fatal(err)
		}
		defer func() { _ = conn.Close() }()
		r := takeOver(conn, hijacked)
		defer r.Release()
		line, _ := r.ReadString('\n')
		lines <- line
	}))
	defer server.Close()

	conn, err := net.Dial("tcp", server.Listener.Addr().String())
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Fprint(conn, "GET / HTTP/1.1\r\nHost: example.test\r\n\r\nhello\n")
	_ = conn.(*net.TCPConn).CloseWrite()
	fmt.Print(<-lines)
	_ = conn.Close()
	// Output: hello
}
