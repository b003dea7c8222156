package main

import (
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/poolio/poolio"
)

// A response is the body of a reply, written straight to its connection. Any number of tags then go out in one
// system call, where net/http makes three for each that is larger than its buffer.
type response struct {
	conn    net.Conn
	w       *poolio.Writer
	chunked bool // as net/http's header has said, unless the client speaks HTTP/1.0
	size    [20]byte
}

// takeOver takes the connection of a reply whose header has been flushed. The caller closes the response.
func takeOver(control *http.ResponseController, req *http.Request, pool *poolio.Pool) (*response, error) {
	conn, _, err := control.Hijack()
	if err != nil {
		return nil, err
	}
	return &response{conn: conn, w: poolio.NewWriter(conn, poolio.WithPool(pool)), chunked: req.ProtoAtLeast(1, 1)}, nil
}

// add queues v. An error sticks until flush.
func (r *response) add(v poolio.View) {
	if !r.chunked || v.Len() == 0 { // an empty chunk would end the body
		_, _ = r.w.WriteView(v)
		return
	}
	_, _ = r.w.Write(append(strconv.AppendInt(r.size[:0], int64(v.Len()), 16), "\r\n"...))
	_, _ = r.w.WriteView(v)
	_, _ = r.w.WriteString("\r\n")
}

func (r *response) flush() error { return r.w.Flush() }

// end tells the client that it has had the whole body.
func (r *response) end() {
	if r.chunked {
		_, _ = r.w.WriteString("0\r\n\r\n")
	}
	_ = r.flush()
}

// breakOff frees a write that is stalled. Any goroutine may call it.
func (r *response) breakOff() { _ = r.conn.SetWriteDeadline(time.Unix(1, 0)) }

func (r *response) close() {
	r.w.Release()
	_ = r.conn.Close()
}
