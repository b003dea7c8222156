// Jsonapi is an API server whose memory for requests and replies has a bound.
//
//	go run ./examples/jsonapi [-addr 127.0.0.1:8081]
//	curl --data-binary '{"any":"JSON"}' http://127.0.0.1:8081/
//
// It answers a POST of any JSON with the body's length and checksum, and a page of 100 records.
package main

import (
	"context"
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

func main() {
	addr := flag.String("addr", "127.0.0.1:8081", "the `address` to listen on")
	maxBody := flag.Int64("max-body", 4<<20, "the largest request, in `bytes`")
	budget := flag.Int64("budget", 64<<20, "the memory for all requests and replies, in `bytes`; a quarter is allocated at the start")
	flag.Parse()
	if err := run(*addr, *maxBody, *budget); err != nil {
		fmt.Fprintln(os.Stderr, "jsonapi:", err)
		os.Exit(1)
	}
}

func run(addr string, maxBody, budget int64) error {
	switch {
	case flag.NArg() > 0:
		return fmt.Errorf("unexpected argument %q (try -h)", flag.Arg(0))
	case maxBody <= 0 || budget-maxBody < blockSize:
		return errors.New("-max-body must be more than zero, and -budget at least 64 KiB more than that")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	l, err := net.Listen("tcp", addr)
	if err != nil {
		return err
	}
	pool := poolio.NewPool(poolio.PoolConfig{BlockSize: blockSize, Reserve: int(budget / 4 / blockSize), Budget: budget})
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
