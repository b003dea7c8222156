package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"time"
)

var errIdle = errors.New("nothing has passed for the whole timeout")

// An exchange is the ResponseWriter of one request, and of any tunnel after it. It ends when nothing has passed for the
// timeout, and keeps net/http from adding to the reply.
type exchange struct {
	http.ResponseWriter
	timeout time.Duration
	idle    *time.Timer
	ctx     context.Context
	cancel  context.CancelCauseFunc
	relayed bool // the reply is the upstream's
}

func newExchange(ctx context.Context, w http.ResponseWriter, timeout time.Duration) *exchange {
	ctx, cancel := context.WithCancelCause(ctx)
	idle := time.AfterFunc(timeout, func() { cancel(errIdle) })
	return &exchange{ResponseWriter: w, timeout: timeout, idle: idle, ctx: ctx, cancel: cancel}
}

func (e *exchange) end() {
	e.idle.Stop()
	e.cancel(nil)
}

func (e *exchange) passed() { e.idle.Reset(e.timeout) }

// begin comes with the upstream's header.
func (e *exchange) begin(reply *http.Response) error {
	e.passed()
	e.relayed = true
	// HTTP/2 allows a length beside trailers, announced or not. HTTP/1.1 would drop those.
	if r := reply.Request; len(reply.Trailer) > 0 || reply.ProtoMajor == 2 && r.Header.Get("Te") != "" && r.Method != http.MethodHead {
		reply.Header.Del("Content-Length")
	}
	return nil
}

func (e *exchange) WriteHeader(status int) {
	if header := e.Header(); e.relayed {
		for _, name := range []string{"Content-Type", "Date"} {
			if _, ok := header[name]; !ok {
				header[name] = nil // so that none is made up
			}
		}
	}
	e.allowWrite()
	e.ResponseWriter.WriteHeader(status)
}

func (e *exchange) Write(p []byte) (int, error) {
	e.passed()
	e.allowWrite()
	return e.ResponseWriter.Write(p)
}

// allowWrite bounds the time that a client which has stopped reading can hold a write.
func (e *exchange) allowWrite() {
	_ = http.NewResponseController(e.ResponseWriter).SetWriteDeadline(time.Now().Add(e.timeout)) // which the server has
}

func (e *exchange) Unwrap() http.ResponseWriter { return e.ResponseWriter }

// Hijack begins a tunnel.
func (e *exchange) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffers, err := http.NewResponseController(e.ResponseWriter).Hijack()
	if err != nil {
		return nil, nil, err
	}
	context.AfterFunc(e.ctx, func() { _ = conn.Close() })
	early, _ := buffers.Peek(buffers.Reader.Buffered()) // which a ReverseProxy would lose
	return &tunnel{conn, io.MultiReader(bytes.NewReader(early), conn), e}, buffers, nil
}

// A tunnel is the client's end of an upgraded connection. All its bytes pass here, either way.
type tunnel struct {
	net.Conn
	in       io.Reader
	exchange *exchange
}

func (t *tunnel) Read(p []byte) (int, error) {
	defer t.exchange.passed()
	return t.in.Read(p)
}

func (t *tunnel) Write(p []byte) (int, error) {
	t.exchange.passed()
	return t.Conn.Write(p)
}

func (t *tunnel) CloseWrite() error { return closeWrite(t.Conn) }

// closeWrite passes on the end of one direction.
func closeWrite(conn net.Conn) error {
	if half, ok := conn.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return errors.ErrUnsupported
}
