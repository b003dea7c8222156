package main

import (
	"bufio"
	"bytes"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/poolio/poolio/internal/measure"
)

// post returns a request, as it goes over the wire.
func post(path string, body []byte) []byte {
	return fmt.Appendf(nil, "POST %s HTTP/1.1\r\nHost: bench\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", path, len(body), body)
}

// dial connects with TLS, unless secure is nil.
func dial(address string, secure *tls.Config) (net.Conn, error) {
	if secure == nil {
		return net.Dial("tcp", address)
	}
	return tls.Dial("tcp", address, secure)
}

// converse makes n requests on one connection, and gives each reply and its delay to got.
func converse(address string, secure *tls.Config, request []byte, n int, got func(reply []byte, delay time.Duration) error) error {
	conn, err := dial(address, secure)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	in := bufio.NewReader(conn)
	var reply bytes.Buffer
	for range n {
		start := time.Now()
		if _, err := conn.Write(request); err != nil {
			return err
		}
		resp, err := http.ReadResponse(in, nil)
		if err != nil {
			return err
		}
		reply.Reset()
		_, err = reply.ReadFrom(resp.Body)
		if err := errors.Join(err, resp.Body.Close()); err != nil {
			return err
		}
		if resp.StatusCode != http.StatusOK {
			return fmt.Errorf("%s answered %s", address, resp.Status)
		}
		if err := got(reply.Bytes(), time.Since(start)); err != nil {
			return err
		}
	}
	return nil
}

func replyOf(address string, secure *tls.Config, request []byte) (reply []byte, err error) {
	err = converse(address, secure, request, 1, func(got []byte, _ time.Duration) error {
		reply = got
		return nil
	})
	return reply, err
}

// load has some clients make n requests each, checks every reply, and returns the delays in nanoseconds.
func load(address string, secure *tls.Config, clients, n int, request, want []byte) (measure.Samples, error) {
	delays, errs := make([]measure.Samples, clients), make([]error, clients)
	var all sync.WaitGroup
	for i := range clients {
		all.Go(func() {
			errs[i] = converse(address, secure, request, n, func(reply []byte, delay time.Duration) error {
				if !bytes.Equal(reply, want) {
					return fmt.Errorf("the reply of %s is not the example's: %.80q", address, reply)
				}
				delays[i] = append(delays[i], float64(delay))
				return nil
			})
		})
	}
	all.Wait()
	return slices.Concat(delays...), errors.Join(errs...)
}
