// Events is a server of server-sent events, whose clients miss nothing when they reconnect.
//
//	go run ./examples/events [-addr 127.0.0.1:8082]
//	curl -N http://127.0.0.1:8082/
//	curl --data-binary 'hello' http://127.0.0.1:8082/
//
// A GET subscribes, and a POST publishes its body as one event. Either may have ?topic=NAME, and a GET several.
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

	"github.com/poolio/poolio/sse"
)

type config struct {
	addr, cert, key string
	origin          string
	events          sse.Config
	maxMessage      int64
}

func main() {
	var c config
	flag.StringVar(&c.addr, "addr", "127.0.0.1:8082", "the `address` to listen on")
	flag.StringVar(&c.cert, "cert", "", "a PEM `file` of certificates; with -key, it turns on TLS and HTTP/2")
	flag.StringVar(&c.key, "key", "", "the PEM `file` of the certificate's private key")
	flag.StringVar(&c.origin, "origin", "", "another `origin` whose pages may subscribe and publish, or * to let all subscribe")
	flag.DurationVar(&c.events.MaxDelay, "delay", 0, "how long an event may wait, so that more go out with it")
	flag.Int64Var(&c.events.History, "history", 4<<20, "the `bytes` of events that are kept for clients that reconnect")
	flag.Int64Var(&c.events.MaxLag, "max-lag", 8<<20, "the `bytes` that a client may fall behind")
	flag.Int64Var(&c.maxMessage, "max-message", 64<<10, "the largest message, in `bytes`")
	flag.DurationVar(&c.events.Heartbeat, "heartbeat", 15*time.Second, "the time between the comments that keep a stream open")
	flag.DurationVar(&c.events.Timeout, "timeout", 30*time.Second, "how long a request or a write may take")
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
	case c.events.MaxDelay < 0 || c.events.History < 0:
		return errors.New("-delay and -history must not be negative")
	case c.events.MaxLag <= 0 || c.maxMessage <= 0:
		return errors.New("-max-lag and -max-message must be more than zero")
	case min(c.events.Heartbeat, c.events.Timeout) <= 0 || max(c.events.Heartbeat, c.events.Timeout) > day:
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
	c.events.History = max(c.events.History, 1) // to package sse, none would mean its default
	server, err := newServer(c, sse.New(c.events))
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

func newServer(c config, events *sse.Server) (*http.Server, error) {
	handler, err := newHandler(c, events)
	if err != nil {
		return nil, err
	}
	server := &http.Server{
		Handler:      handler,
		ReadTimeout:  c.events.Timeout,
		WriteTimeout: c.events.Timeout,
		// A deadline ends an HTTP/2 stream by sending a frame, which a full socket never takes.
		HTTP2: &http.HTTP2Config{WriteByteTimeout: c.events.Timeout},
	}
	server.RegisterOnShutdown(func() { _ = events.Close() })
	return server, nil
}
