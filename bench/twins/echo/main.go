// Echo answers each line with itself, in several ways.
package main

import (
	"bufio"
	"bytes"
	"crypto/tls"
	"flag"
	"io"
	"net"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/bench/twins/serve"
)

func main() {
	way := flag.String("way", "poolio", "poolio, bufio, gnet, or none to keep no buffer")
	wrap := flag.Bool("wrap", false, "hide each connection's type, as code that counts or limits them does")
	if flag.Parse(); *way == "gnet" {
		serveGnet()
	}
	var secure tls.Config
	if *serve.Cert != "" {
		secure.Certificates = []tls.Certificate{serve.Must(tls.LoadX509KeyPair(*serve.Cert, *serve.Key))}
	}
	serve.TCP(func(conn net.Conn) {
		if *wrap {
			conn = struct{ net.Conn }{conn}
		} else if *serve.Cert != "" {
			conn = tls.Server(conn, &secure)
		}
		switch *way {
		case "poolio":
			echo(poolio.NewReader(conn), poolio.NewWriter(conn))
		case "bufio":
			echo(bufio.NewReader(conn), bufio.NewWriter(conn))
		default:
			for err := error(nil); err == nil; {
				err = relayRequest(conn)
			}
		}
	})
}

// relayRequest waits in one byte, and has more memory only until a line ends with a full stop.
func relayRequest(conn net.Conn) error {
	for buf := make([]byte, 1); ; buf = make([]byte, 16<<10) {
		n, err := conn.Read(buf)
		if err == nil {
			_, err = conn.Write(buf[:n])
		}
		if err != nil || bytes.HasSuffix(buf[:n], []byte(".\n")) {
			return err
		}
	}
}

type reader interface {
	ReadSlice(delim byte) ([]byte, error)
	Buffered() int
}

type writer interface {
	io.Writer
	Flush() error
}

// echo flushes when it has run out of lines.
func echo(r reader, w writer) {
	for line, err := r.ReadSlice('\n'); err == nil; line, err = r.ReadSlice('\n') {
		if _, err := w.Write(line); err != nil || r.Buffered() == 0 && w.Flush() != nil {
			return
		}
	}
}
