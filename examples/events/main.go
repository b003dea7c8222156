// Events is a server of server-sent events, whose clients miss nothing when they reconnect.
//
//	go run ./examples/events [-addr 127.0.0.1:8082]
//	curl -N http://127.0.0.1:8082/
//	curl --data-binary 'hello' http://127.0.0.1:8082/
//
// A GET subscribes, and a POST publishes its body as one event.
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

	"github.com/poolio/poolio/fanout"
)

type config struct {
	addr, cert, key string
	origin          string
	hub             fanout.Config
	maxMessage      int64
	heartbeat       time.Duration
	timeout         time.Duration
}

func main() {
	var c config
	flag.StringVar(&c.addr, "addr", "127.0.0.1:8082", "the `address` to listen on")
	flag.StringVar(&c.cert, "cert", "", "a PEM `file` of certificates; with -key, it turns on TLS and HTTP/2")
	flag.StringVar(&c.key, "key", "", "the PEM `file` of the certificate's private key")
	flag.StringVar(&c.origin, "origin", "", "another `origin` whose pages may subscribe and publish, or * to let all subscribe")
	flag.DurationVar(&c.hub.MaxDelay, "delay", 0, "how long an event may wait, so that more go out with it")
	flag.Int64Var(&c.hub.History, "history", 4<<20, "the `bytes` of events that are kept for clients that reconnect")
	flag.Int64Var(&c.hub.MaxLag, "max-lag", 8<<20, "the `bytes` that a client may fall behind")
	flag.Int64Var(&c.maxMessage, "max-message", 64<<10, "the largest message, in `bytes`")
	flag.DurationVar(&c.heartbeat, "heartbeat", 15*time.Second, "the time between the comments that keep a stream open")
	flag.DurationVar(&c.timeout, "timeout", 30*time.Second, "how long a request or a write may take")
	flag.Parse()
	if err := run(c); err != nil {
		fmt.Fprintln(os.Stderr, "events:", err)
		os.Exit(1)
	}
}

func (c config) check() error {
	const day = 24 * time.Hour
	switch {
	case (c.cert == "") != (c.key == ""):
		return errors.New("-cert and -key go together")
	case c.hub.MaxDelay < 0 || c.hub.History < 0:
		return errors.New("-delay and -history must not be negative")
	case c.hub.MaxLag <= 0 || c.maxMessage <= 0:
		return errors.New("-max-lag and -max-message must be more than zero")
	case min(c.heartbeat, c.timeout) <= 0 || max(c.heartbeat, c.timeout) > day:
		return errors.New("-heartbeat and -timeout must be more than zero, and at most 24h")
	}
	return nil
}

func run(c config) error {
	if flag.NArg() > 0 {
		return fmt.Errorf("unexpected argument %q (try -h)", flag.Arg(0))
	}
	if err := c.check(); err != nil {
		return err
	}
	server, err := newServer(c, newFeed(c.hub))
	if err != nil {
		return err
	}
	serve := server.Serve
	if c.cert != "" {
		pair, err := tls.LoadX509KeyPair(c.cert, c.key)
		if err != nil {
			return fmt.Errorf("-cert and -key: %w", err)
		}
		server.TLSConfig = &tls.Config{Certificates: []tls.Certificate{pair}}
		serve = func(l net.Listener) error { return server.ServeTLS(l, "", "") }
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	l, err := net.Listen("tcp", c.addr)
	if err != nil {
		return err
	}
	fmt.Println("listening on", l.Addr())

	failed := make(chan error, 1)
	go func() { failed <- serve(l) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	if server.Shutdown(grace) != nil {
		_ = server.Close() // a stalled client's connection may not close cleanly
	}
	return nil
}

func newServer(c config, f *feed) (*http.Server, error) {
	handler, err := newHandler(c, f)
	if err != nil {
		return nil, err
	}
	server := &http.Server{
		Handler:      handler,
		ReadTimeout:  c.timeout,
		WriteTimeout: c.timeout,
		// A deadline ends an HTTP/2 stream by sending a frame, which a full socket never takes.
		HTTP2: &http.HTTP2Config{WriteByteTimeout: c.timeout},
	}
	server.RegisterOnShutdown(func() { _ = f.hub.Close() })
	return server, nil
}
