// Jsonapi is an API server whose memory for requests and replies has a bound.
//
//	go run ./examples/jsonapi [-addr 127.0.0.1:8081]
//	curl --data-binary '{"any":"JSON"}' http://127.0.0.1:8081/
//
// It answers a POST of records to /records with what they are worth, and one of any JSON elsewhere with the body's length and
// checksum. Each answer also has a page of 100 records.
package main

import (
	"context"
	"crypto/tls"
	"errors"
	"flag"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/poolio/poolio"
)

const blockSize = 64 << 10

// maxReserve is in blocks. A reserve is live heap, so the collector lets as much garbage again pile up beside it.
const maxReserve = 8

func main() {
	addr := flag.String("addr", "127.0.0.1:8081", "the `address` to listen on")
	maxBody := flag.Int64("max-body", 4<<20, "the largest request, in `bytes`")
	budget := flag.Int64("budget", 64<<20, "the memory for all requests and replies, in `bytes`")
	cert := flag.String("cert", "", "a PEM `file` with a certificate, to serve TLS")
	key := flag.String("key", "", "a PEM `file` with the key of -cert")
	flag.Parse()
	if err := run(*addr, *cert, *key, *maxBody, *budget); err != nil {
		fmt.Fprintln(os.Stderr, "jsonapi:", err)
		os.Exit(1)
	}
}

func run(addr, cert, key string, maxBody, budget int64) error {
	switch {
	case flag.NArg() > 0:
		return fmt.Errorf("unexpected argument %q (try -h)", flag.Arg(0))
	case maxBody <= 0 || budget-maxBody < blockSize:
		return errors.New("-max-body must be more than zero, and -budget at least 64 KiB more than that")
	case (cert == "") != (key == ""):
		return errors.New("-cert and -key go together")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	l, err := listen(addr, cert, key)
	if err != nil {
		return err
	}
	pool := poolio.NewPool(poolio.PoolConfig{BlockSize: blockSize, Reserve: int(min(budget/4/blockSize, maxReserve)), Budget: budget})
	fmt.Println("listening on", l.Addr())

	// Without the timeouts, slow clients could keep the budget for ever.
	server := &http.Server{Handler: newAPI(pool, maxBody), ReadTimeout: 30 * time.Second, WriteTimeout: time.Minute}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(l) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	if server.Shutdown(grace) != nil {
		return server.Close()
	}
	return nil
}

// listen speaks TLS if there is a certificate.
func listen(addr, cert, key string) (net.Listener, error) {
	if cert == "" {
		return net.Listen("tcp", addr)
	}
	pair, err := tls.LoadX509KeyPair(cert, key)
	if err != nil {
		return nil, fmt.Errorf("cannot use -cert and -key: %w", err)
	}
	return tls.Listen("tcp", addr, &tls.Config{Certificates: []tls.Certificate{pair}})
}
