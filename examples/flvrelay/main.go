// Flvrelay relays live video over HTTP-FLV. A publisher POSTs to a path, and viewers GET it.
//
//	go run ./examples/flvrelay [-addr 127.0.0.1:8080]
//	ffmpeg -re -i clip.mp4 -c copy -f flv -method POST http://127.0.0.1:8080/live
//	ffplay http://127.0.0.1:8080/live
//
// Each tag is read once, and shared by all its viewers. /debug/vars has the figures of the pool
// and of each stream. There are no passwords.
package main

import (
	"context"
	"errors"
	"expvar"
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

func main() {
	addr := flag.String("addr", "127.0.0.1:8080", "the `address` to listen on")
	var c config
	flag.Int64Var(&c.maxLag, "max-lag", 8<<20, "how many `bytes` a viewer may fall behind before it skips to a key frame")
	flag.DurationVar(&c.maxDelay, "max-delay", 0, "how long a tag may wait so that more go out with it, which saves CPU")
	flag.Func("allow-origin", "let web pages from this `origin` play, or from any with *; may be repeated", c.origins.add)
	flag.DurationVar(&c.patience, "patience", 30*time.Second, "how long a publisher may be silent, and a viewer may take after a stream's end")
	flag.DurationVar(&c.reconnect, "reconnect", 5*time.Second, "how long a stream's viewers are kept for its publisher to come back")
	flag.Parse()
	if err := run(*addr, c); err != nil {
		fmt.Fprintln(os.Stderr, "flvrelay:", err)
		os.Exit(1)
	}
}

func run(addr string, c config) error {
	switch {
	case flag.NArg() > 0:
		return fmt.Errorf("unexpected argument %q (try -h)", flag.Arg(0))
	case c.maxLag <= 0 || c.patience <= 0:
		return errors.New("-max-lag and -patience must be more than zero")
	case c.maxDelay < 0 || c.reconnect < 0:
		return errors.New("-max-delay and -reconnect must not be negative")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	l, err := net.Listen("tcp", addr)
	if err != nil {
		return err
	}
	r := newRelay(ctx, poolio.DefaultPool(), c)
	expvar.Publish("pool", expvar.Func(func() any { return r.pool.Stats() }))
	expvar.Publish("streams", expvar.Func(func() any { return r.stats() }))
	fmt.Println("listening on", l.Addr())

	server := &http.Server{Handler: r.routes(), ReadHeaderTimeout: c.patience, IdleTimeout: c.patience}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(l) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	// Each stream ends at its publisher's next read, and its viewers then get what is left.
	r.endUnpublished() // whose waiting viewers Shutdown would wait for
	grace, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	if server.Shutdown(grace) != nil {
		return server.Close()
	}
	r.wait(grace)
	return nil
}
