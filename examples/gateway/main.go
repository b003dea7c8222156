// Gateway is a reverse proxy that takes in each upload whole, in bounded memory, before it passes it on.
// So it can try again when it cannot reach the upstream, and the upstream never sees a cut upload.
//
//	go run ./examples/gateway -upstream http://127.0.0.1:8081 [-addr 127.0.0.1:8083]
//	curl --data-binary '{"any":"JSON"}' http://127.0.0.1:8083/
package main

import (
	"context"
	"crypto/tls"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/spool"
)

type config struct {
	addr, upstream, host, cert, key string
	budget                          int64
	spool                           spool.Config
	tries                           int
	pause, readTimeout, timeout     time.Duration
}

func (c *config) define(flags *flag.FlagSet) {
	flags.StringVar(&c.addr, "addr", "127.0.0.1:8083", "the `address` to listen on")
	flags.StringVar(&c.upstream, "upstream", "", "the `URL` of the server that gets the requests")
	flags.StringVar(&c.host, "host", "", "the `name` for the Host header, in place of the client's")
	flags.StringVar(&c.cert, "cert", "", "a PEM `file` with a certificate, to serve TLS")
	flags.StringVar(&c.key, "key", "", "a PEM `file` with the key of -cert")
	flags.Int64Var(&c.budget, "budget", 64<<20, "the memory for all bodies, in `bytes`; the rest goes to disk")
	flags.Int64Var(&c.spool.Memory, "memory", 16<<20, "the most of the budget that one body takes, in `bytes`")
	flags.Int64Var(&c.spool.Limit, "max-body", 4<<30, "the largest body, in `bytes`")
	flags.StringVar(&c.spool.Dir, "dir", os.TempDir(), "the `folder` for what does not fit in memory")
	flags.IntVar(&c.tries, "tries", 5, "how many times to try to reach the upstream")
	flags.DurationVar(&c.pause, "pause", 500*time.Millisecond, "the time between tries")
	flags.DurationVar(&c.readTimeout, "read-timeout", 5*time.Minute, "the time that a client has to send its request")
	flags.DurationVar(&c.timeout, "timeout", 5*time.Minute, "the time after that for all tries, and then the longest pause in the reply or a tunnel")
}

func main() {
	var c config
	c.define(flag.CommandLine)
	flag.Parse()
	if err := run(c); err != nil {
		fmt.Fprintln(os.Stderr, "gateway:", err)
		os.Exit(1)
	}
}

func run(c config) error {
	if flag.NArg() > 0 {
		return fmt.Errorf("unexpected argument %q (try -h)", flag.Arg(0))
	}
	upstream, err := c.check()
	if err != nil {
		return err
	}
	c.spool.Pool = poolio.NewPool(poolio.PoolConfig{Budget: c.budget})
	server := newServer(c, newGateway(c, upstream, newTransport()))
	serve := server.Serve
	if c.cert != "" {
		pair, err := tls.LoadX509KeyPair(c.cert, c.key)
		if err != nil {
			return fmt.Errorf("cannot use -cert and -key: %w", err)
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
		return server.Close()
	}
	return nil
}

// check returns the upstream's URL, or what is wrong with the flags.
func (c *config) check() (*url.URL, error) {
	upstream, err := url.Parse(c.upstream)
	switch {
	case err != nil || upstream.Host == "" || upstream.Scheme != "http" && upstream.Scheme != "https":
		return nil, fmt.Errorf("-upstream must be a URL such as http://127.0.0.1:8081, and not %q", c.upstream)
	case min(c.budget, c.spool.Memory, c.spool.Limit) <= 0 || c.tries <= 0:
		return nil, errors.New("-budget, -memory, -max-body and -tries must be more than zero")
	case min(c.readTimeout, c.timeout) <= 0 || c.pause < 0:
		return nil, errors.New("-read-timeout and -timeout must be more than zero, and -pause cannot be negative")
	case (c.cert == "") != (c.key == ""):
		return nil, errors.New("-cert and -key go together")
	}
	// A wrong folder shows now, and not at the first long upload.
	trial := spool.New(spool.Config{Memory: 1, Dir: c.spool.Dir})
	defer func() { _ = trial.Close() }()
	if _, err := io.WriteString(trial, "more than a byte"); err != nil {
		return nil, fmt.Errorf("cannot use -dir: %w", err)
	}
	return upstream, nil
}

// newServer speaks HTTP/1.1 and HTTP/2, with TLS or without. Its timeouts keep a silent client from
// holding memory and a file for ever.
func newServer(c config, handler http.Handler) *http.Server {
	var protocols http.Protocols
	protocols.SetHTTP1(true)
	protocols.SetHTTP2(true)
	protocols.SetUnencryptedHTTP2(true)
	return &http.Server{
		Handler:                      handler,
		Protocols:                    &protocols,
		ReadHeaderTimeout:            10 * time.Second,
		ReadTimeout:                  c.readTimeout,
		WriteTimeout:                 c.readTimeout + c.timeout + time.Minute, // with time left to report either; a reply moves it on
		DisableGeneralOptionsHandler: true,
		IdleTimeout:                  time.Minute,
	}
}
