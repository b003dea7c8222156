// Package serve starts a twin as the examples start: with their flags, and with its address as its first line.
package serve

import (
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
)

var addr = flag.String("addr", "127.0.0.1:0", "the address to listen on")

// Cert and Key are PEM files, or "" for no TLS.
var (
	Cert = flag.String("cert", "", "a certificate")
	Key  = flag.String("key", "", "its key")
)

// Must ends the program at an error.
func Must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

// Listen comes after flag.Parse.
func Listen() net.Listener {
	l := Must(net.Listen("tcp", *addr))
	fmt.Println("listening on", l.Addr())
	return l
}

// TCP gives each connection a goroutine, for ever.
func TCP(talk func(net.Conn)) {
	for l := Listen(); ; {
		conn := Must(l.Accept())
		go func() {
			talk(conn)
			_ = conn.Close()
		}()
	}
}

// HTTP serves for ever.
func HTTP(server *http.Server) {
	if *Cert != "" {
		log.Fatal(server.ServeTLS(Listen(), *Cert, *Key))
	}
	log.Fatal(server.Serve(Listen()))
}
